// The batches of EIP-5792. Each call is a transaction of its own, and the first that does not succeed is the last.

import { failure, hex } from "./chain.mjs";

/** @typedef {import("./node.mjs").Node} Node */

const STATUS = { pending: 100, confirmed: 200, neverIncluded: 400, reverted: 500 };

export class Batches {
  /** @type {Map<string, { node: Node, hashes: string[] }>} */
  #sent = new Map();

  /**
   * @param {Node} node
   * @param {{ id?: string, from: string, calls: import("./chain.mjs").Call[] }} batch
   */
  async send(node, { id = hex(this.#sent.size + 1), from, calls }) {
    if (node.fates[0] === "rejected") node.reject({ ...calls[0], from });
    const hashes = [];
    for (const call of calls) {
      const hash = await node.answer("eth_sendTransaction", [{ ...call, from }]);
      hashes.push(hash);
      if ((await node.answer("eth_getTransactionReceipt", [hash]))?.status === "0x0") break;
    }
    this.#sent.set(id, { node, hashes });
    return { id };
  }

  /** @param {string} id */
  async status(id) {
    const batch = this.#sent.get(id);
    if (!batch) throw failure(5730, "Unknown bundle id.");
    const { node, hashes } = batch;
    const receipts = [];
    let status = STATUS.confirmed;
    for (const hash of hashes) {
      const receipt = await node.answer("eth_getTransactionReceipt", [hash]);
      if (receipt) receipts.push(receipt);
      else status = (await node.answer("eth_getTransactionByHash", [hash])) ? STATUS.pending : STATUS.neverIncluded;
      if (receipt?.status === "0x0") status = STATUS.reverted;
    }
    return { version: "2.0.0", id, chainId: hex(node.chain.genesis.id), atomic: true, status, receipts };
  }
}
