// The usual way to test a DApp in a browser: anvil, a static server, and Chromium under Playwright.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { readBuildOptions } from "../scripts/project.mjs";
import { firstContract, foundryProgram } from "./foundry.mjs";
import { injectWallet } from "./wallet.mjs";

const BROWSERS = [
  "chromium-headless-shell",
  "chrome-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** @type {Record<string, string>} */
const CONTENT_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/**
 * Deploys the project's contract, opens its page, and stops everything once `play` is done.
 * @template T
 * @param {string} project
 * @param {string} site The folder to serve.
 * @param {(page: import("playwright-core").Page) => Promise<T>} play
 */
export async function withPage(project, site, play) {
  const { creationCode } = firstContract(project);
  const executablePath = findBrowser();
  const anvil = spawn(foundryProgram("anvil"), ["--host", "127.0.0.1", "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.once("exit", () => anvil.kill("SIGKILL"));
  // Without a handler, a signal would end this process and skip the exit hooks.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(1));
  const server = serve(site);
  let browser;
  try {
    await once(server, "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    const origin = `http://127.0.0.1:${port}`;
    const node = await addressOf(anvil.stdout);
    await askNode(node, "anvil_setLoggingEnabled", false);
    const [account] = await askNode(node, "eth_accounts");
    await askNode(node, "eth_sendTransactionSync", { from: account, data: `0x${creationCode}` });

    browser = await chromium.launch({ executablePath });
    const page = await browser.newPage();
    const { confirmations = 1 } = readBuildOptions(project);
    const options = JSON.stringify({ socketUrl: `ws://${node}`, account, confirmations });
    await page.addInitScript([...injectedScripts(project), `(${injectWallet})(${options})`].join(";\n"));
    await routeToNode(page, origin, node);
    await page.goto(origin);
    return await play(page);
  } finally {
    await browser?.close();
    server.close();
    anvil.kill("SIGKILL");
  }
}

/**
 * Whatever host the page takes for its node, anvil answers, and the request never goes there.
 * @param {import("playwright-core").Page} page
 * @param {string} origin
 * @param {string} node
 */
async function routeToNode(page, origin, node) {
  await page.route(
    (url) => url.origin !== origin,
    async (route) => route.fulfill({ response: await route.fetch({ url: `http://${node}` }) }),
  );
  await page.addInitScript((url) => {
    window.WebSocket = new Proxy(WebSocket, { construct: (Native) => new Native(url) });
  }, `ws://${node}`);
}

/**
 * The text of the scripts that sungari.toml lists under `[wallet] inject`.
 * @param {string} project
 */
function injectedScripts(project) {
  const list = /^inject\s*=\s*(\[.*\])/m.exec(readFileSync(join(project, "sungari.toml"), "utf8"))?.[1];
  /** @type {string[]} */
  const paths = JSON.parse(list ?? "[]");
  return paths.map((path) => `${readFileSync(join(project, path), "utf8")}\n`);
}

/** @param {string} site */
function serve(site) {
  return createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const path = join(site, pathname === "/" ? "index.html" : pathname);
    const body = await readFile(path).catch(() => undefined);
    const headers = { "content-type": CONTENT_TYPES[extname(path)] ?? "text/plain", "cache-control": "max-age=3600" };
    response.writeHead(body ? 200 : 404, headers).end(body);
  }).listen(0, "127.0.0.1");
}

/** @param {import("node:stream").Readable} anvilOutput */
async function addressOf(anvilOutput) {
  let address;
  for await (const line of createInterface(anvilOutput)) {
    address = /^Listening on (\S+)/.exec(line)?.[1];
    if (address) break;
  }
  if (!address) throw new Error("anvil stopped before it listened.");
  anvilOutput.resume();
  return address;
}

/**
 * @param {string} node
 * @param {string} method
 * @param {unknown[]} params
 */
async function askNode(node, method, ...params) {
  const response = await fetch(`http://${node}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  const { result, error } = await response.json();
  if (error) throw new Error(`anvil refused ${method}: ${error.message}`);
  return result;
}

function findBrowser() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = process.env.SUNGARI_BROWSER ? [process.env.SUNGARI_BROWSER] : BROWSERS;
  const browser = names
    .flatMap((name) => (name.includes("/") ? name : folders.map((folder) => join(folder, name))))
    .find((path) => existsSync(path));
  if (!browser) throw new Error("No Chromium found. Run `make browser`, or set SUNGARI_BROWSER to its path.");
  return browser;
}
