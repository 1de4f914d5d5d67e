// One finding in full.

/** @import { Child } from "./dom.js" */
/** @import { Finding, Place } from "./report.js" */
import { make } from "./dom.js";
import { callRow, filmStrip } from "./film.js";
import { findingLink, sourceLink } from "./links.js";
import { report } from "./report.js";
import { highlighted } from "./solidity.js";
import { twins } from "./twins.js";
import { copyable, icon, section } from "./widgets.js";
import { stressed } from "./words.js";

/** @param {Finding} finding */
export function findingInFull(finding) {
  const { id, kind, severity, title, known, silenced, page_source: thrown } = finding;
  /** @type {(tone: string, heading: string, text: Child) => Child} */
  const claim = (tone, heading, text) => make(`div.${tone}`, {}, make("h3", {}, heading), make("p", {}, text));
  return make(
    "article.finding",
    {},
    make(
      "p.tags",
      {},
      make(`span.badge.${severity}`, {}, icon(severity), severity),
      known && make("span.badge.plain", {}, icon("known"), "in the baseline"),
      silenced && make("span.badge.plain", {}, icon("silenced"), `silenced: ${silenced.reason}`),
      make("code", {}, kind),
      make("a.quiet", { href: findingLink(id), title: "A link to this finding" }, make("code", {}, `#${id}`)),
    ),
    make("h2", { tabindex: -1 }, title),
    make(
      "div.claims.card",
      {},
      claim("good", "Expected", finding.expected),
      claim(severity, "Happened", finding.happened),
      claim("accent", "Usual fix", stressed(finding.fix, /`([^`]+)`/, "code")),
    ),
    filmStrip(finding),
    section("h3", "Replay", "Add --headed to watch it.", copyable(finding.replay, "the command")),
    twins(finding),
    listed("Calls", null, callRows(finding)),
    listed("Storage", "What the call last wrote or, if it failed, read.", finding.storage.map(codeRow)),
    listed("Stack", "Where the call failed, innermost first.", finding.stack.map(placeRow)),
    listed("Page source", "Where the page threw.", thrown ? [placeRow(thrown)] : []),
    listed("Also met with", null, finding.also_in.map(codeRow)),
  );
}

/** @type {(title: string, note: Child, rows: Child[]) => Child} */
const listed = (title, note, rows) => rows.length > 0 && section("h3", title, note, make("ul.rows.card", {}, rows));

/** @param {string} text */
const codeRow = (text) => make("li", {}, make("code", {}, highlighted(text)));

/** @param {Finding} finding */
function callRows({ film, call, outcome }) {
  const sent = film.flatMap(({ step, calls }) => calls.map((it) => ({ ...it, step })));
  const rows = sent.map((it) => callRow(it, it.step === null ? "In the end" : `Step ${it.step + 1}`));
  if (call === null || sent.some((it) => it.call === call && it.outcome === outcome)) return rows;
  return [...rows, callRow({ call, outcome: outcome ?? "" }, rows.length > 0 ? "At fault" : undefined)];
}

/** @param {Place} place */
function placeRow({ path, line, column, function: name, text }) {
  const where = [path, line, ...(column === undefined ? [] : [column])].join(":");
  const isShown = report.coverage.files.some((file) => file.path === path);
  return make(
    "li.place",
    {},
    make(
      "p",
      {},
      name && make("strong", {}, `${name} `),
      isShown ? make("a", { href: sourceLink(path, line) }, where) : where,
    ),
    text && make("code", {}, highlighted(text.trim())),
  );
}
