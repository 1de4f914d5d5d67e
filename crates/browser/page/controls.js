// Describes the controls that a person could use now, and finds them again by their identity.
/* exported controls */

/** @typedef {{ role: string, name: string, within?: string, index?: number }} Target */

const controls = (() => {
  /** @type {Record<string, [role: string, kind: string] | null | undefined>} */
  const INPUTS = {
    button: ["button", "button"],
    submit: ["button", "button"],
    reset: ["button", "button"],
    image: ["button", "button"],
    checkbox: ["checkbox", "checkbox"],
    radio: ["radio", "radio"],
    range: ["slider", "slider"],
    number: ["spinbutton", "number"],
    date: ["textbox", "date"],
    "datetime-local": ["textbox", "date-time"],
    time: ["textbox", "time"],
    file: null,
  };
  /** The dialogs of AppKit, ConnectKit, RainbowKit, Web3-Onboard and Web3Modal. */
  const KITS = "w3m-modal, #__CONNECTKIT__, [aria-labelledby^=rk_], onboard-v2, #WEB3_CONNECT_MODAL_ID";
  const GROUPS = "form, dialog, [role=dialog]";
  const MARGINS = "header, nav, footer";
  /** @type {Record<string, string | undefined>} */
  const KINDS = { checkbox: "checkbox", switch: "checkbox", radio: "radio", slider: "slider" };

  /**
   * @param {any} element
   * @returns {[role: string, kind: string] | null}
   */
  function classify(element) {
    const { localName, role } = element;
    if (localName === "input")
      return INPUTS[element.type] === undefined ? ["textbox", "text"] : (INPUTS[element.type] ?? null);
    if (localName === "select") return ["combobox", "select"];
    if (localName === "textarea" || element.contentEditable === "true") return ["textbox", "text"];
    if (localName === "a" && element.href && !element.href.startsWith?.("javascript:")) {
      if (element.origin !== location.origin || element.hasAttribute("download")) return null;
      return [role ?? "link", element.getAttribute("href") === "#" ? "button" : "link"];
    }
    return [role ?? (/^(button|summary)$/.test(localName) ? "button" : "generic"), KINDS[role] ?? "button"];
  }

  /**
   * @param {any} element
   * @param {string} kind
   * @returns {string}
   */
  function valueOf(element, kind) {
    if (kind === "link") return element.href;
    if (kind === "checkbox" || kind === "radio") return String(element.checked ?? element.ariaChecked === "true");
    if (kind === "button" && element.role === "combobox") return naming.shown(element);
    if (kind === "button") return element.ariaSelected ?? element.ariaPressed ?? "";
    return String(element.value ?? element.ariaValueNow ?? element.textContent);
  }

  /**
   * Recognises the buttons of a row such as "− 3 +", which may be icons.
   * @param {Element} element
   * @returns {{ steps: number, value: string } | undefined}
   */
  function stepperOf(element) {
    const row = element.parentElement && bare(element.parentElement);
    if (!row || row.childElementCount > 3) return;
    const parts = [...row.childNodes].filter((node) => node.nodeType === Node.ELEMENT_NODE || node.nodeValue?.trim());
    if (parts.length !== 3 || parts[1] === element) return;
    const [less, shown, more] = parts.map((/** @type {any} */ part) =>
      (part.localName === "input" && (part.readOnly || part.disabled) ? part.value : part.textContent).trim(),
    );
    const isButton = (/** @type {any} */ part) => part.localName === element.localName;
    if (/^\d{1,6}$/.test(shown) && /^([-−–]\+)?$/.test(less + more) && isButton(parts[0]) && isButton(parts[2]))
      return { steps: parts[0] === element ? -1 : 1, value: shown };
  }

  /** @param {Element} element */
  const lookOf = (element) =>
    ["class", "style", "data-state"]
      .map((name) => element.getAttribute(name) ?? "")
      .join("")
      .slice(-200);

  /** @param {unknown} value A custom element's properties may be of any type. */
  const hint = (value) => (value || value === 0 ? String(value) : undefined);

  /** @param {any} element */
  const hintsOf = (element) => ({
    words: [element.type, element.inputMode, element.name, element.id].filter(Boolean).join(" "),
    placeholder: hint(element.placeholder),
    min: hint(element.min) ?? hint(element.ariaValueMin),
    max: hint(element.max) ?? hint(element.ariaValueMax),
    step: hint(element.step),
    minLength: element.minLength > 0 ? element.minLength : undefined,
    maxLength: element.maxLength > 0 ? element.maxLength >>> 0 : undefined,
    emphasis: emphasisBeside(element),
    isFlagged:
      element.validity?.valid === false || element.ariaInvalid === "true" || /invalid|error/.test(element.className),
  });

  /**
   * A word that a label sets off is often one to be typed.
   * @param {any} element
   */
  function emphasisBeside(element) {
    const label = naming.labelOf(element);
    const holders = [label, element.previousElementSibling, label?.previousElementSibling].map(bare);
    const marked = holders.map((holder) => holder?.querySelector("b, strong, code, kbd, em")).find(Boolean);
    // A label may be bold as a whole.
    if (holders.some((holder) => holder?.textContent.trim() === marked?.textContent.trim() && marked)) return;
    return marked?.textContent.trim().slice(0, 80);
  }

  /**
   * Which of the page's forms or dialogs holds a control, and whether it stands in the page's margin instead.
   * @param {any} element
   * @param {Element[]} groups Those met so far.
   */
  function placeOf(element, groups) {
    const holder = closest(element, isHolder);
    if (!holder) return;
    const isGroup = bare(holder).matches(GROUPS);
    if (isGroup && !groups.includes(holder)) groups.push(holder);
    const isPageWide = bare(holder).matches(MARGINS) && !closest(holder, isContent);
    return { group: isGroup ? groups.indexOf(holder) : undefined, isInMargin: isPageWide || undefined };
  }

  /** @param {string} selector */
  const matching = (selector) => (/** @type {Element} */ element) => bare(element).matches(selector);
  const isHolder = matching(`${GROUPS}, ${MARGINS}, main, article`);
  const isContent = matching("main, article, section, form, dialog");

  /**
   * The parent as rendered, across slots, shadow roots and frames.
   * @param {any} node
   * @returns {Element | null}
   */
  const parentOf = (node) =>
    node.assignedSlot ??
    node.parentElement ??
    bare(node.parentNode)?.host ??
    node.ownerDocument?.defaultView?.frameElement ??
    null;

  /**
   * @param {Element | null} element
   * @param {(element: Element) => boolean} test
   */
  function closest(element, test) {
    while (element && !test(element)) element = parentOf(bare(element));
    return element;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {Document} within
   */
  function topmost(x, y, within = document) {
    let element = bare(within).elementFromPoint(x, y);
    for (let inner; element && (inner = sight.shadowOf(bare(element))?.elementFromPoint(x, y)) && inner !== element;)
      element = inner;
    return element;
  }

  /** @param {Element} element */
  function isBackdrop(element) {
    if (element.localName === "dialog") return element.matches(":modal");
    if (getComputedStyle(element).position !== "fixed") return false;
    const { width, height } = bare(element).getBoundingClientRect();
    return width > real.width() * 0.9 && height > real.height() * 0.9;
  }

  /**
   * Only a backdrop counts as cover: a toast goes away, and a sticky header can be scrolled past.
   * @returns {(face: HTMLElement) => boolean}
   */
  function coverTest() {
    const backdrop = closest(topmost(2, real.height() / 2), isBackdrop);
    // A wallpaper is fixed and fills the window too, but lies behind the content.
    if (!backdrop || Number(getComputedStyle(backdrop).zIndex) < 0) return () => false;
    return (face) => {
      if (closest(face, (element) => element === backdrop)) return false;
      const frame = /** @type {HTMLElement} */ (face.ownerDocument.defaultView?.frameElement ?? face);
      const { x, y, width, height } = frame.getBoundingClientRect();
      const hit = topmost(x + width / 2, y + height / 2);
      if (hit) return Boolean(closest(hit, (element) => element === backdrop));
      return !closest(face, (element) => getComputedStyle(element).position === "fixed");
    };
  }

  /** @typedef {{ target: Required<Target>, kind: string, enabled: boolean }} Control */
  /** @type {{ element: HTMLElement, face: HTMLElement, control: Control }[]} */
  let found = [];

  function describe() {
    const isCovered = coverTest();
    const kits = [...bare(document).querySelectorAll(KITS)];
    /** @type {Map<string, number>} */
    const counts = new Map();
    /** @type {Element[]} */
    const groups = [];
    found = [];
    naming.forgetLabels();
    for (const { element, face, path, within, ignoresPointer } of sight.look().candidates) {
      const [role, kind] = classify(element) ?? [];
      if (!role || !kind) continue;
      const isField = kind !== "button" && kind !== "link";
      const { name, label } = naming.of(element, isField);
      const key = `${role}\n${name}\n${within}`;
      const index = counts.get(key) ?? 0;
      counts.set(key, index + 1);
      const enabled = !element.matches(":disabled, [aria-disabled=true], input[readonly], textarea[readonly]");
      if (
        (ignoresPointer && enabled && !/^(checkbox|radio)$/.test(Object(element).type)) ||
        (isField && element.ariaHidden === "true") ||
        (kind === "text" && !face.offsetWidth && !face.offsetHeight) ||
        isCovered(face)
      )
        continue;
      const options =
        kind === "select"
          ? [...Object(element).options].filter((option) => !option.disabled).map((option) => option.value)
          : undefined;
      const control = {
        target: { role, name, within, index },
        kind,
        label,
        enabled,
        value: valueOf(element, kind),
        options,
        hints: isField ? hintsOf(element) : undefined,
        look: kind === "button" ? lookOf(element) : undefined,
        path,
        ...placeOf(element, groups),
        isInKit: (kits.length > 0 && Boolean(closest(element, (other) => kits.includes(other)))) || undefined,
        ...(kind === "button" ? stepperOf(element) : undefined),
      };
      found.push({ element, face, control });
    }
    return found.map(({ control }) => control);
  }

  /**
   * A control that has moved to another part of the page is still the same one, if no other has its name.
   * @param {Target} target
   */
  function find({ role, name, within = "", index = 0 }) {
    if (sight.isStale()) describe();
    const named = found.filter(({ control: { target } }) => target.role === role && target.name === name);
    const exact = named.find(({ control: { target } }) => target.within === within && target.index === index);
    return exact ?? (named.length === 1 && index === 0 && name ? named[0] : undefined);
  }

  /**
   * Whether a person could use this very element now, whatever it is called by now.
   * @param {Element} face
   */
  function isUsable(face) {
    describe();
    return found.some((entry) => entry.face === face && entry.control.enabled);
  }

  return { describe, find, isUsable, valueOf, closest, topmost };
})();
