// What a person does. Each step ends when the page has settled.

import { firstUncovered } from "./sight.mjs";
import { labelled, masked } from "./text.mjs";
import { Watcher } from "./watcher.mjs";

/**
 * @typedef {import("@playwright/test").Locator} Locator
 * @typedef {{ ifPossible?: boolean }} Options With `ifPossible`, a missing or disabled control is no failure.
 */

/** In milliseconds: longer than the slowest library's polling period. */
const POLLING_PERIOD = 4100;
const CLICK_GAP = 100;
/** How many seconds of its own the page gets to show a control. */
const PATIENCE = 10;

export class User {
  #page;
  #wallet;
  #watcher;
  #start;
  /** @type {{ accept: boolean, text?: string }[]} */
  #answers = [];

  /**
   * @param {import("@playwright/test").Page} page
   * @param {import("./wallet.mjs").Wallet} wallet
   * @param {URL} start
   */
  constructor(page, wallet, start) {
    this.#page = page;
    this.#wallet = wallet;
    this.#start = start;
    this.#watcher = new Watcher(page, wallet);
    page.on("dialog", (dialog) => {
      this.#watcher.news.add(masked(dialog.message()));
      const isQuestion = /^(confirm|prompt)$/.test(dialog.type());
      const { accept = true, text = dialog.defaultValue() } = (isQuestion && this.#answers.shift()) || {};
      return accept ? dialog.accept(text) : dialog.dismiss();
    });
  }

  /** The page's uncaught exceptions and unhandled rejections. */
  errors() {
    return this.#watcher.errors;
  }

  /** What the page has said since the last click or key press, with `#` for each number. */
  news() {
    return [...this.#watcher.news];
  }

  /**
   * The lines of text that the page shows now, and what its fields hold.
   * @param {string} [example] Keeps those that differ from it in their numbers at most.
   */
  sees(example) {
    const { lines, values } = this.#watcher.view;
    return [...labelled(lines), ...values].filter((line) => !example || masked(line) === masked(example));
  }

  /**
   * Prepares the answer to one `confirm` or `prompt` of the next step. The others are accepted.
   * @param {{ accept: boolean, text?: string }} answer
   */
  answer(answer) {
    this.#answers.push(answer);
  }

  /** @type {(control: Locator, options?: Options) => Promise<void>} */
  click = (control, options) => this.#use(control, options, (it) => this.#afresh(() => click(it)));

  /** @type {(control: Locator, options?: Options) => Promise<void>} The second click comes while the wallet is open. */
  doubleClick = (control, options) =>
    this.#use(control, options, async (it) => {
      const element = await it.elementHandle();
      const clickTwice = async () => {
        await click(it);
        await this.#watcher.settle(CLICK_GAP, CLICK_GAP);
        if ((await element?.isVisible()) && (await element?.isEnabled())) await element?.dispatchEvent("click");
        await this.#watcher.settle(CLICK_GAP, CLICK_GAP);
      };
      await this.#afresh(() => this.#wallet.awayDuring(clickTwice));
    });

  /** @type {(field: Locator, text: string, options?: Options) => Promise<void>} */
  fill = (field, text, options) => this.#use(field, options, (it) => fill(it, text));

  /** @type {(select: Locator, value: string, options?: Options) => Promise<void>} */
  choose = (select, value, options) => this.#use(select, options, (it) => it.selectOption({ value }));

  /** @type {(box: Locator, isChecked: boolean, options?: Options) => Promise<void>} */
  check = (box, isChecked, options) =>
    this.#use(box, options, async (it) => (await it.isChecked()) === isChecked || it.dispatchEvent("click"));

  /** @type {(control: Locator, key: string, options?: Options) => Promise<void>} */
  pressOn = (control, key, options) => this.#use(control, options, (it) => this.#afresh(() => it.press(key)));

  /** @param {string} key */
  press = (key) => this.#step(() => this.#afresh(() => this.#page.keyboard.press(key)));

