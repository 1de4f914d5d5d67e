// All of the page's traffic. JSON-RPC goes to the test's anvil wherever it was sent, and unknown hosts are blocked.

import { existsSync, realpathSync, statSync } from "node:fs";
import { extname, join, sep } from "node:path";
import { unescape } from "node:querystring";
import { inProject, project } from "./project.mjs";

/** @typedef {import("./wallet.mjs").Wallet} Wallet */

const ANY_ORIGIN = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };

/**
 * @param {import("@playwright/test").BrowserContext} context
 * @param {URL} app
 * @param {Wallet} wallet
 */
export async function routeTraffic(context, app, wallet) {
  if (project.dir && !existsSync(inProject(project.dir))) throw new Error(`There is no ${project.dir}. Build the page.`);

  await context.route("**/*", async (route, request) => {
    const url = new URL(request.url());
    const rpc = asRpc(request.postData());
    if (rpc) return route.fulfill({ json: await respond(wallet, rpc, () => {}), headers: ANY_ORIGIN });
    const served = Object.entries(project.serve).find(([pattern]) => fits(url.origin + url.pathname, pattern));
    if (served) return route.fulfill({ path: inProject(served[1]), headers: ANY_ORIGIN });
    if (url.origin === app.origin && project.dir) {
      const path = findFile(inProject(project.dir), url, app, request.isNavigationRequest());
      return route.fulfill(path ? { path } : { status: 404 });
    }
    return isOpen(url, app) ? route.continue() : route.abort();
  });

  // Only its messages show whether a socket carries JSON-RPC.
  await context.routeWebSocket(/./, (socket) => {
    const url = new URL(socket.url());
    const server = isOpen(url, app) && !(project.dir && url.host === app.host) ? socket.connectToServer() : undefined;
    /** @param {object} params */
    const notify = (params) => socket.send(JSON.stringify({ jsonrpc: "2.0", method: "eth_subscription", params }));
    socket.onMessage(async (message) => {
      const rpc = asRpc(String(message));
      if (rpc) return socket.send(JSON.stringify(await respond(wallet, rpc, notify)));
      return server ? server.send(message) : socket.close();
    });
  });
}

/** @param {string | null} body */
function asRpc(body) {
  try {
    const parsed = JSON.parse(body ?? "");
    return [parsed].flat().some((request) => /^(eth|net|web3|wallet|personal)_/.test(request.method)) && parsed;
  } catch {
    return false;
  }
}

/**
 * @param {Wallet} wallet
 * @param {any} rpc A request or a batch.
 * @param {(params: object) => void} notify
 */
const respond = (wallet, rpc, notify) =>
  Array.isArray(rpc) ? Promise.all(rpc.map((it) => wallet.respond(it, notify))) : wallet.respond(rpc, notify);

/**
 * @param {string} text
 * @param {string} pattern With `*` for any text.
 */
const fits = (text, pattern) =>
  new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "i").test(text);

/**
 * @param {URL} url
 * @param {URL} app
 */
function isOpen(url, app) {
  /** @param {string} host */
  const usual = (host) => host.replace(/^(127\.0\.0\.1|\[::1\])/, "localhost");
  const names = [url.host, `${url.hostname}:${url.port || (url.protocol.endsWith("s:") ? 443 : 80)}`].map(usual);
  return url.host === app.host || project.allow.some((host) => names.some((name) => fits(name, usual(host))));
}

/**
 * As a static host would, with the top index.html for routes. Dotfiles, and links out of the folder, are not served.
 * @param {string} folder
 * @param {URL} url
 * @param {URL} app Its path may be the base that the page was built for.
 * @param {boolean} isNavigation
 */
function findFile(folder, url, app, isNavigation) {
  // Unlike `decodeURIComponent`, it takes a stray %.
  const path = unescape(url.pathname);
  if (/[\\/]\./.test(path)) return;
  const base = app.pathname.replace(/[^/]*$/, "");
  const paths = path.startsWith(base) ? [path, path.slice(base.length)] : [path];
  const routes = isNavigation || !extname(path) ? [...paths.map((it) => `${it}.html`), "index.html"] : [];
  const roots = [folder, join(folder, "node_modules")].filter(existsSync).map((root) => realpathSync(root) + sep);
  return [...paths.flatMap((it) => [it, `${it}/index.html`]), ...routes]
    .map((it) => join(folder, it))
    .find((it) => existsSync(it) && statSync(it).isFile() && roots.some((root) => realpathSync(it).startsWith(root)));
}
