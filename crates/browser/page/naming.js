// What a person would call a control.
/* exported naming */

const naming = (() => {
  /** @param {string | null | undefined} text */
  const tidy = (text) =>
    real.wellFormed(
      String(text ?? "")
        .replace(/\s+/g, " ")
        .trim()
        .slice(0, 80),
    );

  /**
   * Numbers and addresses change while a control, or a line of text, stays what it is.
   * @param {string} text
   */
  const mask = (text) => text.replace(/0x[\da-f]*(?:[.…]+[\da-f]+)?|\d+(?:[.,]\d+)*/gi, "#");

  /**
   * @param {any} part
   * @returns {string}
   */
  function textOf(part) {
    const node = bare(part);
    if (node.nodeType === Node.TEXT_NODE) return node.nodeValue;
    if (node.nodeType !== Node.ELEMENT_NODE || node.ariaHidden === "true" || node.hidden) return "";
    if (/^(select|textarea|style|script|svg)$/.test(node.localName)) return "";
    if (node.localName === "img") return ` ${node.alt} `;
    const children =
      node.localName === "slot" ? node.assignedNodes({ flatten: true }) : (sight.shadowOf(node) ?? node).childNodes;
    let text = node.localName === "div" ? " " : "";
    for (const child of children) text += textOf(child);
    return text;
  }

  /** @type {Map<Node, Map<Element | null, HTMLLabelElement>>} The first label of each control, by its tree. */
  const labels = new Map();

  /**
   * An element's own `labels` would search the whole tree, for each control anew.
   * @param {any} element
   */
  function labelOf(element) {
    if (!("labels" in element)) return;
    const root = element.getRootNode();
    if (!labels.has(root))
      labels.set(root, new Map([...bare(root).querySelectorAll("label")].reverse().map((label) => [label.control, label])));
    return labels.get(root)?.get(element);
  }

  /** @param {any} element */
  function declaredName(element) {
    const label = labelOf(element);
    const sources = element
      .getAttribute("aria-labelledby")
      ?.split(/\s+/)
      .map((/** @type {string} */ id) => bare(element.getRootNode()).getElementById(id));
    return (
      tidy(sources?.map((/** @type {Element | null} */ source) => source?.textContent).join(" ")) ||
      tidy(element.ariaLabel) ||
      tidy(label && textOf(label))
    );
  }

  /**
   * The words just before a field that has no label.
   * @param {Element} element
   */
  function wordsBefore(element) {
    /** @type {Node | null} */
    let holder = element;
    for (let level = 0; holder && level < 3; level++, holder = bare(holder).parentNode) {
      for (let node = bare(holder).previousSibling; node; node = bare(node).previousSibling) {
        const text = tidy(textOf(node));
        if (text) return text;
      }
    }
    return "";
  }

  /**
   * `name` is for the control's identity, so it leaves out nearby text, which often changes. `label` is for people.
   * @param {any} element
   * @param {boolean} isField
   */
  function of(element, isField) {
    const declared = declaredName(element);
    if (declared) return { name: mask(declared), label: declared };
    if (isField && element.localName !== "button") {
      const own = tidy(element.name || element.title || element.placeholder);
      const after =
        /^(checkbox|radio)$/.test(element.type) && element.nextSibling ? tidy(textOf(element.nextSibling)) : "";
      return { name: mask(own), label: after || wordsBefore(element) || own || tidy(element.id) };
    }
    const label =
      tidy(textOf(element)) ||
      tidy(element.title || element.alt || (element.localName === "input" ? element.value : element.textContent));
    return { name: mask(label), label };
  }

  /** @param {Element} element */
  const shown = (element) => tidy(textOf(element));

  return { of, mask, shown, labelOf, forgetLabels: () => labels.clear() };
})();
