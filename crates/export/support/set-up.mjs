// Does again what the project's set-up did to the chain, with the contracts as they are compiled now.

import { existsSync } from "node:fs";
import { hex } from "./chain.mjs";
import { inProject, readJson } from "./project.mjs";

/**
 * @typedef {import("./chain.mjs").Chain} Chain
 * @typedef {{ file: string, keys: string[] }} Artifact Where a contract's creation code is.
 * @typedef {{ from: string, value: string, data: string, artifact?: Artifact }} Message With an artifact, `data` holds
 *   the constructor's arguments.
 * @typedef {{ do: "advance", time: number, block: number }
 *   | { do: "send", to?: string, nonce: number } & Message
 *   | { do: "place", at: string } & Message
 *   | { do: "set", at: string, balance?: string, nonce?: number, code?: string, storage?: Record<string, string> }
 *   | { do: "compare", artifact: Artifact, ending: string }} Step
 * @typedef {import("./chain.mjs").Genesis & { networkId: number, accounts: string[], steps: (Step & { what?: string })[],
 *   functions: Record<string, string>, views: Record<string, string> }} SetUp
 */

const GAS = hex(16_000_000);
const AGAIN = "Export the test again.";

/**
 * @param {Chain} chain
 * @param {SetUp} setUp
 */
export async function prepare(chain, { steps }) {
  for (const step of steps) {
    await perform(chain, step).catch((error) => {
      throw new Error(`The set-up failed at ${step.what ?? step.do}: ${error.message}`);
    });
  }
}

/**
 * @param {Chain} chain
 * @param {Step} step
 */
async function perform(chain, step) {
  switch (step.do) {
    case "advance":
      await chain.setTime(step.time);
      return chain.mine(step.block - (await chain.blockNumber()));
    case "send":
      await chain.ask("anvil_setNonce", step.from, hex(step.nonce));
      return transact(chain, { from: step.from, to: step.to, value: step.value, data: dataOf(step) });
    case "place":
      return place(chain, step);
    case "set":
      if (step.balance) await chain.ask("anvil_setBalance", step.at, step.balance);
      if (step.nonce !== undefined) await chain.ask("anvil_setNonce", step.at, hex(step.nonce));
      if (step.code) await chain.ask("anvil_setCode", step.at, step.code);
      for (const entry of Object.entries(step.storage ?? {})) await chain.ask("anvil_setStorageAt", step.at, ...entry);
      return;
    case "compare":
      if (creationCode(step.artifact).includes(step.ending.slice(2))) return;
      throw new Error(`the contract has changed, and the recorded chain is out of date. ${AGAIN}`);
  }
}

/**
 * Runs a constructor at a given address, as the code of that address, and leaves there what it returns.
 * @param {Chain} chain
 * @param {{ at: string } & Message} step
 */
async function place(chain, step) {
  const call = { from: step.from, to: step.at, value: step.value };
  const balance = await chain.ask("eth_getBalance", step.from, "latest");
  const nonce = await chain.ask("eth_getTransactionCount", step.from, "latest");
  await chain.ask("anvil_setBalance", step.from, hex(2n ** 200n));
  await chain.ask("anvil_setCode", step.at, dataOf(step));
  await chain.ask("anvil_setNonce", step.at, "0x1");
  const code = await chain.ask("eth_call", call, "pending");
  await transact(chain, call);
  await chain.ask("anvil_setCode", step.at, code);
  await chain.ask("anvil_setBalance", step.from, balance);
  await chain.ask("anvil_setNonce", step.from, nonce);
}

/**
 * @param {Chain} chain
 * @param {import("./chain.mjs").Call} call
 */
async function transact(chain, call) {
  const gas = chain.genesis.hardfork === "osaka" ? GAS : hex(30_000_000);
  const { status } = await chain.include(["eth_sendTransaction", { ...call, gas }]);
  if (status !== "0x1") throw new Error(`it reverted, so the contracts no longer fit the recorded set-up. ${AGAIN}`);
}

/** @param {Message} message */
const dataOf = ({ artifact, data }) => (artifact ? `0x${creationCode(artifact)}${data.slice(2)}` : data);

/**
 * @param {Artifact} artifact
 * @returns {string} Without `0x`.
 */
function creationCode({ file, keys }) {
  if (!existsSync(inProject(file))) throw new Error(`${file} does not exist. Compile the contracts.`);
  const code = keys.reduce((part, key) => part?.[key], readJson(inProject(file)));
  if (typeof code !== "string") throw new Error(`${file} no longer has the contract. ${AGAIN}`);
  return code.replace(/^0x/, "");
}
