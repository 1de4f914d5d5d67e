// The verdict and the headline figures, above every view.

/** @import { Child } from "./dom.js" */
/** @import { Count } from "./report.js" */
import { make } from "./dom.js";
import { headlineBranches, report, standingOf, STANDINGS } from "./report.js";
import { icon, meter } from "./widgets.js";
import { capitalised, counted, duration, figure, percent } from "./words.js";

export function verdict() {
  const groups = Map.groupBy(report.findings, standingOf);
  const [errors, warnings, notes, known, silenced] = STANDINGS.map((standing) => groups.get(standing)?.length ?? 0);
  const [{ covered, total }, least] = [headlineBranches(), report.fail_under ?? 0];
  const fallsShort = (covered * 100) / total < least;
  const failures = [
    errors && counted(errors, "error"),
    warnings && counted(warnings, "warning"),
    fallsShort && `coverage below ${least}%`,
  ];
  const rest = [
    notes && counted(notes, "note"),
    known && `${figure(known)} known`,
    silenced && `${figure(silenced)} silenced`,
  ];
  const calm = report.findings.length === 0 ? "No findings" : known ? "Nothing new" : "No errors or warnings";
  return {
    tone: /** @type {"error" | "warning" | "good"} */ (errors || fallsShort ? "error" : warnings ? "warning" : "good"),
    headline: capitalised(failures.filter(Boolean).join(", ")) || calm,
    rest: rest.filter(Boolean).join(", "),
  };
}

export function overview() {
  const { tone, headline, rest } = verdict();
  const { coverage, stats } = report;
  /** @type {(name: Child, ...value: Child[]) => Child} */
  const tile = (name, ...value) => make("div", {}, make("dt", {}, name), make("dd", {}, value));
  /** @type {(name: string, count: Count) => Child} */
  const coverageTile = (name, count) =>
    count.total > 0 &&
    tile(`${name} · ${figure(count.covered)} of ${figure(count.total)}`, percent(count), meter(count));
  return make(
    "section.overview",
    { "aria-label": "Summary" },
    make(
      `div.verdict.${tone}`,
      {},
      icon(tone),
      make("p", {}, make("strong", {}, headline), rest && make("span.quiet", {}, rest)),
    ),
    make(
      "dl",
      {},
      coverageTile("Lines", coverage.lines),
      coverageTile("Branches", headlineBranches()),
      tile("Actions", figure(stats.actions)),
      tile("Transactions", figure(stats.transactions)),
      tile("Def-use pairs", figure(stats.def_use_pairs)),
      tile("Time", duration(stats.seconds)),
    ),
  );
}
