// Installs the parts in each document of the app, and takes Sungari's commands.

/**
 * @typedef {object} Command
 * @property {Action} [action]
 * @property {boolean} [isTrusted]
 * @property {number} now
 * @property {number} [grace] Real milliseconds to wait for work that is known not to end.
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
  const dialogs = [];
  let effect = "done";
  let copied = "";
  /** @type {Set<string>} */
  const parameters = new Set();

  /**
   * @param {string} kind
   * @param {unknown} message
   */
  function openDialog(kind, message) {
    if (dialogs.length < 100) dialogs.push({ kind, message: String(message ?? "").slice(0, 10_000) });
    return (kind !== "alert" && answers.shift()) || { accept: true, text: null };
  }

  /** @param {Realm} realm */
  function adopt(realm) {
    for (const part of [clock, chance, work, network, wallet, sight, animations]) part.install(realm);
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
    realm.print = realm.close = () => {};
    // Copying must not fail for want of a permission, nor touch the user's own clipboard.
    wrap(realm.Clipboard?.prototype, "writeText", async (_original, _self, [text]) => void (copied = String(text)));
    wrap(realm.Document.prototype, "execCommand", (original, self, parameters) => {
      if (parameters[0] !== "copy") return original.apply(self, parameters);
      copied = String(self.getSelection()) || String(self.activeElement?.value ?? "");
      return true;
    });
    wrap(realm.Clipboard?.prototype, "readText", async () => copied);
    // The browser would describe each logged object to Sungari, which is slow.
    for (const level of ["log", "info", "debug", "warn", "error", "table", "trace", "dir"])
      Reflect.set(realm.console, level, () => {});
    // The browser's own validation speaks in a bubble that is not part of the page.
    realm.addEventListener(
      "invalid",
      (event) => transcript.note(Object(event.target).validationMessage ?? "", true),
      true,
    );
  }

  /**
   * A failure here is no error of the page's, and without a word Sungari would wait out its cap.
   * @param {() => Promise<void>} task
   */
  async function guard(task) {
    try {
      checkBuiltIns();
      await task();
    } catch (error) {
      bridge.giveUp(error);
    }
  }

  /** @param {Command} command */
  async function run(command) {
    answers = command.answers ?? [];
    clock.advanceTo(command.now + (command.jump ?? 0));
    patience.beginAction(command.grace);
    settling.begin(command.wait ?? 0);
    if (command.wallet) wallet.hear(command.wallet);
    effect = command.action ? await input.perform(command.action, command.isTrusted ?? false) : "done";
    await settle();
  }

  const takeEvents = () => ({ dialogs: dialogs.splice(0), transcript: transcript.take() });

  async function settle() {
    const now = await settling.run(boot.realClock);
    checkBuiltIns();
    const page = {
      url: location.href,
      text: sight.look().lines,
      controls: controls.describe(),
      parameters: [...parameters],
      copied: copied.slice(0, 2000),
      has_markup: sight.has(boot.markupTag),
    };
    const hadNews = transcript.lastNews() > -Infinity;
    bridge.tell({ kind: "settled", now, effect, page, hadNews, isWaiting: clock.isWaiting(), ...takeEvents() });
  }

  /**
   * The clock stands still meanwhile, so what has not ended when the page is idle never will.
   * @param {() => Promise<unknown>} expression
   */
  async function evaluate(expression) {
    /** @type {{ Ok: boolean } | { Err: string }} */
    let verdict = { Err: "it waits for a timer or an event, and no time passes while it is evaluated" };
    expression().then(
      (value) => (verdict = { Ok: Boolean(value) }),
      (error) => (verdict = { Err: real.wellFormed(String(error instanceof Error ? error : (error?.message ?? error))) }),
    );
    await work.drain();
    return verdict;
  }

  /**
   * A picture or a frame that never ends keeps `load` from coming, though a person could use the page.
   * @param {() => void} then
   */
  function whenLoaded(then) {
    let stopWatching = () => {};
    let hasBegun = false;
    const begin = () => {
      if (!hasBegun) then();
      hasBegun = true;
    };
    async function doubtLoad() {
      if (!hasBegun) await bridge.ask("arrivals");
      if (!hasBegun) stopWatching = patience.watch("load", begin);
    }
    addEventListener("DOMContentLoaded", () => real.setTimeout(doubtLoad, 20), { once: true });
    addEventListener("load", () => {
      stopWatching();
      begin();
    });
  }

  clock.advanceTo(boot.now);
  patience.recall(boot.suspects);
  patience.beginAction(boot.grace);
  chance.seed(boot.seed);
  wallet.hear(boot.wallet);
  if (boot.isFresh) memory.forgetTab();
  if (boot.storage) memory.restore(boot.storage);
  departure.watch(() => bridge.tell({ kind: "leaving", now: clock.now(), ...takeEvents() }));
  whenLoaded(() =>
    guard(async () => {
      wallet.greet();
      await run({ now: clock.now() });
    }),
  );
  adopt(window);

  return {
    adopt,
    /** @param {Command} command */
    run: (command) => guard(() => run(command)),
    evaluate,
    bringWeb3: wallet.bringWeb3,
    storage: memory.save,
    show: devices.show,
    stay: departure.cancel,
    resume: () =>
      guard(async () => {
        await settling.awaitArrivals();
        await settle();
      }),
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
