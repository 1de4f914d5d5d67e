// The view of the contracts' coverage.

/** @import { Route, View } from "./links.js" */
/** @import { Count, SourceFile } from "./report.js" */
import { make } from "./dom.js";
import { sourceLink } from "./links.js";
import { listing } from "./listing.js";
import { report } from "./report.js";
import { splitView } from "./split.js";
import { emptyState, meter, table } from "./widgets.js";
import { figure, percent } from "./words.js";

/** @returns {View} */
export function sourcesView() {
  const { files, bytecode } = report.coverage;
  const entries = files.toSorted((one, other) => Number(one.dependency) - Number(other.dependency)).map(fileEntry);
  if (entries.length === 0) {
    const text = "Name the compiler's build-info under “artifacts” in sungari.toml, to see lines and branches here.";
    return {
      root: make("div.sheet", {}, emptyState("note", "No Solidity sources", text), bytecode.length > 0 && bareCode()),
    };
  }
  if (bytecode.length > 0) {
    const summary = make("span.name", {}, "Code with no source");
    const text = () => bytecode.map(({ contract, code }) => `${contract} ${code}`).join("\n");
    entries.push({ key: "bytecode", link: sourceLink("bytecode"), group: "Bytecode", summary, text, open: bareCode });
  }
  const { root, show } = splitView("sources", entries);
  /** @param {Route} route */
  function showLine(route) {
    show(route);
    root.querySelector(".line.chosen")?.classList.remove("chosen");
    const line = document.getElementById(`line-${route.line}`);
    line?.classList.add("chosen");
    line?.scrollIntoView();
    line?.focus({ preventScroll: true });
  }
  return { root, show: showLine };
}

/** @param {SourceFile} file */
function fileEntry(file) {
  const cut = file.path.lastIndexOf("/") + 1;
  return {
    key: file.path,
    link: sourceLink(file.path),
    group: file.dependency ? "Package" : "Own",
    summary: make(
      "span.file",
      {},
      make("span.name", {}, file.path.slice(cut)),
      make("code.quiet", {}, file.path.slice(0, cut)),
      share("lines", file.lines),
      share("branches", file.branches),
    ),
    text: () => `${file.path}\n${file.source}`,
    open: () => listing(file),
  };
}

/** @type {(name: string, count: Count) => HTMLElement | false} */
const share = (name, count) =>
  count.total > 0 && make("span.share.quiet", {}, meter(count), `${percent(count)} ${name}`);

function bareCode() {
  const rows = report.coverage.bytecode.map(({ code, contract, edges }) => [
    make("code", {}, contract ?? `unknown (${code})`),
    [meter(edges), ` ${percent(edges)}`],
    `${figure(edges.covered)} of ${figure(edges.total)}`,
  ]);
  return make(
    "article.listing",
    {},
    make("h2", { tabindex: -1 }, "Code with no source"),
    make("p.totals.quiet", {}, "It is counted by the two sides of each JUMPI."),
    table(["Contract", "Coverage", "Sides"], rows),
  );
}
