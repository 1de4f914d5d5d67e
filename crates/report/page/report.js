// The data of the page: report.json, as docs/outputs.md describes it.

/// <reference lib="es2024.collection" />

/**
 * @typedef {{ covered: number, total: number }} Count
 * @typedef {{ lines: Count, branches: Count, functions: Count }} Totals
 * @typedef {{ left: number, top: number, width: number, height: number }} Mark Fractions of the window.
 * @typedef {{ call: string, outcome: string, mined: boolean }} Call
 * @typedef {{ step: number | null, picture: string, mark: Mark | null, calls: Call[] }} Still
 * @typedef {{ path: string, line: number, column?: number, function?: string, text: string }} Place
 *
 * @typedef {object} Finding
 * @property {string} id
 * @property {string} kind
 * @property {"error" | "warning" | "note"} severity
 * @property {string} title
 * @property {string[]} steps
 * @property {string} expected
 * @property {string} happened
 * @property {string} fix
 * @property {string[]} also_in
 * @property {string | null} call
 * @property {string | null} outcome
 * @property {string[]} storage
 * @property {Place[]} stack
 * @property {Place | null} page_source
 * @property {string[]} screenshots
 * @property {{ reason: string } | null} silenced
 * @property {Still[]} film
 * @property {string} replay
 * @property {boolean} known
 *
 * @typedef {{ line: number, condition: string, hits: [number, number], is_truth_known: boolean }} Branch
 *
 * @typedef {object} Hits
 * @property {string} source Empty if the first release made the run.
 * @property {[line: number, hits: number][]} line_hits
 * @property {Branch[]} branch_hits
 * @property {{ name: string, line: number, hits: number }[]} function_hits
 * @typedef {Totals & Hits & { path: string, dependency: boolean }} SourceFile
 * @typedef {{ code: string, contract: string | null, edges: Count }} Bytecode
 * @typedef {{ file: string, line: number, condition: string, side: string, reason: string, explanation: string }} Miss
 *
 * @typedef {object} Relation
 * @property {string} field
 * @property {string} contract
 * @property {string} function
 * @property {string} argument
 * @property {{ kind: string, power?: number, factor?: string, offset?: string }} transform
 * @property {string | null} floor
 * @property {string | null} ceiling
 *
 * @typedef {{ writer: string, reader: string, pairs: number }} DefUse
 * @typedef {{ seconds: number, branches: number, def_use_pairs: number, findings: number }} Moment
 *
 * @typedef {object} Report
 * @property {number} seed
 * @property {string} strategy
 * @property {{ actions: number, transactions: number, def_use_pairs: number, seconds: number }} stats
 * @property {Finding[]} findings
 * @property {Relation[]} relations
 * @property {Totals & { dependencies: Totals, files: SourceFile[], bytecode: Bytecode[] }} coverage
 * @property {Miss[]} missed_branches
 * @property {string[]} uncalled_functions
 * @property {string[]} blocked_hosts
 * @property {DefUse[]} def_use
 * @property {Moment[]} timeline Never empty.
 * @property {string} app
 * @property {string | null} shard
 * @property {unknown[]} merged
 * @property {{ gone: { id: string, kind: string, title: string }[] } | null} baseline
 * @property {number | null} fail_under
 */

/** @param {string} id */
export const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "");

/** @type {Report} */
export const report = embedded("report");

/** From the most urgent to the least. */
export const STANDINGS = /** @type {const} */ (["error", "warning", "note", "known", "silenced"]);

/** @param {Finding} finding */
export const standingOf = (finding) => (finding.silenced ? "silenced" : finding.known ? "known" : finding.severity);

/** The project's own branches or, if it has no sources, all others. */
export function headlineBranches() {
  const { files, branches, dependencies, bytecode } = report.coverage;
  if (files.some((file) => !file.dependency)) return branches;
  return bytecode.reduce(
    (sum, { edges }) => ({ covered: sum.covered + edges.covered, total: sum.total + edges.total }),
    dependencies.branches,
  );
}
