// Does a person's actions with the browser's own mouse and keyboard, so that the events are trusted. Each function
// gives false, with nothing done, where only synthetic events will do.
/* exported devices */

const devices = (() => {
  /** Shares of a box's width and height, the centre first. */
  const SHARES = [0.5, 0.25, 0.75, 0.05, 0.95];
  const TYPED = /^(text|textarea|number|search|email|password|tel|url)$/;
  /** A real click on these opens a picker that is not part of the page. */
  const PICKERS = "select, input:is([type=color], [type^=date], [type=time], [type=month], [type=week])";

  /** @param {object} gesture See `Gesture` in gesture.rs. */
  const make = (gesture) => bridge.ask("gesture", gesture);

  /**
   * Where a point lies in the tab's window, if a click there reaches the element.
   * @param {Element} element
   * @param {number} x In the element's own frame.
   * @param {number} y
   * @returns {{ x: number, y: number } | null}
   */
  function reach(element, x, y) {
    const { ownerDocument } = element;
    if (!controls.closest(controls.topmost(x, y, ownerDocument), (hit) => hit === element)) return null;
    const frame = ownerDocument.defaultView?.frameElement;
    if (!frame) return { x, y };
    const { left, top } = frame.getBoundingClientRect();
    const { paddingLeft, paddingTop } = getComputedStyle(frame);
    const [insetX, insetY] = [frame.clientLeft + parseFloat(paddingLeft), frame.clientTop + parseFloat(paddingTop)];
    return reach(frame, left + insetX + x, top + insetY + y);
  }

  /** @param {Element} element */
  function freePoint(element) {
    for (const { x, y, width, height } of element.getClientRects()) {
      for (const [across, down] of SHARES.flatMap((across) => SHARES.map((down) => [across, down]))) {
        const point = reach(element, x + width * across, y + height * down);
        if (point) return point;
      }
    }
    return null;
  }

  /**
   * Scrolls no further than it takes, since pages close their menus when they are scrolled.
   * @param {Element} element
   */
  function aim(element) {
    element.scrollIntoView({ behavior: "instant", block: "nearest", inline: "nearest" });
    const point = freePoint(element);
    if (point) return point;
    element.scrollIntoView({ behavior: "instant", block: "center", inline: "center" });
    return freePoint(element);
  }

  /** @param {Element} element */
  function takeFocus(element) {
    aim(element);
    Object(element).focus?.({ preventScroll: true });
    return Object(bare(element.getRootNode())).activeElement === element;
  }

  /** @param {Element} element */
  async function click(element) {
    const point = !element.matches(PICKERS) && aim(element);
    if (point) await make({ click: point });
    return Boolean(point);
  }

  /**
   * @param {any} element
   * @param {string} text
   */
  async function type(element, text) {
    if (!(element.isContentEditable || TYPED.test(element.type)) || !takeFocus(element)) return false;
    if (element.isContentEditable) element.ownerDocument.getSelection().selectAllChildren(element);
    else element.select();
    await make(text ? { type: text } : { press: "Backspace" });
    // The browser would keep `change` until the focus leaves, but the next control may be disabled until it comes.
    element.dispatchEvent(new Event("change", { bubbles: true }));
    /** @param {Event} event */
    const dropRepeat = (event) => event.isTrusted && event.stopImmediatePropagation();
    element.addEventListener("change", dropRepeat, { capture: true, once: true });
    return true;
  }

  /**
   * @param {Element | null} element Null for wherever the focus is.
   * @param {string} key
   */
  async function press(element, key) {
    if (element && (element.matches(PICKERS) || !takeFocus(element))) return false;
    await make({ press: key });
    return true;
  }

  /**
   * Brings a control into view, and says where it is, in fractions of the window.
   * @param {Target} target
   */
  function show(target) {
    const face = controls.find(target)?.face;
    if (!face) return null;
    aim(face);
    let { left, top, width, height } = face.getBoundingClientRect();
    for (let inner = /** @type {Element} */ (face), frame; (frame = inner.ownerDocument.defaultView?.frameElement); inner = frame) {
      left += frame.getBoundingClientRect().left;
      top += frame.getBoundingClientRect().top;
    }
    const [across, down] = [real.width(), real.height()];
    return { left: left / across, top: top / down, width: width / across, height: height / down };
  }

  return { click, type, press, show };
})();
