// One source file, with its coverage, the reason for each miss, and the findings that lead to it.

/** @import { Child } from "./dom.js" */
/** @import { Branch, Count, Miss, SourceFile } from "./report.js" */
import { make } from "./dom.js";
import { findingLink, sourceLink } from "./links.js";
import { report } from "./report.js";
import { coloured, tokenLines } from "./solidity.js";
import { emptyState, icon, meter, section, spoken } from "./widgets.js";
import { figure, percent } from "./words.js";

/** The browser lays out only those blocks of this many lines that are near the screen. */
const BLOCK = 100;
/** A longer list starts folded, so that the source is in view. */
const FEW_GAPS = 4;

/** @param {SourceFile} file */
export function listing(file) {
  const misses = report.missed_branches.filter((miss) => miss.file === file.path);
  const unused = file.function_hits.filter(({ hits }) => hits === 0);
  /** @type {(line: number, content: Child) => Child} */
  const jump = (line, content) =>
    make("li.call", {}, make("a.label", { href: sourceLink(file.path, line) }, `Line ${line}`), content);
  const gaps = [
    ...misses.map((miss) => ({ line: miss.line, content: missNote(miss) })),
    ...unused.map(({ name, line }) => ({ line, content: make("p", {}, make("code", {}, name), " was never called.") })),
  ].sort((one, other) => one.line - other.line);
  const gapList = make(
    "ul.rows.card",
    {},
    gaps.map(({ line, content }) => jump(line, content)),
  );
  return make(
    "article.listing",
    {},
    make("h2", { tabindex: -1 }, file.path),
    make(
      "p.totals",
      {},
      total("Lines", file.lines),
      total("Branches", file.branches),
      total("Functions", file.functions),
    ),
    gaps.length > 0 &&
      (file.source
        ? make(
            "details",
            { open: gaps.length <= FEW_GAPS || undefined },
            make("summary", {}, `What never ran (${figure(gaps.length)})`),
            gapList,
          )
        : section("h3", "What never ran", null, gapList)),
    file.source
      ? sourceCode(file, misses)
      : emptyState("note", "No source text", "The run that wrote this report did not keep it."),
  );
}

/** @type {(name: string, count: Count) => Child} */
const total = (name, count) =>
  count.total > 0 &&
  make(
    "span",
    {},
    `${name} `,
    meter(count),
    make("strong", {}, percent(count)),
    make("span.quiet", {}, ` ${figure(count.covered)} of ${figure(count.total)}`),
  );

/** @param {Miss} miss */
function missNote({ condition, side, reason, explanation }) {
  const outcome = side === "true" || side === "false" ? ` was never ${side}. ` : " has a side that never ran. ";
  return make(
    "p",
    {},
    make("code", {}, condition),
    make("strong", {}, outcome),
    `${explanation} `,
    make("span.badge.plain", {}, reason),
  );
}

/**
 * @param {SourceFile} file
 * @param {Miss[]} misses
 */
function sourceCode({ path, source, line_hits: lineHits, branch_hits: branchHits }, misses) {
  const hitsAt = new Map(lineHits);
  const branchesAt = Map.groupBy(branchHits, (branch) => branch.line);
  const missesAt = Map.groupBy(misses, (miss) => miss.line);
  const failures = report.findings.filter((finding) => finding.stack[0]?.path === path);
  const findingsAt = Map.groupBy(failures, (finding) => finding.stack[0].line);

  const rows = tokenLines(source.replaceAll("\r\n", "\n").replace(/\n$/, "")).map((tokens, index) => {
    const line = index + 1;
    const hits = hitsAt.get(line);
    const state = hits === 0 ? "error" : missesAt.has(line) ? "warning" : hits ? "good" : "idle";
    return make(
      `div.line.${state}`,
      { id: `line-${line}`, tabindex: -1 },
      make("a.number", { href: sourceLink(path, line), tabindex: -1, "aria-label": `Line ${line}` }, String(line)),
      make(
        "span.hits",
        {},
        hits !== undefined && [spoken("ran "), `${hits < 1e4 ? hits : `${Math.floor(hits / 1e3)}k`}×`],
      ),
      make("code", { "--indent": tokens[0]?.text.search(/\S|$/) ?? 0 }, coloured(tokens)),
      branchesAt.has(line) && make("span.sides", {}, branchesAt.get(line)?.map(sides)),
      missesAt.get(line)?.map((miss) => make("div.remark.warning", {}, icon("warning"), missNote(miss))),
      findingsAt
        .get(line)
        ?.map(({ id, title, severity }) =>
          make(`div.remark.${severity}`, {}, icon(severity), make("a", { href: findingLink(id) }, title)),
        ),
    );
  });
  const blocks = Array.from({ length: Math.ceil(rows.length / BLOCK) }, (_, index) => {
    const block = rows.slice(index * BLOCK, (index + 1) * BLOCK);
    return make("div.block", { "--lines": block.length }, block);
  });
  return make("div.code.card", {}, blocks);
}

/** @param {Branch} branch */
function sides({ condition, hits, is_truth_known: isTruthKnown }) {
  const names = isTruthKnown ? ["true", "false"] : ["taken", "not taken"];
  const side = hits.map((count, index) =>
    make(`span.${count ? "good" : "warning"}`, {}, `${names[index]} ${figure(count)}`),
  );
  return make("span.branch", { title: condition }, side);
}
