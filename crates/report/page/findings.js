// The view of the findings.

/** @import { View } from "./links.js" */
import { make } from "./dom.js";
import { findingInFull } from "./finding.js";
import { findingLink } from "./links.js";
import { report, standingOf, STANDINGS } from "./report.js";
import { splitView } from "./split.js";
import { emptyState, icon, spoken } from "./widgets.js";
import { capitalised, counted } from "./words.js";

/** @returns {View} */
export function findingsView() {
  if (report.findings.length === 0) {
    const { actions, transactions } = report.stats;
    const text = [
      `No bug showed in ${counted(actions, "action")} and ${counted(transactions, "transaction")}. `,
      make("a", { href: "#sources" }, "See what they covered"),
      ".",
    ];
    return { root: make("div.sheet", {}, emptyState("good", "No findings", text)) };
  }
  const findings = STANDINGS.flatMap((standing) => report.findings.filter((it) => standingOf(it) === standing));
  const entries = findings.map((finding) => {
    const { id, kind, title, steps, happened, call, also_in: others } = finding;
    const standing = standingOf(finding);
    return {
      key: id,
      link: findingLink(id),
      group: capitalised(standing),
      summary: [
        icon(standing),
        make("span", {}, spoken(`${standing}: `), make("span.name", {}, title), make("code.quiet", {}, kind)),
      ],
      text: () => [id, kind, title, happened, call, ...steps, ...others].join("\n"),
      open: () => findingInFull(finding),
    };
  });
  return splitView("findings", entries);
}
