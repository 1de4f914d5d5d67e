// The wallet's face in the page: EIP-1193, EIP-6963 and MetaMask's older methods.

/**
 * @typedef {{ accounts: string[], chainId: string, networkVersion: string }} State
 * @typedef {{ state?: State, message?: object }} News
 * @typedef {{ id?: unknown, method: string, params?: unknown }} Payload
 */

/**
 * This runs in the page, so it can use nothing else of this module.
 * @param {State} state
 */
export function installProvider(state) {
  /** @type {any} */
  const realm = window;
  /** @type {{ name: string, listener: Function, isOnce?: boolean }[]} */
  let listeners = [];
  /** @type {Record<string, (() => unknown) | undefined>} Old libraries want these at once. */
  const known = {
    eth_accounts: () => [...state.accounts],
    eth_coinbase: () => state.accounts[0] ?? null,
    eth_chainId: () => state.chainId,
    net_version: () => state.networkVersion,
  };

  /** @type {(payload: Payload) => any} */
  const recall = ({ id, method }) => known[method] && { jsonrpc: "2.0", id, result: known[method]() };
  /** @type {(payload: Payload) => Promise<any>} */
  async function respond(payload) {
    const response = recall(payload) ?? (await realm.track(realm.askWallet(JSON.stringify(payload))));
    if (/^wallet_(get|request)Permissions$/.test(payload.method))
      for (const permission of response.result ?? []) permission.invoker = location.origin;
    return response;
  }
  /** @type {(error: any) => Error | null} */
  const toError = (error) => (error ? Object.assign(new Error(error.message), error) : null);
  /** @type {(payload: Payload) => Promise<any>} */
  const respondOrThrow = (payload) => respond(payload).then((it) => (it.error ? Promise.reject(toError(it.error)) : it));

  /** @param {Payload} payload */
  async function request(payload) {
    if (typeof payload?.method !== "string" || typeof (payload.params ?? []) !== "object")
      throw toError({ code: -32600, message: "Expected a method, and params in a list or an object." });
    return (await respondOrThrow(payload)).result;
  }

  /** @type {(payload: Payload | Payload[], callback?: Function) => void} */
  function sendAsync(payload, callback = () => {}) {
    const answer = Array.isArray(payload) ? Promise.all(payload.map(respond)) : respond(payload);
    answer.then((response) => queueMicrotask(() => callback(toError(response.error), response)));
  }

  /** @type {(first: string | Payload, second: any) => unknown} */
  function send(first, second) {
    if (typeof first === "string") return respondOrThrow({ method: first, params: second });
    if (second) return sendAsync(first, second);
    if (first.method === "eth_uninstallFilter") return { jsonrpc: "2.0", id: first.id, result: true };
    if (!known[first.method]) throw new Error(`${first.method} needs a callback.`);
    return recall(first);
  }

  /** @type {(name: string, data: unknown) => void} */
  function emit(name, data) {
    for (const entry of listeners) if (entry.name === name) queueMicrotask(() => entry.listener(data));
    listeners = listeners.filter((entry) => entry.name !== name || !entry.isOnce);
  }

  /** @type {(name: string, listener: Function, isOnce?: boolean) => object} */
  const on = (name, listener, isOnce) => (listeners.push({ name, listener, isOnce }), provider);
  /** @type {(name?: string, listener?: Function) => object} */
  function off(name, listener) {
    listeners = listeners.filter((it) => it.name !== (name ?? it.name) || it.listener !== (listener ?? it.listener));
    return provider;
  }

  const provider = {
    isMetaMask: true,
    _metamask: { isUnlocked: async () => true },
    isConnected: () => true,
    enable: () => request({ method: "eth_requestAccounts" }),
    once: (/** @type {string} */ name, /** @type {Function} */ listener) => on(name, listener, true),
    ...{ request, send, sendAsync, on, off, addListener: on, removeListener: off, removeAllListeners: off },
  };
  realm.ethereum = provider;
  // The page may later put a web3 of its own in this one's place.
  const web3 = (realm.web3 = realm.Web3 ? new realm.Web3(provider) : { currentProvider: provider });

  /** @param {News} news */
  realm.hearWallet = ({ state: next = state, message }) => {
    const [before, [account = null]] = [state, (state = next).accounts];
    Object.assign(provider, { selectedAddress: account, chainId: state.chainId, networkVersion: state.networkVersion });
    if (web3.eth) web3.eth.defaultAccount = account ?? undefined;
    if (before.accounts[0] !== state.accounts[0]) emit("accountsChanged", [...state.accounts]);
    if (before.chainId !== state.chainId) emit("chainChanged", state.chainId);
    if (before.chainId !== state.chainId) emit("networkChanged", state.networkVersion);
    if (message) emit("message", { type: "eth_subscription", data: message });
    if (message) emit("data", { jsonrpc: "2.0", method: "eth_subscription", params: message });
  };
  realm.hearWallet({});

  // Connect dialogs offer only the wallets that they know.
  const icon = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";
  const info = { uuid: "5f0c1d52-7b1e-4c8a-9d36-0a4e6b2f8c17", name: "MetaMask", rdns: "io.metamask", icon };
  const detail = Object.freeze({ info, provider });
  const announce = () => dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));
  addEventListener("eip6963:requestProvider", announce);
  addEventListener("DOMContentLoaded", announce);
  addEventListener("load", () => emit("connect", { chainId: state.chainId }));
}
