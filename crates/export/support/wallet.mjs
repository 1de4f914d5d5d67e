// The wallet: its account and chain, what its user decides, and what the page has asked of it.

import { Batches } from "./batches.mjs";
import { Chain, failure, hex } from "./chain.mjs";
import { Node } from "./node.mjs";

/**
 * @typedef {{ id?: unknown, method: string, params?: any[] }} Request
 * @typedef {{ filter: string, isForBlocks: boolean, tell: (params: object) => unknown }} Subscription
 * @typedef {import("./provider.mjs").News} News
 */

const PROMPT = /^(eth_sendTransaction|eth_sign|personal_sign|wallet_sendCalls)/;
const ADDRESS = /^0x[\da-f]{40}$/i;
const LOCAL_HOSTS = ["localhost", "127.0.0.1"];

/** @param {string} message */
const invalid = (message) => failure(-32602, message);

export class Wallet {
  /** How often the page has asked to estimate, sign or send. */
  attempts = 0;
  /** How many requests the page has made, and how many of them wait for the user. */
  requests = 0;
  held = 0;
  /** @type {string[]} The requests to send or sign that came while the wallet was on another chain than the app's. */
  promptsOnOtherChains = [];
  /** @type {number[]} */
  askedChains = [];
  #account = 0;
  #isConnected = false;
  #refusesSwitches = false;
  #chainId;
  #knownChains;
  /** @type {Map<number, Node>} An empty one for each other chain. */
  #others = new Map();
  #batches = new Batches();
  /** @type {Subscription[]} */
  #subscriptions = [];
  /** @type {Promise<unknown>} Requests are answered one at a time. */
  #turn = Promise.resolve();
  /** @type {Promise<unknown> | undefined} */
  #absence;

  /**
   * @param {Node} node
   * @param {(news: News) => Promise<void>} tell Reaches the provider in the page.
   */
  constructor(node, tell) {
    this.node = node;
    this.tell = tell;
    this.accounts = node.setUp.accounts.map((account) => account.toLowerCase());
    this.#chainId = node.setUp.id;
    this.#knownChains = new Set([this.#chainId, 1, 11155111]);
  }

  /**
   * The transactions that the page has asked for since the last click or key press, whatever became of them.
   * @param {string} [name] Of the function.
   */
  sent(name) {
    return this.node.recent.filter(({ call }) => !name || call === name);
  }

  /**
   * The same for one function, with the calls and estimates that tried it out.
   * @param {string} name
   */
  tried(name) {
    return this.node.all.slice(this.node.lastClick).filter(({ call }) => call === name);
  }

  /** The transactions since the last click that ran on the chain as they were. */
  mined() {
    return this.node.recent.filter(({ isMined }) => isMined);
  }

  /**
   * How each call, estimate and transaction of a function has ended in this test.
   * @param {string} name
   */
  outcomes(name) {
    return this.node.all.filter(({ call }) => call === name).map(({ outcome }) => outcome);
  }

  /**
   * Says what becomes of one transaction of the next step. The others are mined.
   * @param {import("./node.mjs").Fate} fate
   */
  decide(fate) {
    this.node.fates.push(fate);
  }

