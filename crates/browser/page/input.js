// Does a person's actions with synthetic events, in the order in which a browser would send the real ones.
/* exported input */

/**
 * @typedef {object} Action
 * @property {string} do
 * @property {Target | null} [target]
 * @property {string} text
 * @property {string} option
 * @property {boolean} checked
 * @property {string} key
 */

const input = (() => {
  const MOST_SLIDER_STEPS = 2000;
  /** Virtual milliseconds between the clicks of a double click. */
  const CLICK_GAP = 100;
  const BUBBLING = { bubbles: true, cancelable: true, composed: true };

  /**
   * Real events are tasks of their own, so libraries get to render between them.
   * @param {Element} element
   * @param {Event} event
   */
  async function send(element, event) {
    const allowed = element.dispatchEvent(event);
    await null;
    return allowed;
  }

  /** @param {HTMLElement} element */
  async function click(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const mouse = {
      ...BUBBLING,
      view: element.ownerDocument.defaultView,
      clientX: x + width / 2,
      clientY: y + height / 2,
      detail: 1,
    };
    const pointer = { ...mouse, pointerId: 1, pointerType: "mouse", isPrimary: true };
    await send(element, new MouseEvent("mouseover", mouse));
    const plain = await send(element, new PointerEvent("pointerdown", { ...pointer, buttons: 1, pressure: 0.5 }));
    if (plain && (await send(element, new MouseEvent("mousedown", { ...mouse, buttons: 1 }))))
      element.focus?.({ preventScroll: true });
    await send(element, new PointerEvent("pointerup", pointer));
    if (plain) await send(element, new MouseEvent("mouseup", mouse));
    await send(element, new PointerEvent("click", pointer));
  }

  /**
   * @param {Element} element
   * @param {string} key
   * @param {() => unknown} [effect] What the key does, unless the page prevents it.
   */
  async function press(element, key, effect) {
    const keyCode = { Enter: 13, Escape: 27, Tab: 9 }[key] ?? 0;
    const options = { ...BUBBLING, key, code: key, keyCode, which: keyCode };
    if (await send(element, new KeyboardEvent("keydown", options))) await effect?.();
    await send(element, new KeyboardEvent("keyup", options));
  }

  /**
   * @param {any} element
   * @param {string} key
   */
  function defaultOfKey(element, key) {
    if (key === "Escape")
      return () => /** @type {HTMLDialogElement | null} */ (element.closest("dialog[open]"))?.close();
    if (key !== "Enter") return undefined;
    return async () => {
      if (!(await send(element, new KeyboardEvent("keypress", { ...BUBBLING, key, keyCode: 13, charCode: 13 }))))
        return;
      if (element.localName === "input") bare(element.form)?.requestSubmit();
      else if (element.localName !== "textarea") element.click();
    };
  }

  /**
   * @param {any} element
   * @param {string} text
   */
  async function setValue(element, text) {
    element.focus({ preventScroll: true });
    if (!("value" in element)) element.textContent = text;
    // React watches the element's own `value` property, and ignores events for changes that it saw being made.
    else
      Reflect.set(
        Object.getPrototypeOf(element),
        "value",
        element.maxLength > 0 ? text.slice(0, element.maxLength) : text,
        element,
      );
    await send(
      element,
      new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText", data: text }),
    );
    await send(element, new KeyboardEvent("keyup", { ...BUBBLING, key: text.slice(-1) || "Backspace" }));
    await send(element, new Event("change", { bubbles: true }));
  }

  /**
   * A slider that is no input moves only by keys.
   * @param {HTMLElement} element
   * @param {number} goal
   */
  async function slide(element, goal) {
    const gap = () => goal - Number(element.ariaValueNow);
    element.focus({ preventScroll: true });
    for (const [up, down] of [
      ["PageUp", "PageDown"],
      ["ArrowUp", "ArrowDown"],
    ]) {
      for (
        let steps = 0, before = Infinity;
        steps < MOST_SLIDER_STEPS && gap() !== 0 && Math.abs(gap()) < before;
        steps++
      ) {
        before = Math.abs(gap());
        await press(element, gap() > 0 ? up : down);
        await work.drain();
      }
    }
  }

  function focused() {
    let element = bare(document).activeElement ?? bare(document).body;
    while (sight.shadowOf(element)?.activeElement)
      element = /** @type {Element} */ (sight.shadowOf(element)?.activeElement);
    return element;
  }

  /**
   * @param {Action} action
   * @param {boolean} isTrusted Whether to use real events where they can do it.
   * @returns {Promise<"done" | "missing" | "disabled">}
   */
  async function perform(action, isTrusted) {
    const { key, text } = action;
    const trusted = isTrusted ? devices : null;
    if (!action.target) {
      if (!(await trusted?.press(null, key))) await press(focused(), key, defaultOfKey(focused(), key));
      return "done";
    }
    const found = controls.find(action.target);
    if (!found) return "missing";
    const { element, face, control } = found;
    if (!control.enabled) return "disabled";

    async function clickFace() {
      // There is only one tab.
      if (face.getAttribute("target") === "_blank") face.removeAttribute("target");
      if (!(await trusted?.click(face))) await click(face);
    }

    async function clickTwice() {
      await clickFace();
      await settling.pass(CLICK_GAP);
      if (controls.isUsable(face)) await clickFace();
      await settling.pass(CLICK_GAP);
    }

    if (action.do === "click") await clickFace();
    if (action.do === "double-click") await wallet.holdDuring(clickTwice);
    if (action.do === "check" && controls.valueOf(element, control.kind) !== String(action.checked)) await clickFace();
    if (action.do === "choose") await setValue(element, action.option);
    if (action.do === "fill" && !(await trusted?.type(element, text)))
      await (element.role === "slider" && !("value" in element)
        ? slide(element, Number(text))
        : setValue(element, text));
    if (action.do === "press" && !(await trusted?.press(element, key)))
      await press(element, key, defaultOfKey(element, key));
    return "done";
  }

  return { perform };
})();
