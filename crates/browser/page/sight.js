// One walk through the page as it is rendered, shadow trees and frames included: its text, and what may be a control.
/* exported sight */

/**
 * @typedef {object} Candidate
 * @property {HTMLElement} element Bare.
 * @property {HTMLElement} face What a person aims at: the label, where the input itself is hidden.
 * @property {number[]} path
 * @property {string} within
 * @property {boolean} ignoresPointer
 */

const sight = (() => {
  const NATIVE = new Set(["button", "input", "select", "textarea", "summary"]);
  const ROLES = /^(button|link|tab|option|menuitem\w*|checkbox|radio|switch|combobox|slider|treeitem)$/;
  const PLAIN_TAGS = /^(div|span|p|label|body|html|slot|tbody|b|i|strong)$/;
  // Ids with a digit or a colon are mostly made by a library, anew for each render.
  const STABLE_ID = /^(?!radix-|headlessui-|_r_)[a-z][a-z_-]*$/i;
  const MOST_LINES = 5000;
  /** @type {WeakSet<EventTarget>} */
  const listening = new WeakSet();
  /** @type {WeakMap<Element, ShadowRoot>} Closed ones too. */
  const shadows = new WeakMap();
  /** @type {Set<WeakRef<Document | ShadowRoot>>} */
  const roots = new Set();
  /** @type {{ lines: string[], candidates: Candidate[] } | null} */
  let latest = null;
  const forget = () => void (latest = null);
  const observer = new MutationObserver(forget);

  /** @param {Document | ShadowRoot} root */
  function watch(root) {
    roots.add(new WeakRef(root));
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  }

  /** @param {Realm} realm */
  function install(realm) {
    watch(realm.document);
    wrap(realm.Element.prototype, "attachShadow", (original, host, parameters) => {
      const root = original.apply(host, parameters);
      shadows.set(host, root);
      watch(root);
      return root;
    });
    wrap(realm.EventTarget.prototype, "addEventListener", (original, self, parameters) => {
      if (self && /^(click|mousedown|pointerdown)$/.test(parameters[0])) listening.add(self);
      return original.apply(self, parameters);
    });
  }

  function liveRoots() {
    for (const root of roots) if (!root.deref()) roots.delete(root);
    return [...roots].flatMap((root) => root.deref() ?? []).map(bare);
  }

  /** @param {Element} element */
  const shadowOf = (element) => shadows.get(element) ?? element.shadowRoot;

  /** @param {Document | null} owner */
  function bodyOf(owner) {
    const body = owner && bare(owner).body;
    return body ? [body] : [];
  }

  /**
   * @param {any} element
   * @param {string} localName
   * @returns {Iterable<Node> | null} The rendered children, where they are not the element's own.
   */
  function otherChildren(element, localName) {
    switch (localName) {
      case "slot":
        return element.assignedNodes().length ? element.assignedNodes() : null;
      case "iframe":
      case "frame":
        return bodyOf(element.contentDocument);
      case "details":
        return element.open ? null : element.querySelectorAll(":scope > summary");
      case "svg":
      case "select":
      case "textarea":
      case "noscript":
      case "nextjs-portal":
      case "next-route-announcer":
        return [];
      default:
        return shadowOf(element)?.childNodes ?? null;
    }
  }

  /** @type {(element: HTMLElement, localName: string) => boolean} */
  const isDeclaredControl = (element, localName) =>
    NATIVE.has(localName) ||
    (localName === "a" && element.hasAttribute("href")) ||
    ROLES.test(element.role ?? "") ||
    element.contentEditable === "true";

  /**
   * A dialog can be made of styles alone: a hidden checkbox, with labels that open it, and others in it that close it.
   * @param {any} element
   */
  function isLatch(element) {
    if (element?.type !== "checkbox" || !(element.labels?.length > 1)) return false;
    const isLayer = (/** @type {Element} */ other) => getComputedStyle(other).position === "fixed";
    return [...element.labels].some((label) => {
      const layer = controls.closest(label, isLayer);
      return layer && !bare(layer).contains(element);
    });
  }

  function walk() {
    /** @type {string[]} */
    const lines = [];
    /** @type {Candidate[]} */
    const candidates = [];
    /** @type {number[]} */
    const path = [];
    let line = "";

    function endLine() {
      const text = line && line.replace(/\s+/g, " ").trim();
      if (text && lines.length < MOST_LINES) lines.push(text.slice(0, 1000));
      line = "";
    }

    /**
     * @param {HTMLElement} face
     * @param {HTMLElement} element The same, bare.
     * @param {string} within
     * @param {boolean} pointed Whether the parent shows a pointer, or is a control, so that this is only a part of it.
     * @param {boolean} faded
     */
    function visit(face, element, within, pointed, faded) {
      const style = getComputedStyle(face);
      const { display } = style;
      if (display === "none" || element.inert) return;
      const shown = style.visibility === "visible";
      const { id, localName } = element;
      const isBlock = display !== "inline" && display !== "contents";
      const pointer = style.cursor === "pointer";
      const declared = isDeclaredControl(element, localName);
      faded ||= style.opacity === "0";
      const position = candidates.length;
      if (isBlock || localName === "br") endLine();

      const inner =
        typeof id === "string" && STABLE_ID.test(id)
          ? `#${id}`
          : PLAIN_TAGS.test(localName)
            ? within
            : `${within} ${localName}`;
      let index = 0;
      /**
       * @param {any} node
       * @returns {Node | null} The next sibling.
       */
      const visitChild = (node) => {
        if (node.nodeType === Node.TEXT_NODE) {
          if (shown && !faded) line += node.nodeValue;
          return node.nextSibling;
        }
        const child = bare(node);
        if (child.nodeType === Node.ELEMENT_NODE) {
          path.push(index++);
          visit(node, child, inner, pointer || declared, faded);
          path.pop();
        }
        return child.nextSibling;
      };
      const children = otherChildren(element, localName);
      if (children) for (const child of children) visitChild(child);
      else for (let /** @type {Node | null} */ child = element.firstChild; child; ) child = visitChild(child);
      if (isBlock) endLine();

      if (!shown || (localName === "input" && isLatch(element))) return;
      const control = localName === "label" ? /** @type {HTMLLabelElement} */ (element).control : null;
      const labelled = isLatch(control) ? null : control;
      const isLeaf = candidates.length === position;
      const handles = !pointed && localName !== "body" && (element.onclick || listening.has(face));
      // A container with a listener mostly just hears the clicks of the controls in it.
      const clickable = isLeaf ? handles || (pointer && !pointed) || control !== labelled : handles && pointer;
      if (labelled ? labelled.checkVisibility({ visibilityProperty: true }) : !declared && !clickable) return;
      const own = inner.startsWith("#") && !inner.includes(" ") ? inner : within;
      candidates.splice(position, 0, {
        element: labelled ?? element,
        face,
        path: [...path],
        within: own.trim(),
        ignoresPointer: style.pointerEvents === "none",
      });
    }

    for (const body of bodyOf(document)) visit(body, body, "", false, false);
    endLine();
    return { lines, candidates };
  }

  function isStale() {
    if (observer.takeRecords().length) forget();
    return !latest;
  }

  const look = () => (isStale() || !latest ? (latest = walk()) : latest);

  /**
   * Whether an element of this name exists, seen or not.
   * @param {string} tag
   */
  const has = (tag) =>
    liveRoots().some((root) => {
      const element = root.querySelector(tag);
      return element?.isConnected && element.ownerDocument.defaultView;
    });

  return { install, has, look, isStale, forget, roots: liveRoots, shadowOf };
})();
