// The chain as the page meets it. It notes each call, and gives each transaction the fate that the test has chosen.

import { failure, hex } from "./chain.mjs";

/**
 * @typedef {import("./chain.mjs").Chain} Chain
 * @typedef {import("./chain.mjs").Call} Call
 * @typedef {import("./chain.mjs").Sending} Sending
 * @typedef {"mined" | "rejected" | "estimate-fails" | "reverted" | "pending"} Fate
 * @typedef {"mined" | "dropped" | "sped-up" | "cancelled" | "reorganised"} Ending
 *
 * @typedef {object} Entry A call, estimate or transaction of the page.
 * @property {string} call The function's name, or else its selector.
 * @property {string} from In lower case.
 * @property {bigint} value
 * @property {bigint[]} words The arguments, 32 bytes at a time.
 * @property {import("./chain.mjs").Outcome | "was rejected" | "was made to revert" | "is pending"} outcome
 * @property {boolean} [isMined]
 *
 * @typedef {{ sending: Sending, transaction: any, fate: Fate, entry: Entry }} Waiting
 */

const MULTICALL = "0xca11bde05977b3631167028862be2a173976ca11";
/** Cheats, and ways of sending that most nodes lack and that would pass the fates by. */
const UNKNOWN = /^(anvil|evm|hardhat)_|^eth_(fillTransaction|send\w+Sync)$/;
const ETHER = 10n ** 18n;
const TIP = 10n ** 9n;
/** For a transaction whose estimate fails. */
const LAST_RESORT_GAS = 10_500_000n;
/** `Error("The state has changed")`. */
const CHANGED = `0x08c379a0${word(32)}${word(21)}${Buffer.from("The state has changed").toString("hex").padEnd(64, "0")}`;

/** @param {number} number */
function word(number) {
  return number.toString(16).padStart(64, "0");
}

export class Node {
  /** @type {Entry[]} Every call, estimate and transaction. */
  all = [];
  /** @type {Entry[]} The transactions since the last click. */
  recent = [];
  /** Where in `all` that click came. */
  lastClick = 0;
  /** @type {Fate[]} */
  fates = [];
  /** @type {Waiting[]} Kept out of anvil, so that blocks pass them by. */
  #pool = [];
  /** @type {number[]} The blocks of the page's transactions. */
  #blocks = [];

  /**
   * @param {Chain} chain
   * @param {import("./set-up.mjs").SetUp} setUp
   */
  constructor(chain, setUp) {
    this.chain = chain;
    this.setUp = setUp;
  }

