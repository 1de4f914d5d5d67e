// Functions that run in the page, to see what it shows and whether it is still at work.

/** Gives the page `track`, and `unanswered`: a number for each request that it waits for. */
export function trackRequests() {
  const unanswered = new Set();
  let count = 0;
  /** @param {Promise<unknown>} answer */
  function track(answer) {
    const id = count++;
    unanswered.add(id);
    return answer.finally(() => unanswered.delete(id));
  }
  Object.assign(window, { track, unanswered });

  /** @type {(owner: any, name: string, apply: ProxyHandler<any>["apply"]) => void} */
  const wrap = (owner, name, apply) => void (owner[name] = new Proxy(owner[name], { apply }));
  wrap(window, "fetch", (original, _, parameters) => track(original(...parameters)));
  for (const name of ["arrayBuffer", "json", "text"])
    wrap(Response.prototype, name, (original, response) => track(original.call(response)));
  wrap(XMLHttpRequest.prototype, "send", (original, request, parameters) => {
    track(new Promise((resolve) => request.addEventListener("loadend", resolve)));
    return original.apply(request, parameters);
  });
}

/**
 * The visible text, a block to a line, once the page's queued tasks have run.
 * @returns {Promise<{ lines: string[], values: string[], unanswered: number[] }>}
 */
export async function look() {
  for (const animation of document.getAnimations())
    if (Number(animation.effect?.getComputedTiming().endTime) <= 1000) animation.finish();
  for (let turn = 0; turn < 4; turn++) {
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
  }

  /** @type {string[]} */
  const values = [];
  /** @type {(element: any) => string} */
  function textOf(element) {
    const { display, opacity, visibility } = getComputedStyle(element);
    if (display === "none" || opacity === "0" || element.inert) return "";
    if (/^(input|select|textarea)$/.test(element.localName)) values.push(element.value);
    if (/^(svg|select|textarea|noscript)$/.test(element.localName)) return "\n";
    const slotted = element.assignedNodes?.() ?? [];
    const isFolded = element.localName === "details" && !element.open;
    const own = isFolded ? element.querySelectorAll(":scope > summary") : (element.shadowRoot ?? element).childNodes;
    const parts = [...(slotted.length > 0 ? slotted : own)].map((child) => {
      if (child instanceof Text) return visibility === "visible" ? child.data.replace(/\s/g, " ") : "";
      return child instanceof Element ? textOf(child) : "";
    });
    const isInline = (display === "inline" || display === "contents") && element.localName !== "br";
    return isInline ? parts.join("") : `\n${parts.join("")}\n`;
  }
  const lines = (document.body ? textOf(document.body) : "").split("\n").map((line) => line.replace(/ +/g, " ").trim());
  return { lines: lines.filter(Boolean), values, unanswered: [...(Reflect.get(window, "unanswered") ?? [])] };
}

/**
 * The position of the first of these elements that a click would reach, or -1.
 * @param {Element[]} elements
 */
export function firstUncovered(elements) {
  return elements.findIndex((element) => {
    element.scrollIntoView({ behavior: "instant", block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const root = /** @type {Document} */ (element.getRootNode());
    return element.contains(root.elementFromPoint(x + width / 2, y + height / 2));
  });
}
