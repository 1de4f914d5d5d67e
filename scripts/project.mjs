// What a project folder holds. fixtures/README.md describes the layout.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/**
 * @typedef {object} BuildOptions
 * @property {string} [base] A folder whose contracts/ and public/ this project shares.
 * @property {string} [solc] The npm package of the compiler.
 * @property {object} [settings] The compiler's standard JSON settings.
 * @property {Record<string, string>} [vendor] Paths in the site, and the files in node_modules that are copied there.
 * @property {number} [confirmations] How many the page waits for.
 */

/**
 * @param {string} project
 * @returns {BuildOptions}
 */
export function readBuildOptions(project) {
  const path = join(project, "build.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

/**
 * The project's own files take the place of its base's.
 * @param {string} project
 * @param {"contracts" | "public" | "src"} part
 * @returns {Map<string, string>} Each file's name within the part, and its path.
 */
export function sourceFiles(project, part) {
  const { base } = readBuildOptions(project);
  const files = base ? sourceFiles(join(project, base), part) : new Map();
  const folder = join(project, part);
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  for (const name of names.sort()) {
    if (statSync(join(folder, name)).isFile()) files.set(name, join(folder, name));
  }
  return files;
}
