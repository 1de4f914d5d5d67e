// Runs once before the tests, so that they see the contracts and the page as they are now.

import { existsSync, mkdirSync, rmSync, rmdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { start } from "./processes.mjs";
import { inProject, project, records, script } from "./project.mjs";

export default async function build() {
  for (const [path, text] of Object.entries(records)) lend(inProject(path), text);
  for (const { folder, command } of project.builds) await start(script(command), { folder }).finish();
}

/**
 * Gives the project a file that it lacks, until the tests are over.
 * @param {string} path
 * @param {string} text
 */
function lend(path, text) {
  if (existsSync(path)) return;
  const firstMade = mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: "wx" });
  process.prependListener("exit", () => {
    rmSync(path, { force: true });
    for (let folder = dirname(path); firstMade && folder.startsWith(firstMade); folder = dirname(folder))
      if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  });
}
