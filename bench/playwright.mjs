// The baseline for transactions through a page: Playwright and anvil on one of the ledger fixtures, already built.
// Usage: node bench/playwright.mjs FIXTURE_DIR SECONDS
// Prints { "transactions": n, "seconds": s } for the timed rounds, which go on until SECONDS have passed,
// and "reload", the seconds that a bare reload takes.

import { join } from "node:path";
import { withPage } from "./stack.mjs";

const WARM_UP_ROUNDS = 3;
const RELOADS = 20;
const PATIENCE_MILLISECONDS = 30_000;

const [fixture, secondsText] = process.argv.slice(2);
const leastSeconds = Number(secondsText);
if (!fixture || !(leastSeconds > 0)) {
  console.error("Usage: node bench/playwright.mjs FIXTURE_DIR SECONDS");
  process.exit(2);
}

const result = await withPage(fixture, join(fixture, "dist"), async (page) => {
  const amount = page.getByLabel("Amount");
  const send = page.getByRole("button", { name: "Send" });
  await page.getByRole("button", { name: "Connect" }).click();
  await waitForLines(page, "Connected", "Total: 0");

  /** @param {number} round */
  async function play(round) {
    await amount.fill(String(round));
    await send.click();
    await waitForLines(page, `Confirmed ${round}`, `Total: ${(round * (round + 1)) / 2}`);
  }

  for (let round = 1; round <= WARM_UP_ROUNDS; round++) await play(round);
  const start = performance.now();
  const elapsed = () => (performance.now() - start) / 1000;
  let transactions = 0;
  while (elapsed() < leastSeconds) await play(WARM_UP_ROUNDS + ++transactions);
  return { transactions, seconds: elapsed(), reload: await bareReload(page) };
});
console.log(JSON.stringify(result));

/**
 * From the command to the load event, in a tab with no wallet and no routes, once its cache is warm.
 * @param {import("playwright-core").Page} original
 */
async function bareReload(original) {
  const page = await /** @type {import("playwright-core").Browser} */ (original.context().browser()).newPage();
  await page.addInitScript("window.ethereum = { request: () => new Promise(() => {}), on() {} }");
  await page.goto(original.url());
  await original.close();
  const session = await page.context().newCDPSession(page);
  await session.send("Page.enable");
  const reload = () =>
    Promise.all([new Promise((resolve) => session.once("Page.loadEventFired", resolve)), session.send("Page.reload")]);
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await reload();
  const start = performance.now();
  for (let round = 0; round < RELOADS; round++) await reload();
  return (performance.now() - start) / 1000 / RELOADS;
}

/**
 * Watches for changes, since Playwright's own waits poll and would add their delay to every round.
 * @param {import("playwright-core").Page} page
 * @param {string[]} lines
 */
function waitForLines(page, ...lines) {
  return page.evaluate(
    ({ lines, patience }) =>
      new Promise((resolve, reject) => {
        const observer = new MutationObserver(check);
        const timer = setTimeout(() => reject(new Error(`Expected ${lines} in: ${document.body.innerText}`)), patience);
        function check() {
          const shown = Array.from(document.querySelectorAll("p"), (paragraph) => paragraph.textContent);
          if (!lines.every((line) => shown.includes(line))) return;
          observer.disconnect();
          clearTimeout(timer);
          resolve(undefined);
        }
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
        check();
      }),
    { lines, patience: PATIENCE_MILLISECONDS },
  );
}
