// A clock that moves only when told, so that the page's waits cost nothing and every run sees the same times.
/* exported clock */

const clock = (() => {
  const LONGEST_POLL = 4100;
  /** @typedef {{ id: number, due: number, period: number | null, isTick: boolean, run: () => void }} Timer */
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  let now = 0;
  let lastId = 0;
  let lastOldId = 0;
  let hasty = 0;
  let reads = 0;
  let frames = 0;
  let lastFrame = 0;

  // A page that spins until the time changes must get out of its loop.
  function read() {
    if (++reads > 50_000) {
      now++;
      reads -= 100;
    }
    return now;
  }

  // Each timer costs real time, and a chain of them with no delay would stop the clock. So an action that keeps asking
  // for short ones gets longer ones.
  const shortestDelay = () => (hasty < 200 ? 0 : hasty < 300 ? 4 : 50);

  /**
   * @param {() => void} run
   * @param {unknown} delay
   * @param {"once" | "interval" | "frame"} kind
   */
  function schedule(run, delay, kind = "once") {
    const wait = Math.max(Number(delay) | 0, kind === "interval" ? 4 : shortestDelay());
    if (wait <= 4) hasty++;
    const period = kind === "interval" ? wait : null;
    timers.set(++lastId, { id: lastId, due: now + wait, period, isTick: kind !== "once", run });
    return lastId;
  }

  /** @param {() => void} run */
  function scheduleFrame(run) {
    const frame = () => {
      if (lastFrame !== now) frames++;
      lastFrame = now;
      run();
    };
    // An endless animation gets few frames, since each costs real time.
    return schedule(frame, frames < 20 ? 16 : 200, "frame");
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
    const formats = realm.Intl.DateTimeFormat.prototype;
    wrap(formats, "formatToParts", (original, self, [date = read()]) => original.call(self, date));
    const boundFormat = Object.getOwnPropertyDescriptor(formats, "format")?.get;
    Object.defineProperty(formats, "format", {
      get() {
        const format = boundFormat?.call(this);
        return (date = read()) => format(date);
      },
    });
  }

  /**
   * The browser would hold the date on which a cookie expires against the real clock.
   * @param {Realm} realm
   */
  function installCookies({ Document: { prototype }, Date: { parse } }) {
    const { get, set } = Object.getOwnPropertyDescriptor(prototype, "cookie") ?? {};
    Object.defineProperty(prototype, "cookie", {
      get,
      set(cookie) {
        const end = /;\s*max-age=/i.test(cookie) ? NaN : parse(/;\s*expires=([^;]*)/i.exec(cookie)?.[1] ?? "");
        set?.call(this, Number.isNaN(end) ? cookie : `${cookie}; max-age=${Math.ceil((end - now) / 1000)}`);
      },
    });
  }

  /** @param {Realm} realm */
  function install(realm) {
    const origin = now;
    /** @type {(handler: TimerHandler, parameters: unknown[]) => () => void} */
    const task = (handler, parameters) => () =>
      typeof handler === "function" ? handler.apply(realm, parameters) : realm.eval(handler);
    installDate(realm);
    installCookies(realm);
    // Vue 2 and early Vue 3 drop an event that seems older than its listener.
    /** @type {WeakMap<Event, number>} */
    const stamps = new WeakMap();
    Object.defineProperty(realm.Event.prototype, "timeStamp", {
      get() {
        if (!stamps.has(this)) stamps.set(this, now - origin);
        return stamps.get(this);
      },
    });
    realm.performance.now = () => read() - origin;
    Object.defineProperty(realm.performance, "timeOrigin", { value: origin });
    Object.assign(realm, {
      /** @type {(handler: TimerHandler, delay?: number, ...parameters: unknown[]) => number} */
      setTimeout: (handler, delay, ...parameters) => schedule(task(handler, parameters), delay),
      /** @type {(handler: TimerHandler, delay?: number, ...parameters: unknown[]) => number} */
      setInterval: (handler, delay, ...parameters) => schedule(task(handler, parameters), delay, "interval"),
      /** @param {FrameRequestCallback} callback */
      requestAnimationFrame: (callback) => scheduleFrame(() => callback(now - origin)),
      /** @param {IdleRequestCallback} callback */
      requestIdleCallback: (callback) => scheduleFrame(() => callback({ didTimeout: false, timeRemaining: () => 50 })),
      clearTimeout: cancel,
      clearInterval: cancel,
      cancelAnimationFrame: cancel,
      cancelIdleCallback: cancel,
    });
    realm.AbortSignal.timeout = (delay) => {
      const controller = new realm.AbortController();
      schedule(() => controller.abort(new realm.DOMException("signal timed out", "TimeoutError")), delay);
      return controller.signal;
    };
    wrap(Reflect.get(realm, "scheduler"), "postTask", async (original, self, [callback, options]) => {
      if (options?.delay) await new real.Promise((resolve) => schedule(() => resolve(null), options.delay));
      const turn = original.call(self, () => {}, { ...options, delay: 0 });
      await work.track(turn, "task");
      return callback();
    });
  }

  return {
    install,
    schedule,
    now: () => now,

    /** @param {number} time */
    advanceTo(time) {
      now = Math.max(now, time);
      reads = 0;
    },

    /** Whether this action has set a timer that is due soon, as a library that polls does. */
    isWaiting: () => [...timers.values()].some(({ id, due }) => id > lastOldId && due <= now + LONGEST_POLL),

    beginAction() {
      lastOldId = lastId;
      hasty = frames = 0;
    },

    /**
     * The timer that is due first, if one is due by `limit`.
     * @param {number} limit
     */
    next(limit) {
      /** @type {Timer | null} */
      let first = null;
      for (const timer of timers.values()) if (timer.due <= limit && (!first || timer.due < first.due)) first = timer;
      return first;
    },

    /** @param {number} id */
    fire(id) {
      const timer = timers.get(id);
      if (!timer) return;
      // After a jump an interval fires once, and not once for each period that it missed.
      if (timer.period === null) timers.delete(id);
      else timer.due = now + timer.period;
      try {
        timer.run();
      } catch (error) {
        reportError(error);
      }
    },
  };
})();
