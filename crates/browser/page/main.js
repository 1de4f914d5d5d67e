// Installs the parts in each document of the app, and takes Sungari's commands.

/**
 * @typedef {object} Command
 * @property {Action} [action]
 * @property {number} [jump] Milliseconds to skip first.
 * @property {number} [wait] Milliseconds to run the timers for.
 * @property {{ accept: boolean, text: string | null }[]} [answers]
 * @property {WalletNews} [wallet]
 */

/** @param {Boot} boot */
function start(boot) {
  /** @type {NonNullable<Command["answers"]>} */
  let answers = [];
  /** @type {{ kind: string, message: string }[]} */
  let dialogs = [];
  let leaving = false;
  /** @type {Set<string>} */
  const parameters = new Set();

  /**
   * @param {string} kind
   * @param {unknown} message
   */
  function openDialog(kind, message) {
    if (dialogs.length < 100) dialogs.push({ kind, message: String(message ?? "").toWellFormed() });
    return (kind !== "alert" && answers.shift()) || { accept: true, text: null };
  }

  /** @param {Realm} realm */
  function adopt(realm) {
    for (const part of [clock, chance, work, network, wallet, sight]) part.install(realm);
    realm.alert = (message) => void openDialog("alert", message);
    realm.confirm = (message) => openDialog("confirm", message).accept;
    realm.prompt = (message, preset) => {
      const { accept, text } = openDialog("prompt", message);
      return accept ? (text ?? String(preset ?? "")) : null;
    };
    wrap(realm.URLSearchParams.prototype, "get", (original, self, [name]) => {
      if (parameters.size < 20) parameters.add(String(name));
      return original.call(self, name);
    });
    realm.open = () => null;
    realm.print = () => {};
    // The browser would describe each logged object to Sungari, which is slow.
    for (const level of ["log", "info", "debug", "warn", "error", "table", "trace", "dir"]) Reflect.set(realm.console, level, () => {});
    // The browser's own validation speaks in a bubble that is not part of the page.
    realm.addEventListener("invalid", (event) => settling.note(Object(event.target).validationMessage ?? "", true), true);
  }

  /** @param {Command} command */
  async function run(command) {
    [answers, dialogs] = [command.answers ?? [], []];
    if (command.jump) clock.advanceTo(clock.now() + command.jump);
    settling.begin();
    if (command.wallet) wallet.hear(command.wallet);
    const effect = command.action ? await input.perform(command.action) : "done";
    await settling.run(command.wait ?? 0, boot.realClock, () => leaving);
    // The next document reports instead.
    if (leaving) return;
    const page = { url: location.href, text: settling.lines(), controls: controls.describe(), parameters: [...parameters] };
    bridge.tell({ kind: "settled", now: clock.now(), effect, page, dialogs, transcript: settling.transcript(), hadNews: settling.hadNews() });
  }

  /** @param {any} event */
  function onNavigate(event) {
    if (event.destination.sameDocument) return;
    if (event.downloadRequest !== null || new URL(event.destination.url).origin !== location.origin) return event.preventDefault();
    leaving = true;
    // A router may still take the navigation over.
    event.signal.addEventListener("abort", () => (leaving = false));
    bridge.tell({ kind: "leaving", now: clock.now(), dialogs, transcript: settling.transcript() });
  }

  clock.advanceTo(boot.now);
  chance.seed(boot.seed);
  wallet.hear(boot.wallet);
  /** @type {[Storage, keyof Stored][]} */
  const stores = [[localStorage, "local"], [sessionStorage, "session"]];
  for (const [store, name] of boot.storage ? stores : []) {
    store.clear();
    for (const [key, value] of boot.storage?.[name] ?? []) store.setItem(key, value);
  }
  const navigation = Reflect.get(window, "navigation");
  navigation.addEventListener("navigate", onNavigate);
  navigation.addEventListener("currententrychange", () => (leaving = false));
  addEventListener("load", () => run({}));
  adopt(window);

  return {
    adopt,
    run,
    bringWeb3: wallet.bringWeb3,
    storage: () => Object.fromEntries(stores.map(([store, name]) => [name, Object.entries(store)])),
    /**
     * @param {[number, unknown][]} responses
     * @param {WalletNews} [news]
     */
    deliver(responses, news) {
      if (news) wallet.hear(news);
      bridge.deliver(responses);
    },
  };
}

if (window === top) {
  if (location.protocol.startsWith("http")) Object.defineProperty(window, "__sungari", { value: start(bridge.boot()) });
} else {
  try {
    Reflect.get(top ?? window, "__sungari").adopt(window);
  } catch {
    // A frame of another origin is not part of the app.
  }
}
