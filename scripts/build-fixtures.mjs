// Builds build-info.json and dist/ in each folder of fixtures/ and examples/ whose sources have changed.
// Usage: node scripts/build-fixtures.mjs [PROJECT_DIR...]

import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { compile, readContract } from "./compile.mjs";
import { readBuildOptions, sourceFiles } from "./project.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const TOOLS = ["package-lock.json", "scripts/build-fixtures.mjs", "scripts/compile.mjs", "scripts/project.mjs"];

const named = process.argv.slice(2).map((project) => resolve(project));
for (const project of named.length > 0 ? named : allProjects()) await build(project);

function allProjects() {
  return ["fixtures", "examples"]
    .map((parent) => join(ROOT, parent))
    .filter((parent) => existsSync(parent))
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)))
    .filter((project) => !existsSync(join(project, "package.json")))
    .filter((project) => existsSync(join(project, "contracts")) || entryPoint(project));
}

/** @param {string} project */
async function build(project) {
  const [buildInfo, dist, stamp] = ["build-info.json", "dist", ".build-stamp"].map((name) => join(project, name));
  const hasContracts = sourceFiles(project, "contracts").size > 0;
  const siteFiles = [...sourceFiles(project, "public"), ...vendorFiles(project)];
  const entry = entryPoint(project);

  const digest = digestOfInputs(project);
  const outputs = [stamp, ...(hasContracts ? [buildInfo] : []), ...(entry || siteFiles.length > 0 ? [dist] : [])];
  if (outputs.every((path) => existsSync(path)) && readFileSync(stamp, "utf8") === digest) return;

  console.error(`Building ${relative(process.cwd(), project)}`);
  for (const path of [stamp, dist]) rmSync(path, { recursive: true, force: true });
  if (hasContracts) writeFileSync(buildInfo, compile(project));
  for (const [name, path] of siteFiles) cpSync(path, join(dist, name));
  if (entry) await bundle(project, entry, dist);
  writeFileSync(stamp, digest);
}

/**
 * @param {string} project
 * @param {string} entry
 * @param {string} dist
 */
async function bundle(project, entry, dist) {
  const esbuild = await import("esbuild");
  /** @type {import("esbuild").Plugin} */
  const abiImports = {
    name: "abi",
    setup(build) {
      build.onResolve({ filter: /^\.\.?\/(.*\/)?abi\/\w+\.json$/ }, ({ path }) => ({
        path: basename(path, ".json"),
        namespace: "abi",
      }));
      build.onLoad({ filter: /./, namespace: "abi" }, ({ path }) => ({
        contents: JSON.stringify(readContract(project, path).abi),
        loader: "json",
      }));
    },
  };
  await esbuild.build({
    entryPoints: [entry],
    outdir: dist,
    bundle: true,
    minify: true,
    format: "esm",
    jsx: "automatic",
    define: { "process.env.NODE_ENV": '"production"' },
    nodePaths: [join(ROOT, "node_modules")],
    plugins: [abiImports],
  });
}

/** @param {string} project */
function digestOfInputs(project) {
  const hash = createHash("sha256").update(JSON.stringify(readBuildOptions(project)));
  for (const tool of TOOLS) hash.update(readFileSync(join(ROOT, tool)));
  for (const part of /** @type {const} */ (["contracts", "public", "src"])) {
    for (const [name, path] of sourceFiles(project, part)) hash.update(`\0${part}/${name}\0`).update(readFileSync(path));
  }
  return hash.digest("hex");
}

/** @param {string} project */
function entryPoint(project) {
  return ["main.js", "main.jsx"].map((name) => join(project, "src", name)).find((path) => existsSync(path));
}

/** @param {string} project */
function vendorFiles(project) {
  const { vendor = {} } = readBuildOptions(project);
  return Object.entries(vendor).map(([name, path]) => [name, join(ROOT, "node_modules", path)]);
}
