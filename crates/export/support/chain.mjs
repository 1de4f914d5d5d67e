// An anvil on a free loopback port, whose clock moves only when told.

import { start } from "./processes.mjs";

/**
 * @typedef {{ from?: string, to?: string | null, data?: string, input?: string, value?: string, gas?: string }} Call
 * @typedef {[method: string, ...params: unknown[]]} Sending A request that submits a transaction.
 * @typedef {{ id: number, hardfork: string, genesisTime: number, firstBlock: number }} Genesis
 * @typedef {"succeeded" | "reverted" | "reverted with no reason" | "panicked" | "ran out of gas" | "found no contract"
 *   | "was refused"} Outcome
 */

const PANIC = "0x4e487b71";
/** `revert(0, 0)`. */
const REVERTING_CODE = "0x60006000fd";

/** @param {bigint | number} number */
export const hex = (number) => `0x${number.toString(16)}`;

/**
 * @param {number} code
 * @param {string} message
 * @param {string} [data]
 */
export const failure = (code, message, data) => Object.assign(new Error(message), { code, data });

export class Chain {
  /** @param {Genesis} genesis */
  static async start(genesis) {
    const { id, hardfork, genesisTime, firstBlock } = genesis;
    const anvil = start(
      `exec anvil --host 127.0.0.1 --port 0 --chain-id ${id} --hardfork ${hardfork} --timestamp ${genesisTime} ` +
        `--number ${firstBlock} --auto-impersonate --disable-code-size-limit --no-cors`,
    );
    const address = await anvil.until((output) => /Listening on (\S+)\n/.exec(output)?.[1], 60);
    const chain = new Chain(genesis, `http://${address}`, anvil.stop);
    await chain.ask("anvil_setLoggingEnabled", false);
    await chain.ask("anvil_setBlockTimestampInterval", 0);
    return chain;
  }

  /**
   * @param {Genesis} genesis
   * @param {string} url
   * @param {() => Promise<void>} stop
   */
  constructor(genesis, url, stop) {
    this.genesis = genesis;
    this.url = url;
    this.stop = stop;
    /** In seconds. */
    this.time = genesis.genesisTime;
  }

  /**
   * @param {string} method
   * @param {...unknown} params
   * @returns {Promise<any>}
   */
  async ask(method, ...params) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const response = await fetch(this.url, { method: "POST", headers: { "content-type": "application/json" }, body });
    const { result, error } = await response.json();
    if (error) throw failure(error.code, error.message, error.data);
    return result;
  }

  async blockNumber() {
    return Number(await this.ask("eth_blockNumber"));
  }

  /** @param {number} seconds */
  async setTime(seconds) {
    if (seconds > this.time) await this.ask("evm_setNextBlockTimestamp", (this.time = seconds));
  }

  /** @param {number} blocks */
  async mine(blocks) {
    if (blocks > 0) await this.ask("anvil_mine", hex(blocks));
  }

  /**
   * The transaction that a request would submit, as the pool shows it.
   * @param {Sending} sending
   */
  preview(sending) {
    return this.#submit(sending, async (hash) => {
      const transaction = await this.ask("eth_getTransactionByHash", hash);
      await this.ask("anvil_dropTransaction", hash);
      return transaction;
    });
  }

  /**
   * Mines a transaction in a block of its own, and gives its receipt.
   * @param {Sending} sending
   */
  include(sending) {
    return this.#submit(sending, (hash) => this.mine(1).then(() => this.ask("eth_getTransactionReceipt", hash)));
  }

  /**
   * Like `include`, but the recipient reverts, as if the state had changed since the estimate.
   * @param {Sending} sending
   * @param {string} to
   */
  async includeReverting(sending, to) {
    const code = await this.ask("eth_getCode", to, "latest");
    await this.ask("anvil_setCode", to, REVERTING_CODE);
    return this.include(sending).finally(() => this.ask("anvil_setCode", to, code));
  }

  /**
   * Replaces this block and all later ones with a longer branch of empty blocks.
   * @param {number} block
   */
  async reorganise(block) {
    const depth = (await this.blockNumber()) - block + 1;
    await this.ask("anvil_rollback", depth);
    await this.ask("evm_setNextBlockTimestamp", this.time);
    await this.mine(depth + 1);
  }

  /**
   * What a call would do in the next block.
   * @param {Call} call
   * @returns {Promise<Outcome>}
   */
  async outcome({ from, to, data, input = data, value, gas }) {
    try {
      await this.ask("eth_call", { from, to, input, value, gas }, "pending");
      const isLost = to && input && input !== "0x" && (await this.ask("eth_getCode", to, "latest")) === "0x";
      return isLost ? "found no contract" : "succeeded";
    } catch (error) {
      const { message, data = "0x" } = /** @type {Error & { data?: string }} */ (error);
      if (gas && (await this.outcome({ from, to, input, value })) === "succeeded") return "ran out of gas";
      // Old compilers fail an assert with the INVALID opcode.
      if (String(data).startsWith(PANIC) || message.includes("InvalidFEOpcode")) return "panicked";
      if (/out ?of ?gas/i.test(message)) return "ran out of gas";
      if (!message.includes("revert")) return "was refused";
      return data === "0x" ? "reverted with no reason" : "reverted";
    }
  }

  /**
   * Whether a contract's invariant neither reverts nor returns false.
   * @param {string} to
   * @param {string} signature
   */
  async holds(to, signature) {
    const hash = await this.ask("web3_sha3", `0x${Buffer.from(signature).toString("hex")}`);
    const answer = this.ask("eth_call", { to, input: hash.slice(0, 10) }, "pending");
    return answer.then(
      (result) => !/^0x0{64}$/.test(result),
      () => false,
    );
  }

  /**
   * Anvil mines what a back end sends at once, but these transactions only when told.
   * @param {Sending} sending
   * @param {(hash: string) => Promise<any>} then
   */
  async #submit(sending, then) {
    await this.ask("evm_setAutomine", false);
    return this.ask(...sending)
      .then(then)
      .finally(() => this.ask("evm_setAutomine", true));
  }
}
