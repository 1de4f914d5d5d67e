// Knows when the page has nothing left to do but wait for its timers.
/* exported work */

const work = (() => {
  const MOST_IDLE_TURNS = 1000;
  const channel = new MessageChannel();
  let open = 0;
  let stirred = false;
  let wantsFrame = false;
  let wake = () => {};

  const turn = () =>
    new real.Promise((resolve) => {
      channel.port1.onmessage = resolve;
      real.postMessage.call(channel.port2, null);
    });

  /** @returns {() => void} Ends this piece of work. Later calls do nothing. */
  function begin() {
    let ended = false;
    open++;
    return () => {
      if (ended) return;
      ended = stirred = true;
      if (--open === 0) wake();
    };
  }

  /**
   * Like `begin`, for work that may never end.
   * @param {string} name
   */
  function beginPatiently(name) {
    const end = begin();
    const stopWatching = patience.watch(name, end);
    return () => {
      stopWatching();
      end();
    };
  }

  /**
   * The result is a new promise, so that a rejection which the page ignores still counts as unhandled.
   * @template T
   * @param {Promise<T>} promise
   * @param {string} [name] Given for work that may never end.
   */
  async function track(promise, name) {
    const end = name ? beginPatiently(name) : begin();
    // Pages bring their own `Promise.prototype.finally`, and some of those lose the value.
    try {
      return await promise;
    } finally {
      end();
    }
  }

  /**
   * @param {EventTarget} target
   * @param {string[]} events
   * @param {string} name
   */
  function trackUntil(target, events, name) {
    const end = beginPatiently(name);
    // A socket that has opened closes much later, which is not the end of this work.
    const endOnce = () => {
      for (const event of events) target.removeEventListener(event, endOnce);
      end();
    };
    for (const event of events) target.addEventListener(event, endOnce);
    return target;
  }

  /** Makes the next `drain` wait for a real frame. */
  const wantFrame = () => void (wantsFrame = true);

  /** @param {Realm} realm */
  function install(realm) {
    /** @type {[any, string[]][]} */
    const promising = [
      [realm.Response.prototype, ["json", "text", "arrayBuffer", "blob", "bytes"]],
      [realm.Request.prototype, ["json", "text", "arrayBuffer"]],
      [realm.Blob.prototype, ["text", "arrayBuffer"]],
      [realm.ReadableStreamDefaultReader.prototype, ["read"]],
      [
        realm.SubtleCrypto?.prototype,
        [
          "digest",
          "sign",
          "verify",
          "encrypt",
          "decrypt",
          "importKey",
          "exportKey",
          "generateKey",
          "deriveKey",
          "deriveBits",
        ],
      ],
      [realm.IDBFactory.prototype, ["databases"]],
      [realm.WebAssembly, ["compile", "instantiate", "instantiateStreaming"]],
    ];
    for (const [owner, names] of promising) {
      for (const name of names)
        wrap(owner, name, (original, self, parameters) => track(original.apply(self, parameters), name));
    }
    for (const owner of [realm.MessagePort.prototype, realm]) {
      wrap(owner, "postMessage", (original, self, parameters) => {
        stirred = true;
        return original.apply(self, parameters);
      });
    }
    wrap(realm.IDBFactory.prototype, "open", (original, self, parameters) =>
      trackUntil(original.apply(self, parameters), ["success", "error", "blocked"], "database"),
    );
    wrap(realm.IDBDatabase.prototype, "transaction", (original, self, parameters) =>
      trackUntil(original.apply(self, parameters), ["complete", "abort"], "database"),
    );
    for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
      wrap(realm.FileReader.prototype, name, (original, self, parameters) => {
        original.apply(self, parameters);
        trackUntil(self, ["loadend"], name);
      });
    }
    // Their first report comes with the next real frame, and pages hold back content until then.
    for (const { prototype } of [realm.IntersectionObserver, realm.ResizeObserver]) {
      wrap(prototype, "observe", (original, self, parameters) => {
        wantFrame();
        return original.apply(self, parameters);
      });
    }
    realm.addEventListener("popstate", () => (stirred = true));
  }

  async function renderFrame() {
    let isRendered = false;
    real.requestAnimationFrame(() => (isRendered = true));
    // The browser passes over a page whose wish for a frame it has not heard yet.
    // After a few frames that were not drawn, it gives only one a second until it has drawn.
    for (let tries = 0; !isRendered && !patience.hasGivenUp("frame"); tries++)
      await bridge.ask("frame", { draw: tries > 1 });
  }

  async function drain() {
    for (let turns = 0; turns < MOST_IDLE_TURNS; turns++) {
      if (open > 0) await new real.Promise((resolve) => (wake = () => resolve(null)));
      stirred = false;
      await turn();
      if (stirred || open > 0) continue;
      if (!wantsFrame) return;
      wantsFrame = false;
      track(renderFrame(), "frame");
    }
  }

  return { install, track, trackUntil, beginPatiently, wantFrame, drain };
})();
