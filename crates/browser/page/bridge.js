// The page's line to Sungari. All files of this folder are joined into one function scope, and run before the DApp.
/* exported bridge */

/**
 * @typedef {Window & typeof globalThis} Realm The global object of the page, or of a frame of its origin.
 * @typedef {{ accounts: string[], chainId: string, networkVersion: string }} WalletState
 * @typedef {{ state: WalletState, events: { name: string, data: unknown }[] }} WalletNews
 */

/**
 * @typedef {object} Boot
 * @property {number} now
 * @property {number} seed
 * @property {boolean} realClock
 * @property {boolean} isFresh Whether Sungari asked for this document, and not the page before it.
 * @property {number} grace
 * @property {[string, boolean][]} suspects
 * @property {string} markupTag
 * @property {WalletNews} wallet
 * @property {string | null} storage See memory.js.
 */

const bridge = (() => {
  /** @type {Map<number, (response: any) => void>} */
  const waiting = new Map();
  /** @type {{ id: number, need: string, request: unknown }[]} */
  let queue = [];
  let lastId = 0;
  /** @type {(message: string) => void} */
  const binding = Reflect.get(window, "__sungariBinding");

  /** @param {object} message */
  function tell(message) {
    // JSON escapes half a surrogate pair, which no Rust string can hold.
    binding(toJson(message).replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? "\ufffd"));
  }

  function flush() {
    tell({ kind: "requests", now: clock.now(), requests: queue });
    queue = [];
  }

  return {
    tell,

    /**
     * Says that these scripts cannot go on. It calls no method that the page may have replaced.
     * @param {any} error
     */
    giveUp: (error) => binding(`{"kind":"broken","cause":${real.stringify(real.wellFormed(`${error?.message}`))}}`),

    /**
     * A prompt is the one channel that blocks the page until Sungari answers, whatever the page's CSP says.
     * @returns {Boot}
     */
    boot: () => real.parse(real.prompt("__sungariBoot") ?? "null"),

    /**
     * Requests of one turn travel together.
     * @param {"wallet" | "network" | "arrivals" | "frame" | "gesture"} need See `Need` in protocol.rs.
     * @param {unknown} request
     * @returns {Promise<any>}
     */
    ask(need, request = null) {
      // This throws to the caller, as a wallet does, if the request cannot be JSON.
      const plain = real.parse(toJson(request));
      if (queue.push({ id: ++lastId, need, request: plain }) === 1) real.queueMicrotask(flush);
      const answer = new real.Promise((resolve) => waiting.set(lastId, resolve));
      return need === "frame" ? answer : work.track(answer);
    },

    /** @param {[number, unknown][]} answers */
    deliver(answers) {
      for (const [id, response] of answers) {
        waiting.get(id)?.(response);
        waiting.delete(id);
      }
    },
  };
})();
