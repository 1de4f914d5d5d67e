// The built-ins that these scripts share with the page, which may replace, extend or hide them.
/* exported real, toJson, wrap, bare, checkBuiltIns */

const { toStringTag } = Symbol;

// Saved before the clock, or the DApp, replaces them.
const real = {
  setTimeout: setTimeout.bind(window),
  clearTimeout: clearTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
  queueMicrotask: queueMicrotask.bind(window),
  prompt: prompt.bind(window),
  postMessage: MessagePort.prototype.postMessage,
  now: performance.now.bind(performance),
  // Charts declare variables of these names.
  width: /** @type {() => number} */ (Object.getOwnPropertyDescriptor(window, "innerWidth")?.get?.bind(window)),
  height: /** @type {() => number} */ (Object.getOwnPropertyDescriptor(window, "innerHeight")?.get?.bind(window)),
  stringify: JSON.stringify,
  parse: JSON.parse,
  Promise,
  // Hardened JavaScript deletes the methods that are newer than itself.
  withResolvers: Promise.withResolvers.bind(Promise),
  /** @type {(text: string) => string} */
  wellFormed: Function.prototype.call.bind(String.prototype.toWellFormed),
};

/**
 * JSON, even where a library has given all arrays or all objects a `toJSON`.
 * @param {unknown} value
 */
function toJson(value) {
  if (!("toJSON" in [])) return real.stringify(value);
  const inherited = [Object([]).toJSON, Object({}).toJSON];
  return real.stringify(value, function (key, converted) {
    return inherited.includes(this[key]?.toJSON) ? this[key] : converted;
  });
}

/**
 * Replaces a method with one that is handed the original.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, parameters: any[]) => unknown} replacement
 */
function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = {
    /** @param {any[]} parameters */
    [name](...parameters) {
      return replacement(original, this, parameters);
    },
  }[name];
}

/**
 * A field named "id" or "matches" hides that member of its form, and a form or a frame named "body" hides that of its
 * document. For those two this gives a view with nothing hidden, which is fit for reading but is not the node itself.
 * @template {Node} T
 * @param {T} node
 * @returns {T}
 */
function bare(node) {
  const type = /** @type {any} */ (node)?.[toStringTag];
  if (type !== "HTMLFormElement" && type !== "HTMLDocument") return node;
  return new Proxy(node, {
    get(_, name) {
      // So a view is not wrapped again.
      if (name === toStringTag) return undefined;
      const member = Reflect.get(Object.getPrototypeOf(node), name, node);
      return typeof member === "function" ? (/** @type {unknown[]} */ ...parts) => member.apply(node, parts) : member;
    },
  });
}

/**
 * Libraries replace methods with ones that work alike, which does no harm. With one that does not, these scripts would
 * describe a page that is not there, so this throws.
 */
function checkBuiltIns() {
  /** @type {(name: string, trial: () => unknown) => void} */
  function check(name, trial) {
    try {
      if (trial() === true) return;
    } catch {
      // That is one more way to fail.
    }
    throw new Error(`a method of ${name} has been replaced by one that does not work`);
  }
  const isEven = (/** @type {number} */ number) => number % 2 === 0;
  check("Array", () => {
    const list = [...[1, 2, 3].filter((it) => it > 1).map((it) => it + 1)].flatMap((it) => [it]);
    list.push(5, 6, 7);
    list.splice(1, 0, list.pop() ?? 0);
    return list.shift() === 3 && list.join("") === "7456" && list.find(isEven) === 4 && list.some(isEven);
  });
  check("String", () => " a b?c ".trim().replace(/\s/g, "-").split("?")[0].slice(1) === "-b" && "ab".includes("b"));
  check("RegExp", () => /a/.test("a") && !/a/.test("b"));
  check("Map", () => new Map().set(1, 2).get(1) === 2 && [...new Map([[1, 2]]).values()][0] === 2);
  check("Set", () => new Set().add(1).has(1) && !new Set().has(1));
  check("Math", () => Math.max(1, 2) - Math.min(1, 2) === 1);
  check("Promise", () => typeof real.Promise.resolve().then() === "object");
  check("Function", () => isEven.call(null, 2) && isEven.apply(null, [2]));
}
