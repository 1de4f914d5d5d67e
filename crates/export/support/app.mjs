// Starts the app's server, if it has one.

import { once } from "node:events";
import { createServer } from "node:net";
import { start } from "./processes.mjs";
import { project, script } from "./project.mjs";

/** @param {string} node The URL of the test's anvil, for a back end. */
export async function startApp(node) {
  const url = new URL(project.url);
  if (project.hasFreePort) url.port = String(await freePort());
  const variables = { PORT: url.port, SUNGARI_RPC_URL: node, ETH_RPC_URL: node, RPC_URL: node };
  const answers = () => fetch(url).then(Boolean, () => false);
  if (project.command && (await answers())) throw new Error(`Something else already listens at ${url}. Stop it.`);
  const server = project.command ? start(script(project.command), { variables }) : undefined;
  await server?.until(answers, project.timeout);
  if (project.reset) await start(script(project.reset), { variables }).finish();
  return { url, stop: async () => server?.stop() };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}
