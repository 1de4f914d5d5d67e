// Keeps the page within the app, and holds its clock while the browser fetches its next document.
/* exported departure */

const departure = (() => {
  /** @type {PromiseWithResolvers<void> | null} */
  let pending = null;

  /** The document stays after all: a router took the navigation over, or it led to a download. */
  function cancel() {
    pending?.resolve();
    pending = null;
  }

  /** @param {() => void} onLeaving */
  function watch(onLeaving) {
    const navigation = Reflect.get(window, "navigation");
    navigation.addEventListener("currententrychange", cancel);
    navigation.addEventListener("navigate", (/** @type {any} */ event) => {
      if (event.destination.sameDocument) return;
      const isOwn = new URL(event.destination.url).origin === location.origin;
      if (!isOwn || event.downloadRequest !== null) return event.preventDefault();
      pending ??= real.withResolvers();
      event.signal.addEventListener("abort", cancel);
      onLeaving();
    });
  }

  /** Never ends if the document is replaced. The next one reports instead. */
  async function outcome() {
    while (pending) await pending.promise;
  }

  return { watch, cancel, outcome };
})();
