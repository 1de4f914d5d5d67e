// Which field of the page feeds which argument of a call.

/** @import { Child } from "./dom.js" */
/** @import { Relation } from "./report.js" */
import { make } from "./dom.js";
import { report } from "./report.js";
import { emptyState, section, spoken } from "./widgets.js";

export function relationsPicture() {
  const byFunction = Map.groupBy(report.relations, (relation) => `${relation.contract}.${relation.function}`);
  const functions = [...byFunction.values()].map((relations) =>
    make(
      "li.wiring",
      { "--rows": relations.length },
      make(
        "code.target",
        {},
        make("span.quiet", {}, `${relations[0].contract}.`),
        make("strong", {}, `${relations[0].function}()`),
      ),
      relations.map((relation) => [
        make("span.field", {}, spoken("The field "), relation.field),
        make("span.wire", {}, make("span", {}, change(relation))),
        make("code.argument", {}, spoken(" feeds "), relation.argument),
      ]),
    ),
  );
  return section(
    "h2",
    "From fields to arguments",
    "What the page does with each value on its way to the contract.",
    functions.length > 0
      ? make("ul.rows.card", {}, functions)
      : emptyState("note", "No relations", "No field was seen to change a call."),
  );
}

/** @param {Relation} relation */
function change({ transform: { kind, power, factor, offset }, floor, ceiling }) {
  /** @type {Record<string, Child>} */
  const words = {
    same: "as typed",
    scaled: ["× 10", spoken(" to the power "), make("sup", {}, String(power))],
    linear: offset === "0" ? `× ${factor}` : `× ${factor} + ${offset}`,
    hashed: "hashed",
    timestamp: "as a timestamp",
    choice: "by option",
  };
  return [
    words[kind] ?? "computed by the page",
    floor !== null && `, at least ${floor}`,
    ceiling !== null && `, at most ${ceiling}`,
  ];
}
