// What the browser keeps for the page across a reload, cookies aside.
/* exported memory */

const memory = (() => {
  const { key, getItem } = Storage.prototype;

  /**
   * `Object.entries` would leave out an item that is named like a method, such as "key".
   * @param {Storage} store
   */
  function itemsOf(store) {
    const items = [];
    for (let name; (name = key.call(store, items.length)) !== null; ) items.push([name, getItem.call(store, name)]);
    return items;
  }

  /** As JSON text, in which half a surrogate pair survives the way through Sungari. Compressed items have those. */
  const save = () => toJson([itemsOf(window.localStorage), itemsOf(window.sessionStorage)]);

  /** @param {string} saved */
  function restore(saved) {
    [localStorage, sessionStorage].forEach((store, index) => {
      store.clear();
      for (const [name, value] of real.parse(saved)[index]) store.setItem(name, value);
    });
  }

  // A checkpoint holds none of this, so no load that Sungari asks for may depend on it.
  function forgetTab() {
    window.name = "";
    if (history.state !== null) history.replaceState(null, "");
  }

  return { save, restore, forgetTab };
})();
