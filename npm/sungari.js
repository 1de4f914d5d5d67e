#!/usr/bin/env node
// Runs the binary from this platform's package, and ends as it does.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const INTERRUPT_DELAY = 250;

const require = createRequire(import.meta.url);
const child = spawn(locate(), process.argv.slice(2), { stdio: "inherit" });

process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
// Ctrl-C reaches the binary by itself, and a second SIGINT would end it without its outputs. SIGTERM asks for the same
// and may come twice, as long as it does not overtake that Ctrl-C.
process.on("SIGINT", () => setTimeout(() => child.kill("SIGTERM"), INTERRUPT_DELAY).unref());

child.on("error", (error) => fail(`cannot start ${child.spawnfile} (${error.message}); install sungari again`));
child.on("exit", (status, signal) => {
  if (signal === null) process.exit(status);
  // For the signals that Node.js ignores.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal).kill(process.pid, signal);
});

function locate() {
  const platform = `${process.platform}-${process.arch}`;
  const platforms = Object.keys(require("./package.json").optionalDependencies).map((it) => it.replace("sungari-", ""));
  if (!platforms.includes(platform)) {
    const cure = process.platform === "win32" ? "run it in WSL" : "build it with `cargo install`";
    fail(`Sungari has binaries for ${platforms.join(", ")}, but none for ${platform}; ${cure}`);
  }
  try {
    return require.resolve(`sungari-${platform}/sungari`);
  } catch {
    return fail(
      `the package sungari-${platform} is missing; install sungari again on this machine, without --omit=optional. ` +
        "On Linux it needs glibc, so on Alpine build it with `cargo install`",
    );
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}
