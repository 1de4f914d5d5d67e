// Lays out the npm packages, one folder each: the wrapper, and one for each binary.
// Usage: node scripts/package-npm.mjs FOLDER [PLATFORM=]BINARY...
// A platform is named as in Node.js, such as linux-x64, and defaults to this machine's.

import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const ROOT = join(import.meta.dirname, "..");

const [folder, ...binaries] = process.argv.slice(2);
const wrapper = JSON.parse(readFileSync(join(ROOT, "npm/package.json"), "utf8"));
const version = readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.+)"$/m)?.[1];
const names = Object.keys(wrapper.optionalDependencies);

const optionalDependencies = Object.fromEntries(names.map((name) => [name, version]));
const own = lay({ ...wrapper, optionalDependencies }, ["npm/sungari.js", "README.md"]);
chmodSync(join(own, "sungari.js"), 0o755);

for (const argument of binaries) {
  const [, os = process.platform, cpu = process.arch, binary] = argument.match(/^(?:(\w+)-(\w+)=)?(.*)$/s) ?? [];
  const name = `sungari-${os}-${cpu}`;
  if (!names.includes(name)) throw new Error(`${name} is not in npm/package.json`);
  const libc = os === "linux" ? ["glibc"] : undefined;
  const description = `Sungari's binary for ${os} on ${cpu}. Install the package sungari, which picks the right one.`;
  const manifest = { name, description, license: wrapper.license, os: [os], cpu: [cpu], libc, preferUnplugged: true };
  const program = join(lay(manifest, []), "sungari");
  copyFileSync(binary, program);
  chmodSync(program, 0o755);
}

/**
 * Writes a package, and gives its folder.
 * @param {{ name: string }} manifest
 * @param {string[]} files Of the repository, beside the licences.
 */
function lay(manifest, files) {
  const target = join(folder, manifest.name);
  mkdirSync(target, { recursive: true });
  writeFileSync(join(target, "package.json"), `${JSON.stringify({ ...manifest, version }, null, 2)}\n`);
  for (const file of [...files, "LICENSE-APACHE", "LICENSE-MIT"]) {
    copyFileSync(join(ROOT, file), join(target, basename(file)));
  }
  return target;
}