  /**
   * @param {string} method
   * @param {any[]} params
   * @returns {Promise<any>}
   */
  async answer(method, params) {
    const [first, second] = params;
    switch (method) {
      case "net_version":
        return String(this.setUp.networkId);
      case "eth_call":
      case "eth_estimateGas":
        return this.#run(method, first, params.slice(1));
      case "eth_sendTransaction":
        return this.#send([method, await this.#complete(first)]);
      case "eth_sendRawTransaction":
        return this.#send([method, first]);
      case "eth_getTransactionByHash":
        return this.#pool.find((it) => it.transaction.hash === first)?.transaction ?? this.chain.ask(method, first);
      case "eth_getTransactionCount":
        await this.#welcome(first);
        return second === "pending" ? hex(await this.#nextNonce(first)) : this.chain.ask(method, ...params);
      case "eth_getLogs":
        return this.#logs(first ?? {});
      case "eth_feeHistory":
        checkPercentiles(params[2] ?? []);
        return this.chain.ask(method, ...params);
      default:
        if (UNKNOWN.test(method)) throw failure(-32601, `The method ${method} does not exist.`);
        return this.chain.ask(method, ...params);
    }
  }

  noteClick() {
    [this.recent, this.lastClick] = [[], this.all.length];
  }

  /**
   * Notes a transaction that the user has turned down, and throws what the page hears.
   * @param {Call} call
   */
  reject(call) {
    this.fates.shift();
    this.recent.push(this.#note(call, "was rejected"));
    throw failure(4001, "MetaMask Tx Signature: User denied transaction signature.");
  }

  /** @param {Ending} ending */
  async resolve(ending) {
    if (ending === "reorganised") {
      const block = this.#blocks.pop();
      return block && this.chain.reorganise(block);
    }
    const [oldest] = this.#pool;
    if (!oldest) throw new Error("The page has no transaction pending.");
    if (ending === "dropped") return void (this.#pool = []);
    if (ending !== "mined") {
      const { from, to, input, value, gas, nonce, gasPrice, maxFeePerGas = gasPrice } = oldest.transaction;
      const fees = { maxFeePerGas: hex(2n * BigInt(maxFeePerGas) + TIP), maxPriorityFeePerGas: hex((TIP * 11n) / 10n) };
      const call = ending === "sped-up" ? { to, input, value, gas } : { to: from, gas: hex(21_000) };
      oldest.sending = ["eth_sendTransaction", { from, nonce, ...call, ...fees }];
    }
    if (ending === "cancelled") await this.chain.include(this.#pool.splice(0, 1)[0].sending);
    oldest.fate = "mined";
    await this.#mineReady();
  }

  /**
   * @param {string} method
   * @param {Call} call
   * @param {unknown[]} rest
   */
  async #run(method, call, rest) {
    const isEstimate = method === "eth_estimateGas";
    const isTrial = isEstimate || Number(call.value) > 0 || selectorOf(call) in this.setUp.functions;
    if (isTrial && call.from) await this.#welcome(call.from);
    if (isTrial && this.fates[0] === "estimate-fails")
      throw failure(3, "execution reverted: The state has changed", CHANGED);
    const isBundle = call.to?.toLowerCase() === MULTICALL;
    const trace = isBundle && this.chain.ask("debug_traceCall", call, "latest", { tracer: "callTracer" });
    for (const part of (await trace)?.calls ?? [call])
      this.#note(part, await this.chain.outcome({ ...part, gas: undefined }));
    return this.chain.ask(method, call, ...(isEstimate ? ["pending"] : rest));
  }

  /** @param {{ fromBlock?: string, toBlock?: string, blockHash?: string }} filter */
  async #logs(filter) {
    const newest = await this.chain.blockNumber();
    const [from, to] = [filter.fromBlock, filter.toBlock].map((tag) => {
      if (tag === "earliest") return 0;
      return Number.isNaN(Number(tag ?? "latest")) ? newest : Number(tag);
    });
    // A page may start from a height that only its real chain has.
    if (from > newest && !filter.blockHash) return [];
    if (from > to) throw failure(-32602, "invalid block range params");
    return this.chain.ask("eth_getLogs", filter);
  }

  /**
   * Fills in what a wallet would.
   * @param {Call & Record<string, string>} call
   */
  async #complete(call) {
    const { from = "", to, data, input = data, value, gasPrice } = call;
    const bare = { from, to, input, value };
    const estimate = () => this.chain.ask("eth_estimateGas", bare, "pending").then((gas) => (BigInt(gas) * 3n) / 2n);
    const gas = call.gas ?? hex(await estimate().catch(() => LAST_RESORT_GAS));
    const { baseFeePerGas } = await this.chain.ask("eth_getBlockByNumber", "latest", false);
    const { maxPriorityFeePerGas = hex(TIP), maxFeePerGas = hex(TIP + 2n * BigInt(baseFeePerGas)) } = call;
    const fees = gasPrice ? { gasPrice } : { maxPriorityFeePerGas, maxFeePerGas };
    return { ...bare, gas, ...fees, nonce: hex(await this.#nextNonce(from)) };
  }

  /** @param {Sending} sending */
  async #send(sending) {
    const transaction = await this.chain.preview(sending).catch((error) => {
      if (sending[0] === "eth_sendTransaction") this.recent.push(this.#note(Object(sending[1]), "was refused"));
      throw error;
    });
    // Nobody is asked about a transaction that goes round the wallet, so a rejection is not for it.
    const fate = (this.fates[0] !== "rejected" && this.fates.shift()) || "mined";
    const entry = this.#note(transaction, "is pending");
    this.recent.push(entry);
    this.#pool.push({ sending, transaction, fate, entry });
    await this.#mineReady();
    return transaction.hash;
  }

  async #mineReady() {
    const isHeld = new Set();
    for (const waiting of [...this.#pool]) {
      const { sending, transaction, fate, entry } = waiting;
      if (fate === "pending") isHeld.add(entry.from);
      if (isHeld.has(entry.from)) continue;
      this.#pool.splice(this.#pool.indexOf(waiting), 1);
      entry.isMined = fate === "mined" || !transaction.to;
      entry.outcome = entry.isMined ? await this.chain.outcome(transaction) : "was made to revert";
      const mining = entry.isMined ? this.chain.include(sending) : this.chain.includeReverting(sending, transaction.to);
      this.#blocks.push(Number((await mining).blockNumber));
      if (!this.recent.includes(entry)) this.recent.push(entry);
    }
  }

  /** @param {string} account */
  async #nextNonce(account) {
    const waiting = this.#pool.filter(({ entry }) => entry.from === account.toLowerCase());
    return Number(await this.chain.ask("eth_getTransactionCount", account, "latest")) + waiting.length;
  }

  /**
   * Funds an account that has never been used, such as the burner wallet that a page has just made.
   * @param {string} account
   */
  async #welcome(account) {
    for (const method of ["eth_getBalance", "eth_getTransactionCount", "eth_getCode"]) {
      if (!/^0x0?$/.test(await this.chain.ask(method, account, "latest"))) return;
    }
    if (BigInt(account) > 0n) await this.chain.ask("anvil_setBalance", account, hex(10_000n * ETHER));
  }

  /**
   * @param {Call} call
   * @param {Entry["outcome"]} outcome
   * @returns {Entry}
   */
  #note(call, outcome) {
    const selector = selectorOf(call);
    const words = (call.input ?? call.data ?? "").slice(10).match(/.{64}/g) ?? [];
    const entry = {
      call: call.to ? (this.setUp.functions[selector] ?? this.setUp.views[selector] ?? selector) : "constructor",
      from: call.from?.toLowerCase() ?? "",
      value: BigInt(call.value ?? 0),
      words: words.map((digits) => BigInt(`0x${digits}`)),
      outcome,
    };
    this.all.push(entry);
    return entry;
  }
}

/** @param {number[]} percentiles */
function checkPercentiles(percentiles) {
  if (!percentiles.every((percentile, index) => (percentiles[index - 1] ?? 0) <= percentile && percentile <= 100))
    throw failure(-32602, "Expected percentiles from 0 to 100, in rising order.");
}

/** @param {Call} call */
const selectorOf = (call) => (call.input ?? call.data ?? "0x").slice(0, 10).toLowerCase();
