// What project.json says about the app.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * @typedef {string | { variable: string }} Command A shell command, or the variable that holds one.
 * @typedef {object} Project
 * @property {string} root The project's folder, from project.json. The other paths start there.
 * @property {{ folder: string, command: Command }[]} builds What compiles the contracts and builds the page.
 * @property {string} url
 * @property {string} [dir] The built page.
 * @property {Command} [command] Starts the app's server.
 * @property {boolean} hasFreePort Whether that listens on $PORT.
 * @property {number} timeout The seconds that it has to answer.
 * @property {Command} [reset] Clears its back end.
 * @property {string[]} inject Scripts that the wallet brings to the page.
 * @property {string[]} allow Hosts that the page may reach.
 * @property {Record<string, string>} serve Files that answer for URLs.
 */

const folder = fileURLToPath(new URL("..", import.meta.url));

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, "utf8").trimStart());

/** @type {Project} */
export const project = readJson(resolve(folder, "project.json"));

/** @type {Record<string, string>} The files in which the deployment told the page its addresses, by their paths. */
export const records = readJson(resolve(folder, "records.json"));

/** @param {string} path */
export const inProject = (path) => resolve(folder, project.root, path);

/**
 * A secret, which is not written into these files.
 * @param {string} variable
 */
export function secret(variable) {
  const value = process.env[variable];
  if (!value) throw new Error(`Set the variable ${variable}. Its value may be a secret, so it is not in these files.`);
  return value;
}

/** @param {Command} command */
export const script = (command) => (typeof command === "string" ? command : secret(command.variable));
