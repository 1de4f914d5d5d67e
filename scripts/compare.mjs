// Runs each strategy on the demo and on the examples that have goals, already built, and prints the table of docs/search.md.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { sourceFiles } from "./project.mjs";

const USAGE = "Usage: node scripts/compare.mjs [--seconds 20] [--seed 1] [--binary PATH]";
const ROOT = fileURLToPath(new URL("..", import.meta.url));
const STRATEGIES = ["guided", "paper", "random"];

const { seconds, seed, binary } = readOptions();
try {
  const rows = projects().map((project) => [basename(project), ...STRATEGIES.map((name) => measure(project, name))]);
  const heading = ["DApp", ...STRATEGIES.map((name) => `\`${name}\``)];
  for (const cells of [heading, heading.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
} catch (error) {
  fail(error);
}

function readOptions() {
  const options = /** @type {const} */ ({
    seconds: { type: "string", default: "20" },
    seed: { type: "string", default: "1" },
    binary: { type: "string", default: join(ROOT, "target/release/sungari") },
  });
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return fail(error, USAGE);
  }
}

function projects() {
  return ["crates/sungari/demo", "examples/playhouse", "examples/saleroom"].map((project) => join(ROOT, project));
}

/**
 * @param {string} project
 * @param {string} strategy
 * @returns {string} A cell of the table.
 */
function measure(project, strategy) {
  console.error(`Running ${strategy} on ${basename(project)}`);
  const out = mkdtempSync(join(tmpdir(), "sungari-compare-"));
  try {
    const flags = ["--fresh", "--strategy", strategy, "--seed", seed, "--time", `${seconds}s`, "--out", out];
    const { error, status, stderr } = spawnSync(binary, ["run", project, ...flags], { encoding: "utf8" });
    if (error) throw new Error(`${error.message}. Run \`make compare\`, or name a built sungari with --binary.`);
    // Exit status 1 means findings.
    if (status !== 0 && status !== 1) throw new Error(`The run failed:\n${stderr.trimEnd()}`);

    const { covered, total } = JSON.parse(readFileSync(join(out, "report.json"), "utf8")).coverage.branches;
    const [goals, lines] = [goalsOf(project), coveredLines(readFileSync(join(out, "lcov.info"), "utf8"))];
    const reached = goals.filter((goal) => lines.has(goal)).length;
    return `${covered} of ${total} branches${goals.length > 0 ? `, ${reached} of ${goals.length} goals` : ""}`;
  } finally {
    rmSync(out, { recursive: true });
  }
}

/**
 * @param {string} project
 * @returns {string[]} Each line that is marked as a goal, as `path:line`.
 */
function goalsOf(project) {
  return [...sourceFiles(project, "contracts")].flatMap(([name, path]) =>
    readFileSync(path, "utf8")
      .split("\n")
      .flatMap((line, index) => (/\/\/ goal\b/.test(line) ? [`contracts/${name}:${index + 1}`] : [])),
  );
}

/**
 * @param {string} lcov
 * @returns {Set<string>} Each line that ran, as `path:line`.
 */
function coveredLines(lcov) {
  const lines = new Set();
  let path = "";
  for (const record of lcov.split("\n")) {
    if (record.startsWith("SF:")) path = record.slice("SF:".length);
    const [, line, hits] = /^DA:(\d+),(\d+)/.exec(record) ?? [];
    if (Number(hits) > 0) lines.add(`${path}:${line}`);
  }
  return lines;
}

/**
 * @param {unknown} error
 * @param {string[]} advice
 * @returns {never}
 */
function fail(error, ...advice) {
  console.error([error instanceof Error ? error.message : error, ...advice].join("\n"));
  process.exit(2);
}
