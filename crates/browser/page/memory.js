// What the browser keeps for the page across a reload, cookies aside.
/* exported memory */

const memory = (() => {
  /** @returns {Stored} */
  const save = () => ({ local: Object.entries(localStorage), session: Object.entries(sessionStorage) });

  /**
   * @param {Storage} store
   * @param {[string, string][]} entries
   */
  function refill(store, entries) {
    store.clear();
    for (const [key, value] of entries) store.setItem(key, value);
  }

  /** @param {Stored} stored */
  function restore({ local, session }) {
    refill(localStorage, local);
    refill(sessionStorage, session);
  }

  // A checkpoint holds none of this, so no load that Sungari asks for may depend on it.
  function forgetTab() {
    window.name = "";
    if (history.state !== null) history.replaceState(null, "");
  }

  return { save, restore, forgetTab };
})();
