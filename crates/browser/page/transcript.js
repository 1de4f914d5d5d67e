// The text that came and went during an action.
/* exported transcript */

const transcript = (() => {
  const MOST_ENTRIES = 2000;
  /** @type {{ after: number, line: string, came: boolean }[]} */
  let entries = [];
  /** @type {Set<string>} */
  let shown = new Set();
  /** @type {Set<string>} Lines of this action with their numbers masked: a clock or a spinner is news only once. */
  let familiar = new Set();
  let started = 0;
  let lastNews = -Infinity;

  function begin() {
    entries = [];
    familiar = new Set();
    started = clock.now();
    lastNews = -Infinity;
  }

  /**
   * @param {string} line
   * @param {boolean} came
   */
  function note(line, came) {
    if (entries.length < MOST_ENTRIES) entries.push({ after: clock.now() - started, line, came });
    const masked = naming.mask(line);
    if (came && !familiar.has(masked)) lastNews = clock.now();
    familiar.add(masked);
  }

  /** @param {string[]} visible */
  function update(visible) {
    const lines = new Set(visible);
    for (const line of shown) if (!lines.has(line)) note(line, false);
    for (const line of lines) if (!shown.has(line)) note(line, true);
    shown = lines;
  }

  return { begin, note, update, take: () => entries.splice(0), lastNews: () => lastNews };
})();