  get state() {
    const accounts = this.#isConnected ? [this.accounts[this.#account]] : [];
    const networkId = this.#isAtHome ? this.node.setUp.networkId : this.#chainId;
    return { accounts, chainId: hex(this.#chainId), networkVersion: String(networkId) };
  }

  /** @param {{ account?: number, isConnected?: boolean, chainId?: number, refusesSwitches?: boolean }} change */
  async change({ account = this.#account, isConnected = this.#isConnected, chainId = this.#chainId, refusesSwitches }) {
    [this.#account, this.#isConnected, this.#chainId] = [account, isConnected, chainId];
    this.#refusesSwitches = refusesSwitches ?? this.#refusesSwitches;
    this.#knownChains.add(chainId);
    await this.tell({ state: this.state });
  }

  /**
   * Leaves the wallet's prompts unanswered during a task.
   * @param {() => Promise<void>} task
   */
  async awayDuring(task) {
    await (this.#absence = task());
    this.#absence = undefined;
  }

  /**
   * Does something to the chain between two requests, and tells the subscribers.
   * @template T
   * @param {() => Promise<T>} task
   */
  inTurn(task) {
    const done = this.#turn.then(task);
    this.#turn = done.then(() => this.#notify()).catch(() => {});
    return done;
  }

  /**
   * @param {Request} request
   * @param {Subscription["tell"]} [socket] Takes the notifications, if the request went round the wallet.
   */
  async respond({ id, method, params = [] }, socket) {
    this.requests++;
    if (PROMPT.test(method) || /^eth_(estimateGas|sendRaw)/.test(method)) this.attempts++;
    if (!socket && this.#absence && PROMPT.test(method)) {
      this.held++;
      await this.#absence.finally(() => this.held--);
    }
    const answer = async () => {
      if (method === "eth_subscribe") return this.#subscribe(params, socket ?? ((message) => this.tell({ message })));
      if (method !== "eth_unsubscribe") return socket ? this.node.answer(method, params) : this.#answer(method, params);
      this.#subscriptions = this.#subscriptions.filter(({ filter }) => filter !== params[0]);
      return true;
    };
    return this.inTurn(answer).then(
      (result) => ({ jsonrpc: "2.0", id, result: result ?? null }),
      ({ code = -32603, message, data }) => ({ jsonrpc: "2.0", id, error: { code, message, data } }),
    );
  }

  async close() {
    for (const { chain } of this.#others.values()) await chain.stop();
  }

  get #isAtHome() {
    return this.#chainId === this.node.setUp.id;
  }

  /**
   * @param {string} method
   * @param {any[]} params
   * @returns {Promise<unknown>}
   */
  async #answer(method, params) {
    // `wallet_watchAsset` sends its one parameter bare.
    const [first, second] = Array.isArray(params) ? params : [params];
    checkRequest(method, first);
    const caveats = () => [{ type: "restrictReturnedAccounts", value: this.state.accounts }];
    const permissions = () => (this.#isConnected ? [{ parentCapability: "eth_accounts", caveats: caveats() }] : []);
    switch (method) {
      case "eth_requestAccounts":
        return this.change({ isConnected: true }).then(() => this.state.accounts);
      case "wallet_requestPermissions":
        return this.change({ isConnected: true }).then(permissions);
      case "wallet_getPermissions":
        return permissions();
      case "wallet_revokePermissions":
        return this.change({ isConnected: false });
      case "wallet_getCapabilities": {
        const chains = [...this.#knownChains].filter((id) => !second?.length || second.map(Number).includes(id));
        return Object.fromEntries(chains.map((id) => [hex(id), { atomic: { status: "supported" } }]));
      }
      case "wallet_getCallsStatus":
        return this.#batches.status(first);
      case "wallet_showCallsStatus":
        return this.#batches.status(first).then(() => null);
      case "wallet_watchAsset":
        return true;
      case "wallet_addEthereumChain":
      case "wallet_switchEthereumChain":
        return this.#switchTo(Number(first.chainId), method === "wallet_addEthereumChain");
    }
    if (PROMPT.test(method)) {
      if (!this.#isConnected) throw failure(4100, "The site is not connected.");
      const [wanted, code] = [Number(first?.chainId ?? this.#chainId), method === "wallet_sendCalls" ? 5710 : -32602];
      if (wanted !== this.#chainId) throw failure(code, `The transaction is for chain ${wanted}.`);
      if (!this.#isAtHome) this.promptsOnOtherChains.push(method);
    }
    const node = await this.#currentNode();
    const [from] = this.state.accounts;
    if (/^eth_(call|estimateGas|sendTransaction)$/.test(method))
      params = [{ ...first, from: first.from ?? from }, ...params.slice(1)];
    if (method === "eth_sendTransaction" && this.node.fates[0] === "rejected") return this.node.reject(params[0]);
    if (method === "wallet_sendCalls") return this.#batches.send(node, { ...first, from: first.from ?? from });
    if (method === "personal_sign") {
      const [message, account] = ADDRESS.test(second) ? [first, second] : [second, first];
      const digits = /^(?:0x)?([\da-f]*)$/i.exec(message)?.[1] ?? Buffer.from(message).toString("hex");
      params = [`0x${"0".repeat(digits.length % 2)}${digits}`, account];
    }
    if (!/^eth_signTypedData_v[34]$/.test(method)) return node.answer(method, params);
    return node.answer("eth_signTypedData_v4", [first, typeof second === "string" ? JSON.parse(second) : second]);
  }

  /**
   * @param {number} chainId
   * @param {boolean} mayBeNew
   */
  #switchTo(chainId, mayBeNew) {
    this.askedChains.push(chainId);
    if (this.#refusesSwitches && chainId !== this.#chainId) throw failure(4001, "User rejected the request.");
    if (!mayBeNew && !this.#knownChains.has(chainId)) throw failure(4902, `Unrecognized chain ID "${hex(chainId)}".`);
    return this.change({ chainId });
  }

  async #currentNode() {
    const { chain, setUp } = this.node;
    if (!this.#isAtHome && !this.#others.has(this.#chainId)) {
      const genesis = { ...chain.genesis, id: this.#chainId, genesisTime: chain.time };
      this.#others.set(this.#chainId, new Node(await Chain.start(genesis), setUp));
    }
    return this.#others.get(this.#chainId) ?? this.node;
  }

  /**
   * A subscription is a filter that is read after each request.
   * @param {any[]} params
   * @param {Subscription["tell"]} tell
   */
  async #subscribe([kind, options = {}], tell) {
    const { chain } = this.node;
    const isForBlocks = kind === "newHeads";
    const filter = await (isForBlocks ? chain.ask("eth_newBlockFilter") : chain.ask("eth_newFilter", options));
    if (isForBlocks || kind === "logs") this.#subscriptions.push({ filter, isForBlocks, tell });
    return filter;
  }

  async #notify() {
    const { chain } = this.node;
    for (const { filter, isForBlocks, tell } of this.#subscriptions) {
      for (const change of await chain.ask("eth_getFilterChanges", filter)) {
        const result = isForBlocks ? await chain.ask("eth_getBlockByHash", change, false) : change;
        await tell({ subscription: filter, result });
      }
    }
  }
}

/**
 * Refuses what MetaMask would, before the user is asked.
 * @param {string} method
 * @param {any} request The first parameter.
 */
function checkRequest(method, request) {
  const { chainId, chainName, rpcUrls, nativeCurrency, type, options, ...rest } = Object(request);
  const hasOnly = (/** @type {string[]} */ keys) => Object.keys(Object(request)).every((key) => keys.includes(key));
  const namesChain = typeof chainId === "string" && /^0x[1-9a-f][\da-f]*$/i.test(chainId);
  const isUsable = (/** @type {string} */ url) =>
    URL.canParse(url) && (new URL(url).protocol === "https:" || LOCAL_HOSTS.includes(new URL(url).hostname));
  const namesPermissions = () => typeof request === "object" && !hasOnly([]) && !Array.isArray(request);
  /** @type {Record<string, (() => unknown) | undefined>} */
  const rules = {
    wallet_requestPermissions: namesPermissions,
    wallet_revokePermissions: namesPermissions,
    wallet_sendCalls: () => namesChain,
    wallet_switchEthereumChain: () => namesChain && hasOnly(["chainId"]),
    wallet_addEthereumChain: () =>
      namesChain &&
      hasOnly(["chainId", "chainName", "rpcUrls", "nativeCurrency", "blockExplorerUrls", "iconUrls"]) &&
      rpcUrls?.some?.(isUsable) &&
      typeof chainName === "string" &&
      chainName &&
      (!nativeCurrency || (nativeCurrency.decimals === 18 && /^.{1,6}$/u.test(nativeCurrency.symbol ?? ""))),
    wallet_watchAsset: () => /^ERC(20|721|1046|1155)$/.test(type) && ADDRESS.test(options?.address),
    eth_sendTransaction: () =>
      [0, 1, 2, 4].includes(Number(type ?? 0)) &&
      (rest.gasPrice == null || (rest.maxFeePerGas ?? rest.maxPriorityFeePerGas) == null),
  };
  if (rules[method] && !rules[method]()) throw invalid(`The parameters of ${method} are not valid.`);
}
