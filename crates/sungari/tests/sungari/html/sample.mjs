// Made-up reports of any size. `sungari merge` turns them into pages.

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const KINDS = [
  ["contract-panic", "error"],
  ["stuck-ui", "warning"],
];
const FUNCTIONS = 60;

/** @type {<T>(length: number, make: (index: number) => T) => T[]} */
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** @param {number} index */
export const idOf = (index) => index.toString(16).padStart(8, "0");

/**
 * Each finding has six stills and two twins, and each file 300 lines.
 * @param {number} findings
 * @param {number} files Also the number of relations, def-use links and so on.
 * @param {string} text Goes into every text that could come from a page or a contract.
 * @returns {any}
 */
export function sampleReport(findings, files, text = "") {
  const count = { covered: 0, total: 0 };
  const totals = { lines: count, branches: count, functions: count };
  const path = (/** @type {number} */ index) => `contracts/Vault${index}${text}.sol`;
  const name = (/** @type {number} */ index) => `Vault${index % 7}.move${index}${text}`;
  const condition = `amount < limit${text}`;
  const call = { call: `Vault0.move(note: "${text}")`, outcome: `reverted with "${text}"` };
  const body = (/** @type {number} */ index) =>
    `    function move${index}(uint256 amount) external {\n        require(${condition}, "Too much");\n` +
    `        balances[msg.sender] += amount * 1 ether; // In wei.\n    }\n\n`;
  return {
    version: 1,
    app: `Vaults${text}`,
    seed: 1,
    strategy: "guided",
    stats: { actions: 12345, transactions: 678, def_use_pairs: files, seconds: 300 },
    findings: times(findings, (index) => ({
      id: idOf(index),
      kind: KINDS[index % 2][0],
      severity: KINDS[index % 2][1],
      title: `Finding number ${index}.${text}`,
      scenario: `findings/${idOf(index)}.json`,
      steps: times(6, (step) => `click button "Move ${step}${text}"`),
      expected: `It works.${text}`,
      happened: `It failed.${text}`,
      fix: `Check it with \`require\`.${text}`,
      also_in: [name(1)],
      ...call,
      storage: [`Vault0.note = "${text}"`],
      stack: [{ path: path(0), line: 252, function: name(0), text: condition, is_dependency: false }],
      page_source: { path: `javascript:alert(1)${text}`, line: 1, column: 2, text: `fail()${text}` },
      screenshots: ["1-changed-twin", "2-success-twin"].map((name) => `findings/${idOf(index)}-${name}.png`),
      silenced: index === 3 ? { reason: `It is meant.${text}` } : null,
      film: times(6, (step) => ({
        step: step < 5 ? step + 1 : null,
        picture: `findings/${idOf(index)}-step-${step < 5 ? step + 2 : "end"}.jpg`,
        mark: step < 5 ? { left: step / 5, top: step / 5, width: 0.1, height: 0.05 } : null,
        calls: step === 4 ? [{ ...call, mined: true }] : [],
      })),
    })),
    relations: times(files, (index) => ({
      field: `Amount ${index}${text}`,
      contract: "Vault0",
      function: `move${index >> 2}${text}`,
      argument: `amount${index}${text}`,
      transform: { kind: "scaled", power: 18 },
      floor: null,
      ceiling: `5${text}`,
      sentence: "",
    })),
    coverage: {
      ...totals,
      dependencies: totals,
      files: times(files, (index) => ({
        path: path(index),
        dependency: index % 10 === 9,
        ...totals,
        source: times(FUNCTIONS, body).join(""),
        line_hits: times(2 * FUNCTIONS, (at) => [5 * (at >> 1) + 2 + (at % 2), at < 2 * FUNCTIONS - 2 ? 7 : 0]),
        branch_hits: [{ line: 252, condition, hits: [7, 0], is_truth_known: true }],
        function_hits: times(FUNCTIONS, (at) => ({
          name: name(at),
          line: 5 * at + 1,
          hits: at < FUNCTIONS - 1 ? 7 : 0,
        })),
      })),
      bytecode: [{ code: "00000000000000aa", contract: `Token${text}`, edges: { covered: 3, total: 8 } }],
    },
    missed_branches: times(files, (index) => ({
      file: path(index),
      line: 252,
      condition,
      side: "false",
      reason: "clamped",
      explanation: `The page limits the field.${text}`,
      dependency: false,
    })),
    uncalled_functions: times(files, (index) => `${name(index)}()`),
    blocked_hosts: times(files, (index) => `cdn${index}.example.com${text}`),
    def_use: times(files, (index) => ({
      writer: name(index % 30),
      reader: name((index * index + (index >> 2)) % 47),
      pairs: 1,
      ids: [String(index)],
    })),
    timeline: times(files, (index) => ({
      seconds: 3 * index,
      branches: index >> 1,
      def_use_pairs: index,
      findings: index,
    })),
  };
}

/**
 * Writes the report and its pictures under `folder`, and gives the URL of its page.
 * @param {string} folder
 * @param {any} report
 * @param {(path: string) => Buffer | string} pictureAt
 * @param {string} program
 */
export function pageOf(folder, report, pictureAt, program) {
  const [input, out] = [join(folder, "in"), join(folder, "out")];
  mkdirSync(join(input, "findings"), { recursive: true });
  writeFileSync(join(input, "report.json"), JSON.stringify(report));
  writeFileSync(join(input, "lcov.info"), "");
  for (const { scenario, film = [], screenshots } of report.findings) {
    writeFileSync(join(input, scenario), "{}");
    for (const path of [...film.map((/** @type {any} */ still) => still.picture), ...screenshots]) {
      writeFileSync(join(input, path), pictureAt(path));
    }
  }
  return merged(program, input, out);
}

/**
 * The URL of the page.
 * @param {string} program
 * @param {string} input
 * @param {string} out
 * @param {string[]} flags
 */
export function merged(program, input, out, ...flags) {
  const { status, stderr } = spawnSync(program, ["merge", input, "--out", out, ...flags], { encoding: "utf8" });
  if (status !== 0 && status !== 1) throw new Error(stderr);
  return pathToFileURL(resolve(out, "report.html")).href;
}
