// Times whole runs of the release binary, each beside its baseline, and prints the tables of docs/performance.md.
// Usage: node bench/command.mjs [start] [workers] [sizes] [memory]
// With no name it measures all but `memory`, which takes half an hour.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { generate } from "./sizes.mjs";
import { ROOT, watch } from "./watch.mjs";

const APPS = ["crates/sungari/demo", "examples/playhouse", "examples/saleroom"].map((app) => join(ROOT, app));
const USUAL = { controls: 50, contracts: 10, megabytes: 20, blocks: 1000 };
const SEEDS = ["1", "2", "3"];
const [SECONDS, ACTIONS, MINUTES] = [10, 300, 30];

/** @param {(string | number)[]} cells */
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** @param {number[]} numbers An odd count of them. */
const median = (numbers) => numbers.toSorted((one, other) => one - other)[(numbers.length - 1) / 2];

/** @param {string[]} names */
function heading(...names) {
  console.log();
  row(...names);
  row(...names.map(() => "---"));
}

/** @type {Record<string, () => Promise<void>>} */
const PARTS = {
  async start() {
    heading("DApp", "first action, s");
    for (const app of APPS) {
      const times = [];
      for (let round = 0; round < 5; round++) times.push((await watch(app, ["--max-actions", "30"])).firstAction);
      row(basename(app), median(times).toFixed(2));
    }
  },

  async workers() {
    heading("DApp", "workers", "actions", "branches", "cores busy", "own memory, MB");
    for (const app of APPS) {
      for (const flags of [["--workers", "1"], []]) {
        const runs = [];
        for (const seed of SEEDS) runs.push(await watch(app, ["--time", `${SECONDS}s`, "--seed", seed, ...flags]));
        const actions = median(runs.map((run) => run.report.stats.actions));
        const branches = median(runs.map((run) => run.report.coverage.branches.covered));
        const [busy, peak] = [median(runs.map((run) => run.busy)), median(runs.map((run) => run.peak))];
        row(basename(app), flags[1] ?? "default", actions, branches, `${Math.round(busy * 100)}%`, Math.round(peak));
      }
    }
  },

  async sizes() {
    heading("what", "sizes", "seconds", "ratio", "own memory, MB", "ratio");
    for (const [what, usual] of Object.entries(USUAL)) {
      const runs = [];
      for (const size of [usual, usual * 10]) {
        const project = mkdtempSync(join(tmpdir(), "sungari-size-"));
        generate(project, { [what]: size });
        const run = watch(project, ["--fresh", "--workers", "1", "--max-actions", String(ACTIONS)]);
        runs.push(await run.finally(() => rmSync(project, { recursive: true })));
      }
      /** @type {(figures: number[], digits: number) => string[]} */
      const pair = ([small, large], digits) => [
        `${small.toFixed(digits)}, ${large.toFixed(digits)}`,
        (large / small).toFixed(1),
      ];
      const [seconds, peaks] = [runs.map((run) => run.seconds), runs.map((run) => run.peak)];
      row(what, `${usual}, ${usual * 10}`, ...pair(seconds, 1), ...pair(peaks, 0));
    }
  },

  async memory() {
    const { memory, peak } = await watch(APPS[1], ["--time", `${MINUTES}m`], 10_000);
    heading("minutes", "own memory, MB", "with the browsers, MB");
    for (let minute = 0; minute < MINUTES; minute += 5) {
      const samples = memory.filter(({ seconds }) => seconds >= minute * 60 && seconds < (minute + 5) * 60);
      const mean = (/** @type {"own" | "all"} */ part) => samples.reduce((sum, it) => sum + it[part], 0) / samples.length;
      row(`${minute} to ${minute + 5}`, Math.round(mean("own")), Math.round(mean("all")));
    }
    console.log(`\nSungari's own peak was ${Math.round(peak)} MB.`);
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : ["start", "workers", "sizes"];
if (!names.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`Usage: node bench/command.mjs [${Object.keys(PARTS).join("] [")}]`);
  process.exit(2);
}
for (const name of names) await PARTS[name]();
