// A clock that moves only when told, so that the page's waits cost nothing and every run sees the same times.
/* exported clock */

const clock = (() => {
  /** @typedef {{ due: number, period: number | null, depth: number, run: () => void }} Timer */
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  let now = 0;
  let lastId = 0;
  let depth = 0;
  let reads = 0;
  let frames = 0;

  // A page that spins until the time changes must get out of its loop.
  function read() {
    if (++reads > 50_000) [now, reads] = [now + 1, 49_900];
    return now;
  }

  /**
   * @param {() => void} run
   * @param {unknown} delay
   * @param {boolean} repeats
   */
  function schedule(run, delay, repeats) {
    // As in the HTML standard, deeply nested timers wait 4 ms at least, so a chain of them cannot stop the time.
    const wait = Math.max(Number(delay) | 0, repeats || depth > 5 ? 4 : 0);
    timers.set(++lastId, { due: now + wait, period: repeats ? wait : null, depth: depth + 1, run });
    return lastId;
  }

  /** @param {unknown} id */
  const cancel = (id) => void timers.delete(Number(id));

  /** @param {Realm} realm */
  function installDate(realm) {
    const RealDate = realm.Date;
    RealDate.now = read;
    realm.Date = new Proxy(RealDate, {
      apply: () => new RealDate(read()).toString(),
      construct: (target, parts, subclass) => Reflect.construct(target, parts.length ? parts : [read()], subclass),
    });
    RealDate.prototype.constructor = realm.Date;
  }

  /** @param {Realm} realm */
  function install(realm) {
    const origin = now;
    /** @param {boolean} repeats */
    const timer =
      (repeats) =>
      /** @type {(handler: TimerHandler, delay?: number, ...parameters: unknown[]) => number} */
      (handler, delay, ...parameters) =>
        schedule(() => (typeof handler === "function" ? handler.apply(realm, parameters) : realm.eval(handler)), delay, repeats);
    installDate(realm);
    realm.performance.now = () => read() - origin;
    Object.defineProperty(realm.performance, "timeOrigin", { value: origin });
    Object.assign(realm, {
      setTimeout: timer(false),
      setInterval: timer(true),
      // An endless animation gets few frames, since each costs real time.
      /** @param {FrameRequestCallback} callback */
      requestAnimationFrame: (callback) => schedule(() => (frames++, callback(now - origin)), frames < 20 ? 16 : 200, false),
      /** @param {IdleRequestCallback} callback */
      requestIdleCallback: (callback) => schedule(() => callback({ didTimeout: false, timeRemaining: () => 50 }), depth ? 50 : 1, false),
      clearTimeout: cancel,
      clearInterval: cancel,
      cancelAnimationFrame: cancel,
      cancelIdleCallback: cancel,
    });
    realm.AbortSignal.timeout = (delay) => {
      const controller = new realm.AbortController();
      schedule(() => controller.abort(new realm.DOMException("signal timed out", "TimeoutError")), delay, false);
      return controller.signal;
    };
  }

  return {
    install,
    now: () => now,

    /** @param {number} time */
    advanceTo(time) {
      [now, reads] = [Math.max(now, time), 0];
    },

    beginAction() {
      depth = frames = 0;
    },

    /**
     * The timer that is due first, if one is due by `limit`.
     * @param {number} limit
     */
    next(limit) {
      /** @type {{ id: number, due: number } | null} */
      let first = null;
      for (const [id, { due }] of timers) if (due <= limit && (!first || due < first.due)) first = { id, due };
      return first;
    },

    /** @param {number} id */
    fire(id) {
      const timer = timers.get(id);
      if (!timer) return;
      // After a jump an interval fires once, and not once for each period that it missed.
      if (timer.period === null) timers.delete(id);
      else timer.due = now + timer.period;
      depth = timer.depth;
      try {
        timer.run();
      } catch (error) {
        reportError(error);
      }
    },
  };
})();
