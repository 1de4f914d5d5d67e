// Runs the release binary, and watches its time and memory from outside. It reads /proc, so it needs Linux.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
const BINARY = process.env.SUNGARI ?? join(ROOT, "target/release/sungari");
/** The second action is the first on the loaded page. */
const FIRST_ACTION = /worker \d+: \d+ (click|type|check|choose|connect)/;

/**
 * @typedef {object} Watched
 * @property {number} firstAction Seconds from the command to the first action on the page.
 * @property {number} seconds
 * @property {number} busy The share of the time in which the machine's cores worked.
 * @property {number} peak Sungari's own most resident memory, in megabytes.
 * @property {{ seconds: number, own: number, all: number }[]} memory `all` has the browsers too, with shared pages divided.
 * @property {any} report
 */

/**
 * @param {string} project
 * @param {string[]} flags
 * @param {number} [period] Milliseconds between two looks at the browsers' memory, which are not free.
 * @returns {Promise<Watched>}
 */
export async function watch(project, flags, period = 60_000) {
  const out = mkdtempSync(join(tmpdir(), "sungari-bench-"));
  const [started, before] = [performance.now(), coreTimes()];
  const elapsed = () => (performance.now() - started) / 1000;
  const seed = flags.includes("--seed") ? [] : ["--seed", "1"];
  const child = spawn(BINARY, ["run", project, ...seed, "--verbose", "--out", out, ...flags], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const id = String(child.pid);
  let [firstAction, peak, lastLine] = [NaN, 0, ""];
  /** @type {Watched["memory"]} */
  const memory = [];
  createInterface(child.stderr).on("line", (line) => {
    if (Number.isNaN(firstAction) && FIRST_ACTION.test(line)) firstAction = elapsed();
    lastLine = line;
  });
  const sample = () => {
    const all = family(id).reduce((sum, member) => sum + megabytes(member, "smaps_rollup", "Pss"), 0);
    memory.push({ seconds: elapsed(), own: megabytes(id, "status", "VmRSS"), all });
  };
  const timers = [
    setInterval(() => (peak = Math.max(peak, megabytes(id, "status", "VmHWM"))), 50),
    setInterval(sample, period),
  ];
  try {
    const [status] = await once(child, "close");
    if (status !== 0 && status !== 1) throw new Error(`The run on ${project} failed: ${lastLine}`);
    const after = coreTimes();
    const busy = 1 - (after.idle - before.idle) / (after.all - before.all);
    const report = JSON.parse(readFileSync(join(out, "report.json"), "utf8"));
    return { firstAction, seconds: elapsed(), busy, peak, memory, report };
  } finally {
    timers.forEach(clearInterval);
    rmSync(out, { recursive: true });
  }
}

function coreTimes() {
  const times = cpus().map((core) => core.times);
  const sum = (/** @type {number[]} */ numbers) => numbers.reduce((sum, number) => sum + number);
  return { idle: sum(times.map((it) => it.idle)), all: sum(times.flatMap(Object.values)) };
}

/**
 * A process may end at any moment.
 * @param {string} id
 * @param {string} file
 */
function read(id, file) {
  try {
    return readFileSync(`/proc/${id}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** @type {(id: string, file: string, field: string) => number} */
const megabytes = (id, file, field) => Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(read(id, file))?.[1] ?? 0) / 1024;

/** @param {string} ancestor */
function family(ancestor) {
  const ids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const parents = ids.map((id) => /^PPid:\s+(\d+)/m.exec(read(id, "status"))?.[1]);
  const members = [ancestor];
  for (const member of members) members.push(...ids.filter((_, index) => parents[index] === member));
  return members;
}
