// What the page shows is in the address, after the `#`, so every view can be linked to and the Back button works.

/** @param {Record<string, string>} parameters */
const linkWith = (parameters) => `#${new URLSearchParams(parameters)}`.replaceAll("%2F", "/");

/** @param {string} id */
export const findingLink = (id) => linkWith({ findings: id });

/**
 * @param {string} path
 * @param {number} [line]
 */
export const sourceLink = (path, line) => linkWith({ sources: path, ...(line && { line: String(line) }) });

export function currentRoute() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const [[view, item] = ["findings", ""]] = parameters;
  return { view, item, line: Number(parameters.get("line")) };
}

/**
 * @typedef {ReturnType<typeof currentRoute>} Route
 * @typedef {{ root: HTMLElement, show?: (route: Route) => void }} View
 */
