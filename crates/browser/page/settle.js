// Runs the page until a virtual second brings nothing new, and keeps the transcript of that time.
/* exported settling */

const settling = (() => {
  const QUIET = 1000;
  const LONGEST = 8000;
  // Looking is the dear part of a step, and no person reads faster than this.
  const GLANCE = 100;
  const MOST_ENTRIES = 2000;
  /** @type {{ after: number, line: string, came: boolean }[]} */
  let transcript = [];
  /** @type {Set<string>} */
  let shown = new Set();
  /** @type {Set<string>} Lines of this action with their numbers masked: a clock or a spinner is news only once. */
  let familiar = new Set();
  let started = 0;
  let lastNews = -Infinity;
  let lastGlance = -Infinity;

  function begin() {
    clock.beginAction();
    [transcript, familiar, started, lastNews, lastGlance] = [[], new Set(), clock.now(), -Infinity, -Infinity];
  }

  /**
   * @param {string} line
   * @param {boolean} came
   */
  function note(line, came) {
    if (transcript.length < MOST_ENTRIES) transcript.push({ after: clock.now() - started, line, came });
    const masked = naming.mask(line);
    if (came && !familiar.has(masked)) lastNews = clock.now();
    familiar.add(masked);
  }

  async function glance() {
    if (!sight.isStale()) return;
    for (let round = 0; round < 5 && sight.finishAnimations(); round++) await work.drain();
    const lines = new Set(sight.look().lines);
    for (const line of shown) if (!lines.has(line)) note(line, false);
    for (const line of lines) if (!shown.has(line)) note(line, true);
    [shown, lastGlance] = [lines, clock.now()];
  }

  async function awaitArrivals() {
    network.pingSockets();
    await bridge.ask(null, null);
    await work.drain();
  }

  /**
   * @param {number} least Virtual milliseconds to run in any case.
   * @param {boolean} realClock Whether to let real time pass as well, for pages that wait on something outside.
   * @param {() => boolean} isLeaving
   */
  async function run(least, realClock, isLeaving) {
    const from = clock.now();
    const end = () => Math.max(from + Math.max(least, QUIET), Math.min(lastNews + QUIET, from + LONGEST));
    /** @param {number} time */
    const advanceTo = async (time) => {
      if (realClock) await new real.Promise((resolve) => real.setTimeout(resolve, time - clock.now()));
      clock.advanceTo(time);
    };
    await work.drain();
    await awaitArrivals();
    // Focus and checked states change the page's look without a mutation.
    sight.forget();
    while (!isLeaving()) {
      const due = clock.next(end())?.due ?? Infinity;
      if (due > clock.now() && (due === Infinity || clock.now() >= lastGlance + GLANCE)) await glance();
      const timer = clock.next(end());
      if (timer) {
        await advanceTo(timer.due);
        clock.fire(timer.id);
      } else if (clock.now() < end()) {
        await advanceTo(end());
        if (!realClock) continue;
      } else {
        return;
      }
      await work.drain();
    }
  }

  return { begin, run, note, transcript: () => transcript, lines: () => sight.look().lines, hadNews: () => lastNews >= started };
})();