  /** @param {string} path From the app's start page. */
  open = (path = "") =>
    this.#step(async () => {
      const url = new URL(path, this.#start);
      // A change of the fragment alone loads nothing, and has no response.
      const response = await this.#page.goto(url.origin === this.#start.origin ? url.href : this.#start.href);
      if (!response) await this.#page.reload();
    });

  reload = () => this.#step(() => this.#page.reload());

  /** Reloads with no cookies and nothing stored, as in another browser. */
  reloadClean = () =>
    this.#step(async () => {
      await this.#page.context().clearCookies();
      await this.#page.evaluate(() => [localStorage, sessionStorage].forEach((storage) => storage.clear()));
      await this.#page.reload();
    });

  /** Connects the site from the wallet's side. */
  connect = () => this.#step(() => this.#wallet.change({ isConnected: true }));

  /** @param {number} account */
  switchAccount = (account) => this.#step(() => this.#wallet.change({ account }));

  /** @type {(id: number, options?: { stay?: boolean }) => Promise<void>} With `stay`, a switch back is refused. */
  switchChain = (chainId, { stay = false } = {}) =>
    this.#step(() => this.#wallet.change({ chainId, refusesSwitches: stay }));

  /** @param {import("./node.mjs").Ending} ending Of the pending transaction, or of the last for a reorganisation. */
  resolve = (ending) => this.#step(() => this.#wallet.inTurn(() => this.#wallet.node.resolve(ending)), POLLING_PERIOD);

  /** @param {number} seconds Runs the page's timers, and mines nothing. */
  wait = (seconds) => this.#step(async () => {}, seconds * 1000);

  /** @param {number} seconds Moves the clock on, fires each due timer once, and mines a block. */
  jump = (seconds) =>
    this.#step(async () => {
      await this.#wallet.inTurn(() => this.#wallet.node.chain.setTime(Math.floor(this.#watcher.now / 1000) + seconds));
      await this.#mine(1);
      await this.#watcher.pass(seconds * 1000, "fastForward");
    });

  /** @param {number} blocks */
  mine = (blocks) => this.#step(() => this.#mine(blocks));

  /** @param {number} blocks Mines them for a page that counts confirmations, and lets it notice. */
  confirm = (blocks) => this.#step(() => this.#mine(blocks), POLLING_PERIOD);

  /** @param {number} blocks */
  #mine(blocks) {
    return this.#wallet.inTurn(() => this.#wallet.node.chain.mine(blocks));
  }

  /** @param {() => Promise<unknown>} act */
  #afresh(act) {
    this.#watcher.forget();
    this.#wallet.node.noteClick();
    return act();
  }

  /**
   * @param {() => Promise<unknown>} act
   * @param {number} [least]
   */
  async #step(act, least) {
    await act();
    await this.#watcher.settle(least);
    this.#answers = [];
    this.#wallet.node.fates = [];
  }

  /**
   * @param {Locator} control Of several that fit, the first that is not hidden or covered is used.
   * @param {Options | undefined} options
   * @param {(control: Locator) => Promise<unknown>} act
   */
  #use(control, { ifPossible = false } = {}, act) {
    return this.#step(async () => {
      for (let seconds = 0; seconds < PATIENCE; seconds++) {
        const uncovered = await control.evaluateAll(firstUncovered);
        const found = control.nth(Math.max(uncovered, 0));
        const mayBeHidden = !ifPossible && (await found.count()) > 0 && (await isStyledAway(found));
        if ((uncovered >= 0 || mayBeHidden) && (await found.isEnabled())) return act(found);
        await this.#watcher.settle();
      }
      if (ifPossible) return this.#afresh(async () => {});
      // Playwright says best what is wrong with it.
      return act(control.first());
    });
  }
}

/** @param {Locator} control A label often stands in for a checkbox, a radio button or a slider. */
const isStyledAway = (control) => control.evaluate((it) => it.matches("[type=checkbox], [type=radio], [type=range]"));

/** @param {Locator} control */
async function click(control) {
  // There is only one tab.
  await control.evaluate((it) => it.removeAttribute("target"));
  await ((await isStyledAway(control)) ? control.dispatchEvent("click") : control.click());
}

/**
 * @param {Locator} field
 * @param {string} text
 */
async function fill(field, text) {
  const kind = await field.evaluate((it) => (it instanceof HTMLInputElement ? it.type : it.role));
  if (kind === "slider") {
    // A slider that is no input moves only by keys.
    const gap = async () => Number(text) - Number(await field.getAttribute("aria-valuenow"));
    for (let before = Infinity, now = await gap(); now && Math.abs(now) < before; now = await gap()) {
      before = Math.abs(now);
      await field.press(now > 0 ? "ArrowUp" : "ArrowDown");
    }
    return;
  }
  // `fill` refuses what a person can type into a number field.
  if (kind === "number" && text) await field.selectText().then(() => field.page().keyboard.insertText(text));
  else await field.fill(text);
  await field.dispatchEvent("change");
}
