// The injected provider: EIP-1193, EIP-6963 and MetaMask's legacy surfaces. The wallet itself lives in Sungari.
/* exported wallet */

const wallet = (() => {
  /** @typedef {{ id?: unknown, method: string, params?: unknown }} Payload */
  const DISC = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-1 -1 2 2'><circle r='1' fill='teal'/></svg>";
  const ICON = `data:image/svg+xml,${encodeURIComponent(DISC)}`;
  /** @type {WalletState} */
  let state = { accounts: [], chainId: "0x0", networkVersion: "0" };
  /** @type {Map<string, Function[]>} */
  const listeners = new Map();
  /** @type {any} The `web3` object that the wallet brought, if it was told to bring one. */
  let legacy;
  const PROMPTING = /^(eth_sendTransaction|eth_sign|personal_sign|wallet_sendCalls)/;
  /** @type {Promise<void> | null} Ends when the user turns to the wallet's prompts. */
  let absence = null;

  /** @type {Map<string, () => unknown>} Known without asking, because old libraries want these at once. */
  const known = new Map(
    Object.entries({
      eth_accounts: () => [...state.accounts],
      eth_coinbase: () => state.accounts[0] ?? null,
      eth_chainId: () => state.chainId,
      net_version: () => state.networkVersion,
    }),
  );

  /** @param {Payload} payload */
  async function respond({ id, method, params }) {
    if (absence && PROMPTING.test(method)) await absence;
    const answer = known.get(method);
    const response = answer
      ? { result: answer() }
      : await bridge.ask("wallet", { jsonrpc: "2.0", id: 1, method, params: params ?? [] });
    // EIP-2255 names the site, which only the page knows.
    if (method === "wallet_getPermissions" || method === "wallet_requestPermissions")
      for (const permission of response.result ?? []) permission.invoker = location.origin;
    return { ...response, jsonrpc: "2.0", id };
  }

  /** @param {{ code: number, message: string }} error */
  const toError = (error) => Object.assign(new Error(error.message), error);

  /** @param {Payload} payload */
  async function respondOrThrow(payload) {
    const response = await respond(payload);
    if (response.error) throw toError(response.error);
    return response;
  }

  /** @param {Payload} payload */
  async function request(payload) {
    if (typeof payload?.method !== "string" || typeof (payload.params ?? []) !== "object")
      throw toError({ code: -32600, message: "Expected a method, and params in a list or an object." });
    return (await respondOrThrow(payload)).result;
  }

  /**
   * @param {Payload | Payload[]} payload
   * @param {(error: unknown, response?: unknown) => void} [callback] MetaMask does without one.
   */
  function sendAsync(payload, callback = () => {}) {
    const answer = Array.isArray(payload) ? real.Promise.all(payload.map(respond)) : respond(payload);
    answer.then(
      (response) => real.queueMicrotask(() => callback(response.error ? toError(response.error) : null, response)),
      callback,
    );
  }

  /**
   * @param {string | Payload} first
   * @param {any} [second]
   */
  function send(first, second) {
    if (typeof first === "string") return respondOrThrow({ method: first, params: second });
    if (typeof second === "function") return sendAsync(first, second);
    if (first.method === "eth_uninstallFilter") {
      respond(first);
      return { jsonrpc: "2.0", id: first.id, result: true };
    }
    const answer = known.get(first.method);
    if (!answer) throw new Error(`The wallet cannot answer ${first.method} without a callback.`);
    return { jsonrpc: "2.0", id: first.id, result: answer() };
  }

  /**
   * @param {string} name
   * @param {unknown} data
   */
  function emit(name, data) {
    for (const listener of listeners.get(name) ?? []) real.queueMicrotask(() => listener(data));
  }

  /** @type {(name: string, listener: Function) => object} */
  function on(name, listener) {
    listeners.set(name, [...(listeners.get(name) ?? []), listener]);
    return provider;
  }

  /** @type {(name: string, listener: Function) => object} */
  function off(name, listener) {
    // As with Node's emitters, a function that was added twice must be removed twice.
    const all = listeners.get(name) ?? [];
    const last = all.findLastIndex((other) => other === listener || Object(other).listener === listener);
    listeners.set(name, all.filter((_, index) => index !== last));
    return provider;
  }

  const provider = {
    isMetaMask: true,
    _metamask: { isUnlocked: async () => true },
    get selectedAddress() {
      return state.accounts[0] ?? null;
    },
    get chainId() {
      return state.chainId;
    },
    get networkVersion() {
      return state.networkVersion;
    },
    isConnected: () => true,
    request,
    enable: () => request({ method: "eth_requestAccounts" }),
    send,
    sendAsync,
    on,
    off,
    addListener: on,
    removeListener: off,
    /** @type {(name: string, listener: Function) => object} */
    once(name, listener) {
      /** @param {unknown} data */
      function first(data) {
        off(name, first);
        listener(data);
      }
      return on(name, Object.assign(first, { listener }));
    },
    /** @param {string} [name] */
    removeAllListeners(name) {
      if (name) listeners.delete(name);
      else listeners.clear();
      return provider;
    },
  };

  /** @param {WalletNews} news */
  function hear(news) {
    state = news.state;
    if (legacy) legacy.eth.defaultAccount = state.accounts[0];
    for (const { name, data } of news.events) {
      // `greet` has said so already.
      if (name !== "connect") emit(name, data);
      if (name === "chainChanged") emit("networkChanged", state.networkVersion);
      // Early web3.js 1.x hears its subscriptions only through `data`.
      if (name === "message") emit("data", { jsonrpc: "2.0", method: "eth_subscription", params: Object(data).data });
    }
  }

  /**
   * Leaves the requests to send and to sign unanswered during `task`, and then answers them in order.
   * @param {() => Promise<void>} task
   */
  async function holdDuring(task) {
    absence = real.Promise.resolve().then(task);
    await absence;
    absence = null;
  }

  /** @param {Realm} realm */
  function install(realm) {
    Object.assign(realm, { ethereum: provider, web3: { currentProvider: provider } });
    // Connect dialogs offer only wallets that they know, and MetaMask is the one that they all know.
    const info = { uuid: chance.uuid(), name: "MetaMask", rdns: "io.metamask", icon: ICON };
    const { CustomEvent, Event } = realm;
    const announce = () =>
      realm.dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail: Object.freeze({ info, provider }) }));
    realm.addEventListener("eip6963:requestProvider", announce);
    realm.addEventListener("DOMContentLoaded", () => {
      announce();
      realm.dispatchEvent(new Event("ethereum#initialized"));
    });
  }

  // In EIP-1193, `connect` says that the provider can reach a chain, whether or not the site may see an account.
  const greet = () => emit("connect", { chainId: state.chainId });

  // Runs after the scripts of `wallet.inject`.
  function bringWeb3() {
    const Web3 = Reflect.get(window, "Web3");
    if (!Web3) return;
    legacy = new Web3(provider);
    legacy.eth.defaultAccount = state.accounts[0];
    Object.assign(window, { web3: legacy });
  }

  return { install, hear, holdDuring, greet, bringWeb3 };
})();
