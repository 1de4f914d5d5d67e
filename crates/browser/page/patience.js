// How long, in real time, to wait for work that may never end. What it teaches is kept in patience.rs.
/* exported patience */

const patience = (() => {
  const LONGEST = 2000;
  /** What ends this soon after its grace was slow for a while, and is not endless. */
  const QUICK = 500;
  let grace = 0;
  /** @type {Map<string, boolean>} Work that earlier documents gave up, and whether it counts as endless. */
  let suspects = new Map();
  /** @type {Set<string>} */
  const givenUp = new Set();
  /** @type {Set<string>} */
  const punctual = new Set();
  /** @type {Map<string, { total: number, until: number }>} Work that starts again as it ends must run out of time too. */
  const waited = new Map();

  /**
   * Tells Sungari once for each document.
   * @param {"outlasted" | "punctual"} kind
   * @param {string} work
   * @param {Set<string>} told
   */
  function tellOnce(kind, work, told) {
    if (!told.has(work)) bridge.tell({ kind, work });
    told.add(work);
  }

  /**
   * @param {string} name
   * @param {() => void} giveUp
   * @returns {() => void} To be called if the work ends.
   */
  function watch(name, giveUp) {
    const work = naming.mask(name).slice(0, 200);
    const started = real.now();
    const time = waited.get(work) ?? { total: 0, until: 0 };
    waited.set(work, time);
    const left = (givenUp.has(work) || suspects.get(work) ? grace : LONGEST) - time.total;
    const isFirst = time.total === 0;
    let isLate = false;
    const timer = real.setTimeout(() => {
      isLate = true;
      tellOnce("outlasted", work, givenUp);
      giveUp();
    }, left);
    return () => {
      real.clearTimeout(timer);
      time.total += real.now() - Math.max(started, time.until);
      time.until = real.now();
      if (isLate) bridge.tell({ kind: "late", work: isFirst && time.total < QUICK ? work : "" });
      else if (suspects.has(work) && !givenUp.has(work)) tellOnce("punctual", work, punctual);
      isLate = false;
    };
  }

  return {
    watch,

    /** @param {string} name */
    hasGivenUp: (name) => givenUp.has(name),

    /** @param {[string, boolean][]} known */
    recall: (known) => void (suspects = new Map(known)),

    /** @param {number} milliseconds For work that is known not to end. */
    beginAction(milliseconds = grace) {
      grace = milliseconds;
      waited.clear();
    },
  };
})();
