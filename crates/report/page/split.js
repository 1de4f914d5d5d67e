// A list that can be searched and filtered, beside the item that is chosen. A narrow screen shows one at a time.

/** @import { Child } from "./dom.js" */
/** @import { Route, View } from "./links.js" */
import { fill, make } from "./dom.js";
import { emptyState, icon } from "./widgets.js";
import { figure } from "./words.js";

/**
 * @typedef {object} Entry
 * @property {string} key
 * @property {string} link
 * @property {string} group
 * @property {Child} summary
 * @property {() => string} text What a search looks through.
 * @property {() => HTMLElement} open
 */

/**
 * @param {string} noun Plural, and the name of the view.
 * @param {Entry[]} entries
 * @returns {Required<View>}
 */
export function splitView(noun, entries) {
  const links = entries.map(({ link, summary }) => make("a.entry", { href: link, tabindex: -1 }, summary));
  const items = links.map((link) => make("li", {}, link));
  const search = /** @type {HTMLInputElement} */ (
    make("input", { type: "search", "aria-label": `Search ${noun}`, placeholder: `Search ${noun}`, input: filter })
  );
  const groups = [...Map.groupBy(entries, (entry) => entry.group)];
  const chips = groups.map(([group, members]) =>
    make(
      "button.chip",
      { "aria-pressed": false, click: () => choose(group) },
      `${group} `,
      make("b", {}, figure(members.length)),
    ),
  );
  const [status, detail] = [make("p.status.quiet", { role: "status" }), make("div.detail")];
  const list = make("ul.entries", { keydown }, items);
  const controls = [
    make("label.search-box", {}, icon("search"), search),
    chips.length > 1 && make("div.chips", {}, chips),
  ];
  const root = make(
    "div.split",
    {},
    make("nav.side", { "aria-label": `List of ${noun}` }, controls, status, list),
    detail,
  );
  let chosenGroup = "";
  let current = NaN;

  /** @param {string} group */
  function choose(group) {
    chosenGroup = chosenGroup === group ? "" : group;
    chips.forEach((chip, index) => (chip.ariaPressed = String(groups[index][0] === chosenGroup)));
    filter();
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    entries.forEach((entry, index) => {
      const text = words.length > 0 ? entry.text().toLowerCase() : "";
      const isInGroup = chosenGroup === "" || entry.group === chosenGroup;
      items[index].hidden = !isInGroup || !words.every((word) => text.includes(word));
    });
    const count = shownLinks().length;
    fill(
      status,
      count < entries.length && (count ? `${figure(count)} of ${figure(entries.length)}` : "Nothing matches."),
    );
    offerOneStop();
  }

  const shownLinks = () => links.filter((_, index) => !items[index].hidden);

  /** The list is one stop for the Tab key, however long it is. */
  function offerOneStop() {
    const stop = items[current]?.hidden === false ? links[current] : shownLinks()[0];
    for (const link of links) link.tabIndex = link === stop ? 0 : -1;
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    const shown = shownLinks();
    const at = shown.findIndex((link) => link === event.target);
    const next = { ArrowUp: shown[at - 1], ArrowDown: shown[at + 1], Home: shown[0], End: shown.at(-1) }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
    if (getComputedStyle(root).display === "grid") location.replace(next.getAttribute("href") ?? "");
  }

  /** @param {Route} route */
  function show({ item }) {
    const index = item ? entries.findIndex((entry) => entry.key === item) : current >= 0 ? current : 0;
    root.classList.toggle("opened", item !== "");
    if (index !== current) {
      links[current]?.removeAttribute("aria-current");
      links[(current = index)]?.setAttribute("aria-current", "true");
      fill(
        detail,
        make("a.back", { href: `#${noun}` }, icon("previous"), `All ${noun}`),
        entries[index]?.open() ?? emptyState("search", "Not in this report", `None of its ${noun} is “${item}”.`),
      );
      offerOneStop();
      links[index]?.scrollIntoView({ block: "nearest" });
      scrollTo(0, 0);
    }
  }

  return { root, show };
}
