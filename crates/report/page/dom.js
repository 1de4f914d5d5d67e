// The one way in which the page is built. Strings become text nodes, so nothing in a report can become markup.

/** @typedef {Node | string | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Properties */

/**
 * @param {string} selector A tag and its classes, such as `p.quiet`.
 * @param {Properties} properties Attributes, listeners such as `click`, and CSS variables such as `--left`.
 * @param {Child[]} children
 */
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), { class: classes.join(" ") || undefined, ...properties }, children);
}

/**
 * Like `make`, for SVG.
 * @param {string} tag
 * @param {Properties} properties
 * @param {Child[]} children
 */
export const draw = (tag, properties, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Properties} properties
 * @param {Child[]} children
 */
function furnish(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

/**
 * Replaces the element's children.
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  /** @param {Child} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child) element.append(child);
  };
  element.replaceChildren();
  add(children);
  return element;
}
