// What the two baselines share: Foundry's programs, and the contract that a project deploys.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { readContract } from "../scripts/compile.mjs";

/**
 * The native program rather than npm's wrapper around it, so that there is one process to time and to stop.
 * @param {"anvil" | "forge"} name
 */
export function foundryProgram(name) {
  const architecture = process.arch === "x64" ? "amd64" : process.arch;
  return createRequire(import.meta.url).resolve(`@foundry-rs/${name}-${process.platform}-${architecture}/bin/${name}`);
}

/**
 * The contract of the project's first `deploy` step.
 * @param {string} project
 */
export function firstContract(project) {
  const path = join(project, "sungari.toml");
  const name = /^\s*deploy\s*=\s*["'](?:.*:)?(\w+)["']/m.exec(readFileSync(path, "utf8"))?.[1];
  if (!name) throw new Error(`${path} has no deploy step.`);
  const { abi, evm } = readContract(project, name);
  if (abi.some((item) => item.type === "constructor" && item.inputs.length > 0)) {
    throw new Error(`${name} takes constructor arguments, which the baselines cannot give.`);
  }
  return { abi, creationCode: evm.bytecode.object };
}
