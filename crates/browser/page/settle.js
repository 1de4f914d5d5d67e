// Runs the page until a virtual second brings nothing new.
/* exported settling */

const settling = (() => {
  const QUIET = 1000;
  const LONGEST = 8000;
  // Looking is the dear part of a step, and no person reads faster than this.
  const GLANCE = 100;
  // Each check is a round trip. A load that a later timer starts is still waited for, at the end.
  const MOST_CHECKS = 16;
  let started = 0;
  let least = 0;

  const quietTime = () => Math.max(started + least, Math.min(transcript.lastNews() + QUIET, started + LONGEST));

  /** @param {number} wait Virtual milliseconds to run in any case. */
  function begin(wait) {
    clock.beginAction();
    transcript.begin();
    started = clock.now();
    least = Math.max(wait, QUIET);
  }

  async function glance() {
    if (!sight.isStale()) return;
    for (let round = 0; round < 5 && animations.hurry(); round++) await work.drain();
    transcript.update(sight.look().lines);
  }

  // The page cannot see its own `import()`s, so it asks. What has arrived may ask for more.
  async function awaitArrivals() {
    for (let hasArrived = true; hasArrived;) {
      network.pingSockets();
      hasArrived = await bridge.ask("arrivals");
      await work.drain();
    }
  }

  /** @param {number} time */
  async function passRealTime(time) {
    await new real.Promise((resolve) => real.setTimeout(resolve, time - clock.now()));
  }

  /**
   * The clock is left at the last timer, so that settling can go on from there if a load turns out to be under way.
   * @param {boolean} realClock Whether to let real time pass as well, for pages that wait on something outside.
   * @param {() => number} end
   * @returns {Promise<number>} The time up to which the page has nothing to do.
   */
  async function run(realClock, end = quietTime) {
    let nextGlance = -Infinity;
    let checks = 0;
    let mayAwaitArrivals = true;
    // Focus and checked states change the page's look without a mutation.
    sight.forget();
    for (;;) {
      await work.drain();
      await departure.outcome();
      let timer = clock.next(end());
      if (!timer || timer.due > clock.now()) {
        if (mayAwaitArrivals && (timer || network.hasSockets()) && checks++ < MOST_CHECKS) {
          mayAwaitArrivals = false;
          await awaitArrivals();
          continue;
        }
        if (!timer || clock.now() >= nextGlance) {
          // The browser tells of an unhandled rejection in a task of its own, which may come after the last turn.
          if (!timer) await work.drain();
          await glance();
          await departure.outcome();
          nextGlance = clock.now() + GLANCE;
          timer = clock.next(end());
        }
      }
      if (!timer && (!realClock || clock.now() >= end())) return Math.max(end(), clock.now());
      const due = timer?.due ?? end();
      if (realClock) await passRealTime(due);
      clock.advanceTo(due);
      if (timer) clock.fire(timer.id);
      mayAwaitArrivals ||= !timer?.isTick;
    }
  }

  /** @param {number} milliseconds */
  async function pass(milliseconds) {
    const end = clock.now() + milliseconds;
    clock.advanceTo(await run(false, () => end));
  }

  return { begin, run, pass, awaitArrivals };
})();
