// Compiles a project folder's contracts to its build-info.json, in Hardhat's format.
// Usage: node scripts/compile.mjs [--check] PROJECT_DIR

import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readBuildOptions, sourceFiles } from "./project.mjs";

const CODE_OUTPUTS = ["bytecode", "deployedBytecode"].flatMap((code) =>
  ["object", "sourceMap", "linkReferences"].map((part) => `evm.${code}.${part}`),
);
const OUTPUTS = ["abi", "storageLayout", "evm.deployedBytecode.immutableReferences", ...CODE_OUTPUTS];

/**
 * @typedef {{ abi: any[], evm: { bytecode: { object: string } } }} Contract
 * @typedef {{ output: { contracts: Record<string, Record<string, Contract>> } }} BuildInfo The part that scripts read.
 */

/**
 * @param {string} project
 * @returns {string} The text of its build-info.json, which is the same on every machine.
 */
export function compile(project) {
  const { solc: solcPackage = "solc", settings } = readBuildOptions(project);
  const sources = [...sourceFiles(project, "contracts")]
    .filter(([name]) => name.endsWith(".sol"))
    .map(([name, path]) => [`contracts/${name}`, { content: readFileSync(path, "utf8") }]);
  const input = {
    language: "Solidity",
    sources: Object.fromEntries(sources),
    settings: { ...settings, outputSelection: { "*": { "": ["ast"], "*": OUTPUTS } } },
  };

  const solc = createRequire(import.meta.url)(solcPackage);
  // Before 0.5, `compile` does not take standard JSON.
  const { errors = [], ...output } = JSON.parse((solc.compileStandardWrapper ?? solc.compile)(JSON.stringify(input)));
  const failures = errors.filter((/** @type {any} */ error) => error.severity === "error");
  if (failures.length > 0) {
    const messages = failures.map((/** @type {any} */ error) => error.formattedMessage);
    throw new Error(`${project} does not compile:\n${messages.join("\n")}`);
  }

  const solcLongVersion = solc.version().replace(/\.Emscripten.*/, "");
  const solcVersion = solcLongVersion.split("+")[0];
  const id = createHash("md5").update(JSON.stringify({ solcLongVersion, input })).digest("hex");
  return `${JSON.stringify({ id, _format: "hh-sol-build-info-1", solcVersion, solcLongVersion, input, output })}\n`;
}

/**
 * @param {string} project A folder that has been compiled.
 * @param {string} name
 * @returns {Contract}
 */
export function readContract(project, name) {
  /** @type {BuildInfo} */
  const { output } = JSON.parse(readFileSync(join(project, "build-info.json"), "utf8"));
  const contract = Object.values(output.contracts).find((file) => Object.hasOwn(file, name))?.[name];
  if (!contract) throw new Error(`${project}/build-info.json has no contract named ${name}.`);
  return contract;
}

function main() {
  const { values, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });
  if (positionals.length !== 1) throw new Error("Usage: node scripts/compile.mjs [--check] PROJECT_DIR");
  const [project] = positionals;
  const path = join(project, "build-info.json");
  const text = compile(project);
  if (!values.check) {
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`${path} does not match its source. Run: node scripts/compile.mjs ${project}`);
    process.exitCode = 1;
  }
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) main();
