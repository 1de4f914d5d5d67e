// Programs that a test starts.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { inProject } from "./project.mjs";

const PROGRAMS = ["", "../", "../../", "../../../"].map((up) => `${up}node_modules/.bin`).join(":");
/** In milliseconds. */
const GRACE = 5000;

/**
 * Starts a shell command in a process group of its own, so that `stop` ends its children too.
 * @param {string} command
 * @param {{ folder?: string, variables?: Record<string, string> }} [options]
 */
export function start(command, { folder = ".", variables } = {}) {
  const env = { ...process.env, BROWSER: "none", PATH: `${PROGRAMS}:${process.env.PATH}`, ...variables };
  const child = spawn("/bin/sh", ["-ec", command], { cwd: inProject(folder), env, detached: true });
  let output = "";
  let isRunning = true;
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output = (output + text).slice(-4000)));
  const ended = once(child, "close").finally(() => {
    isRunning = false;
    process.off("exit", kill);
  });
  /** @param {NodeJS.Signals} name */
  function signal(name) {
    try {
      if (isRunning && child.pid) process.kill(-child.pid, name);
    } catch {
      // It has just ended by itself.
    }
  }
  const kill = () => signal("SIGKILL");
  process.on("exit", kill);

  return {
    async stop() {
      // A dev server that is killed outright leaves its lock behind, and then refuses to start for the next test.
      signal("SIGTERM");
      const timer = setTimeout(kill, GRACE);
      await ended.finally(() => clearTimeout(timer));
    },

    async finish() {
      const [status] = await ended;
      if (status !== 0) throw new Error(`\`${command}\` failed:\n${output}`);
    },

    /**
     * Gives the first truthy answer of `check`.
     * @template T
     * @param {(output: string) => T | Promise<T>} check
     * @param {number} seconds
     */
    async until(check, seconds) {
      for (const deadline = Date.now() + seconds * 1000; isRunning && Date.now() < deadline; ) {
        const answer = await check(output);
        if (answer) return answer;
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      kill();
      throw new Error(`\`${command}\` did not get ready:\n${output}`);
    },
  };
}
