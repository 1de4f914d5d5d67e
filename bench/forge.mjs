// The baseline for the planner: forge's invariant runner on the first contract that a project deploys.
// It runs the very bytecode of the project's build-info.json, whichever compiler made that.
// Usage: node bench/forge.mjs PROJECT_DIR
// Prints { "calls": n, "cpuSeconds": s } for the fuzzing alone.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { firstContract, foundryProgram } from "./foundry.mjs";

const SHORT_RUNS = 3;
const FUZZING_SECONDS = 2;

const CONFIG = `[profile.default]
offline = true
solc = ${JSON.stringify(fileURLToPath(new URL("solc.mjs", import.meta.url)))}

[fuzz]
seed = "0x1"

[invariant]
depth = 500
fail_on_revert = false
show_metrics = false
`;

/** @typedef {{ type: string, components?: Parameter[] }} Parameter */

const [project] = process.argv.slice(2);
if (!project) {
  console.error("Usage: node bench/forge.mjs PROJECT_DIR");
  process.exit(2);
}

const test = invariantTest(firstContract(project));
const folder = mkdtempSync(join(tmpdir(), "sungari-forge-"));
try {
  mkdirSync(join(folder, "test"));
  writeFileSync(join(folder, "foundry.toml"), CONFIG);
  writeFileSync(join(folder, "test/Baseline.t.sol"), test);
  execFileSync(foundryProgram("forge"), ["build"], { cwd: folder });
  // Both runs pay the same to start, so their difference is fuzzing.
  const short = fuzz(SHORT_RUNS);
  const long = fuzzLongEnough(short);
  console.log(JSON.stringify({ calls: long.calls - short.calls, cpuSeconds: long.cpuSeconds - short.cpuSeconds }));
} finally {
  rmSync(folder, { recursive: true });
}

/**
 * A call with array arguments costs forge far more than a plain one, so no one size suits all contracts.
 * @param {{ cpuSeconds: number }} short
 */
function fuzzLongEnough(short) {
  for (let runs = 4 * SHORT_RUNS; ; runs *= 4) {
    const long = fuzz(runs);
    if (long.cpuSeconds - short.cpuSeconds >= FUZZING_SECONDS) return long;
  }
}

/** @param {number} runs */
function fuzz(runs) {
  // Node.js cannot tell a child's CPU time. The last line of the shell's `times` does.
  const script = '"$0" test --json --threads 1; times';
  const env = { ...process.env, FOUNDRY_INVARIANT_RUNS: String(runs), LC_ALL: "C" };
  const options = /** @type {const} */ ({ cwd: folder, env, encoding: "utf8", maxBuffer: Infinity });
  const { stdout, stderr } = spawnSync("bash", ["-c", script, foundryProgram("forge")], options);
  const lines = stdout.trim().split("\n");
  if (!lines[0].startsWith("{")) throw new Error(`forge failed: ${stderr}`);
  const [suite] = Object.values(JSON.parse(lines[0]));
  const [{ status, reason, kind }] = Object.values(suite.test_results);
  // Even without fail_on_revert, forge stops at a failed assertion in the contract.
  if (status !== "Success") throw new Error(`forge stopped early on ${project}, so it cannot be timed: ${reason}`);
  const times = [...lines[lines.length - 1].matchAll(/(\d+)m([\d.]+)s/g)];
  return {
    calls: Number(kind.Invariant.calls),
    cpuSeconds: times.reduce((sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds), 0),
  };
}

/** @param {{ abi: any[], creationCode: string }} contract */
function invariantTest({ abi, creationCode }) {
  return `// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

${targetInterface(abi)}

contract Baseline {
    struct FuzzInterface { address target; string[] artifacts; }

    address target;

    function setUp() public {
        bytes memory code = hex"${creationCode}";
        address created;
        assembly { created := create(0, add(code, 32), mload(code)) }
        require(created != address(0), "The constructor reverted");
        target = created;
    }

    function targetInterfaces() public view returns (FuzzInterface[] memory targets) {
        targets = new FuzzInterface[](1);
        targets[0] = FuzzInterface(target, new string[](1));
        targets[0].artifacts[0] = "Target";
    }

    function invariant_holds() public pure {}
}
`;
}

/**
 * Declares the functions that change state, which are those that forge calls.
 * @param {any[]} abi
 */
function targetInterface(abi) {
  /** @type {string[]} */
  const structs = [];
  /**
   * @param {Parameter} parameter
   * @returns {string}
   */
  function typeOf({ type, components }) {
    if (!components) return type;
    const members = components.map((component, index) => `${typeOf(component)} member${index};`);
    const name = `Tuple${structs.length}`;
    structs.push(`struct ${name} { ${members.join(" ")} }`);
    return type.replace("tuple", name);
  }
  const declare = (/** @type {Parameter} */ parameter) =>
    typeOf(parameter) + (/^(string|bytes|tuple)$|\]$/.test(parameter.type) ? " calldata" : "");
  const functions = abi
    .filter(({ type, stateMutability }) => type === "function" && !["view", "pure"].includes(stateMutability))
    .map(({ name, inputs, stateMutability }) => {
      return `function ${name}(${inputs.map(declare).join(", ")}) external${stateMutability === "payable" ? " payable" : ""};`;
    });
  return `interface Target {\n${[...structs, ...functions].join("\n")}\n}`;
}
