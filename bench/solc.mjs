#!/usr/bin/env node
// Lets forge use npm's solc, by answering the two ways in which it calls the native one.

import { createRequire } from "node:module";
import { text } from "node:stream/consumers";

const require = createRequire(import.meta.url);

if (process.argv.includes("--version")) {
  // Forge asks on every run, and loading the compiler to answer would add noise to the timing.
  console.log(`Version: ${require("solc/package.json").version}`);
} else {
  process.stdout.write(require("solc").compile(await text(process.stdin)));
}
