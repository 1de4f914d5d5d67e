// The frame of the page, and the choice of the view that the address asks for.

/** @import { View } from "./links.js" */
import { defUseGraph } from "./def-use.js";
import { fill, make } from "./dom.js";
import { findingsView } from "./findings.js";
import { blockedHosts, goneFindings, uncalledFunctions } from "./gaps.js";
import { currentRoute } from "./links.js";
import { overview, verdict } from "./overview.js";
import { relationsPicture } from "./relations.js";
import { report } from "./report.js";
import { sourcesView } from "./sources.js";
import { timelineCharts } from "./timeline.js";
import { icon, iconButton } from "./widgets.js";
import { counted, figure } from "./words.js";

/** @param {(() => HTMLElement | false)[]} parts */
const sheet =
  (...parts) =>
  () => ({
    root: make(
      "div.sheet",
      {},
      parts.map((part) => part()),
    ),
  });

/** @type {{ name: string, title: string, count?: number, build: () => View, built?: View }[]} */
const tabs = [
  { name: "findings", title: "Findings", count: report.findings.length, build: findingsView },
  { name: "sources", title: "Sources", count: report.coverage.files.length, build: sourcesView },
  { name: "flow", title: "Data flow", build: sheet(relationsPicture, defUseGraph) },
  { name: "run", title: "Run", build: sheet(timelineCharts, uncalledFunctions, blockedHosts, goneFindings) },
];
const tabLinks = tabs.map(({ name, title, count }) =>
  make("a", { href: `#${name}` }, title, count ? make("b", {}, ` ${figure(count)}`) : null),
);
const main = make("main");

function navigate() {
  const route = currentRoute();
  const tab = tabs.find(({ name }) => name === route.view) ?? tabs[0];
  const focused = document.activeElement;
  tab.built ??= tab.build();
  if (!tab.built.root.isConnected) fill(main, tab.built.root);
  tabLinks.forEach((link, index) => (link.ariaCurrent = tabs[index] === tab ? "page" : null));
  tab.built.show?.(route);
  // The link that led here may be gone from the screen, and the focus with it.
  const active = document.activeElement;
  if (focused?.checkVisibility() === false && (active === focused || active === document.body)) {
    const heirs = /** @type {NodeListOf<HTMLElement>} */ (main.querySelectorAll("h2[tabindex], .entry[aria-current]"));
    [...heirs].findLast((heir) => heir.checkVisibility())?.focus();
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

/** @param {KeyboardEvent} event */
function jumpToSearch(event) {
  const search = main.querySelector("input");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
}

const origin = report.merged.length ? `${counted(report.merged.length, "run")} merged` : `seed ${report.seed}`;
const facts = [report.strategy, origin, report.shard && `shard ${report.shard}`];
document.title = [verdict().headline, report.app, "Sungari"].filter(Boolean).join(" · ");
document
  .getElementById("page")
  ?.append(
    make(
      "header.top",
      {},
      make("h1", {}, icon("river"), "Sungari", report.app && make("span.quiet", {}, report.app)),
      make("nav.tabs", { "aria-label": "Views" }, tabLinks),
      make("p.facts.quiet", {}, facts.filter(Boolean).join(" · ")),
      iconButton("theme", "Switch between light and dark", switchTheme),
    ),
    overview(),
    main,
  );
addEventListener("hashchange", navigate);
addEventListener("keydown", jumpToSearch);
navigate();
