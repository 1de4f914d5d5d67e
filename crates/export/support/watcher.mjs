// Moves the clock of page and chain, and notes what the page shows meanwhile. No real time is spent on the page's timers.

import { setTimeout as sleep } from "node:timers/promises";
import { look } from "./sight.mjs";
import { masked } from "./text.mjs";

/** In milliseconds of the page's clock. It has settled when it has shown nothing new for so long. */
const QUIET = 1000;
/** It gets no longer than this to settle. */
const LONGEST = 8000;
/** A line that goes sooner has told nobody anything. */
const FLICKER = 500;
/** In real milliseconds. A request that takes longer is a long poll. */
const SLOWEST_ANSWER = 20_000;
const LOADS = ["document", "script", "stylesheet"];

export class Watcher {
  /** @type {string[]} Uncaught exceptions and unhandled rejections. */
  errors = [];
  /** @type {Set<string>} The lines that have come and lasted since `forget`, with their numbers masked. */
  news = new Set();
  /** @type {Awaited<ReturnType<typeof look>>} */
  view = { lines: [], values: [], unanswered: [] };
  /** @type {Set<string>} */
  #familiar = new Set();
  /** @type {Map<string, number>} When each line that shows now came. */
  #arrivals = new Map();
  /** @type {Map<unknown, number>} When each unanswered request was first seen, in real time. */
  #requests = new Map();
  /** @type {Set<import("@playwright/test").Request>} */
  #loads = new Set();

  /**
   * @param {import("@playwright/test").Page} page
   * @param {import("./wallet.mjs").Wallet} wallet
   */
  constructor(page, wallet) {
    this.page = page;
    this.wallet = wallet;
    this.now = wallet.node.chain.time * 1000;
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("request", (request) => LOADS.includes(request.resourceType()) && this.#loads.add(request));
    page.on("requestfinished", (request) => this.#loads.delete(request));
    page.on("requestfailed", (request) => this.#loads.delete(request));
    page.on("framenavigated", (frame) => frame === page.mainFrame() && this.news.add("(another page)"));
  }

  forget() {
    this.news.clear();
    this.#familiar = new Set(this.view.lines.map(masked));
  }

  /**
   * Runs the page until it has been quiet for a while.
   * @param {number} least Milliseconds to run in any case.
   * @param {number} most
   */
  async settle(least = QUIET, most = Math.max(least, LONGEST)) {
    const [start, seen] = [this.now, new Set(this.view.lines.map(masked))];
    let [end, tick, requests] = [start + least, 5, this.wallet.requests];
    for (;;) {
      await this.#glance();
      const count = seen.size;
      for (const line of this.view.lines) seen.add(masked(line));
      if (seen.size > count) end = Math.min(Math.max(end, this.now + QUIET), start + most);
      if (this.now >= end) return;
      // Libraries put short timers between their requests, so the steps are small while requests come.
      const isLate = this.now - start > LONGEST;
      tick = requests === this.wallet.requests ? Math.min(4 * tick, isLate ? 4000 : FLICKER) : isLate ? 250 : 20;
      requests = this.wallet.requests;
      await this.pass(Math.min(tick, end - this.now), isLate ? "fastForward" : "runFor");
    }
  }

  /**
   * @param {number} milliseconds
   * @param {"runFor" | "fastForward"} way The second fires each due timer only once.
   */
  async pass(milliseconds, way) {
    this.now += milliseconds;
    await this.wallet.inTurn(() => this.wallet.node.chain.setTime(Math.floor(this.now / 1000)));
    // Playwright cuts a step down to 32 bits.
    const head = Math.max(milliseconds - 2 ** 30, 0);
    if (head > 0) await this.page.clock.setSystemTime(this.now - 2 ** 30);
    // What a timer throws comes here, and not as a page error.
    await this.page.clock[way](milliseconds - head).catch(({ message }) => {
      if (!/context was destroyed|has been closed/.test(message)) this.errors.push(message.replace(/^clock\.\w+: /, ""));
    });
  }

  /** Waits for the page's real work, and then looks at it. */
  async #glance() {
    for (let requests = -1; ; await sleep(2)) {
      const view = await this.page.evaluate(look).catch(() => this.page.waitForLoadState());
      if (!view) continue;
      const open = [...view.unanswered, ...this.#loads];
      this.#requests = new Map(open.map((request) => [request, this.#requests.get(request) ?? Date.now()]));
      const waiting = [...this.#requests.values()].filter((since) => Date.now() - since < SLOWEST_ANSWER);
      this.view = view;
      await this.wallet.inTurn(async () => {});
      if (waiting.length <= this.wallet.held && [-1, this.wallet.requests].includes(requests)) break;
      requests = this.wallet.requests;
    }
    this.#arrivals = new Map(this.view.lines.map(masked).map((line) => [line, this.#arrivals.get(line) ?? this.now]));
    for (const [line, since] of this.#arrivals)
      if (this.now - since >= FLICKER && !this.#familiar.has(line)) this.news.add(line);
  }
}
