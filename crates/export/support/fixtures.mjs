// Each test gets a chain of its own, a wallet, and a user in front of the loaded page.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base } from "@playwright/test";
import { startApp } from "./app.mjs";
import { Chain } from "./chain.mjs";
import { routeTraffic } from "./network.mjs";
import { Node } from "./node.mjs";
import { inProject, project, readJson } from "./project.mjs";
import { installProvider } from "./provider.mjs";
import { prepare } from "./set-up.mjs";
import { trackRequests } from "./sight.mjs";
import { User } from "./user.mjs";
import { Wallet } from "./wallet.mjs";

export { expect } from "@playwright/test";
export { secret } from "./project.mjs";
export { masked, units } from "./text.mjs";

/**
 * @typedef {object} Fixtures
 * @property {string} setUpFile Beside the test.
 * @property {import("./set-up.mjs").SetUp} setUp
 * @property {Chain} chain
 * @property {Wallet} wallet
 * @property {User} user
 */

/** @type {import("@playwright/test").Fixtures<Fixtures, {}, import("@playwright/test").PlaywrightTestArgs>} */
const fixtures = {
  setUpFile: ["", { option: true }],

  setUp: ({ setUpFile }, use, { file }) => use(readJson(join(dirname(file), setUpFile))),

  async chain({ setUp }, use) {
    const chain = await Chain.start(setUp);
    await prepare(chain, setUp)
      .then(() => use(chain))
      .finally(chain.stop);
  },

  async wallet({ context, page, chain, setUp }, use) {
    const wallet = new Wallet(new Node(chain, setUp), async (news) => {
      const script = `window.hearWallet?.(${JSON.stringify(news)})`;
      if (news.state) await context.addInitScript(script);
      // A page that is being left has no more need of it.
      await page.evaluate(script).catch(() => {});
    });
    await context.exposeFunction("askWallet", (/** @type {string} */ request) => wallet.respond(JSON.parse(request)));
    await context.addInitScript(trackRequests);
    for (const path of project.inject) await context.addInitScript(`${readFileSync(inProject(path), "utf8")}\n`);
    await context.addInitScript(installProvider, wallet.state);
    // The wallets that brought their own web3 showed their accounts to every page.
    if (project.inject.length > 0) await wallet.change({ isConnected: true });
    await use(wallet);
    await wallet.close();
  },

  async user({ context, page, chain, wallet }, use) {
    const app = await startApp(chain.url);
    await routeTraffic(context, app.url, wallet);
    // The clock runs until it is paused, and cannot go back.
    await page.clock.install({ time: Math.max(chain.time - 600, 0) * 1000 });
    await page.clock.pauseAt(chain.time * 1000);
    const user = new User(page, wallet, app.url);
    await user
      .open()
      .then(() => use(user))
      .finally(app.stop);
  },
};

export const test = base.extend(fixtures);
