// Which function reads the storage that which other wrote: writers on the left, and readers on the right.

/** @import { DefUse } from "./report.js" */
import { draw, fill, make } from "./dom.js";
import { report } from "./report.js";
import { asTable, emptyState, section, spoken } from "./widgets.js";
import { counted, figure } from "./words.js";

/**
 * @typedef {"writer" | "reader"} End
 * @typedef {[name: string, links: DefUse[]][]} Column
 */

export function defUseGraph() {
  const edges = report.def_use;
  const note = "Which function read storage that another had written. Choose one to see only its links.";
  if (edges.length === 0) {
    const text = report.stats.def_use_pairs
      ? "This report only counts the pairs."
      : "No call read what another had written.";
    return section("h2", "Def-use graph", null, emptyState("note", "No graph", text));
  }
  const holder = make("div.card.padded");
  /** @type {(end: End, name: string) => void} */
  function choose(end, name) {
    const chosen = holder.querySelector("[aria-pressed=true]");
    const isUndone = chosen?.getAttribute("data-node") === end + name;
    fill(holder, graph(isUndone ? edges : edges.filter((edge) => edge[end] === name), choose));
    const node = [...holder.querySelectorAll("button")].find((it) => it.dataset.node === end + name);
    node?.setAttribute("aria-pressed", String(!isUndone));
    node?.focus();
  }
  fill(holder, graph(edges, choose));
  const rows = () => edges.map(({ writer, reader, pairs }) => [writer, reader, figure(pairs)]);
  return section("h2", "Def-use graph", note, holder, asTable(["Writer", "Reader", "Pairs"], rows));
}

/**
 * @param {DefUse[]} edges
 * @param {(end: End, name: string) => void} choose
 */
function graph(edges, choose) {
  let writers = [...Map.groupBy(edges, (edge) => edge.writer)];
  let readers = [...Map.groupBy(edges, (edge) => edge.reader)];
  for (let round = 0; round < 4; round++) {
    readers = facing(readers, writers, "writer");
    writers = facing(writers, readers, "reader");
  }
  const [writerRows, readerRows] = [rowsOf(writers), rowsOf(readers)];
  const most = edges.reduce((most, edge) => Math.max(most, edge.pairs), 8);

  const curves = new Map(
    edges.map((edge) => {
      const from = ((writerRows.get(edge.writer) ?? 0) + 0.5) / writers.length;
      const to = ((readerRows.get(edge.reader) ?? 0) + 0.5) / readers.length;
      const d = `M0 ${from}C.5 ${from} .5 ${to} 1 ${to}`;
      return [edge, draw("path", { d, "stroke-width": 1.25 + (3 * edge.pairs) / most })];
    }),
  );
  const drawing = draw("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true }, [
    ...curves.values(),
  ]);

  /** @type {(end: End, name: string, links: DefUse[]) => HTMLElement} */
  function node(end, name, links) {
    /** @param {boolean} isLit */
    const light = (isLit) => () => links.forEach((edge) => curves.get(edge)?.classList.toggle("lit", isLit));
    const pairs = links.reduce((sum, edge) => sum + edge.pairs, 0);
    const partners = counted(links.length, end === "writer" ? "reader" : "writer");
    const cut = name.lastIndexOf(".", name.includes("(") ? name.indexOf("(") : undefined) + 1;
    return make(
      "button.node",
      {
        title: name,
        "aria-pressed": false,
        "data-node": end + name,
        click: () => choose(end, name),
        pointerenter: light(true),
        pointerleave: light(false),
        focus: light(true),
        blur: light(false),
      },
      make("code.quiet", {}, name.slice(0, cut)),
      make("code", {}, name.slice(cut)),
      make("span.quiet", {}, counted(pairs, "pair")),
      spoken(` with ${partners}`),
    );
  }
  /** @type {(end: End, label: string, nodes: Column) => HTMLElement[]} */
  const column = (end, label, nodes) => [
    make(`h3.${end}`, {}, label),
    make(
      `div.nodes.${end}`,
      {},
      nodes.map(([name, links]) => node(end, name, links)),
    ),
  ];
  return make("div.graph", {}, column("writer", "Written by", writers), drawing, column("reader", "Read by", readers));
}

/** @param {Column} column */
const rowsOf = (column) => new Map(column.map(([name], row) => [name, row]));

/**
 * Puts each function across from those that it is linked to, so that few curves cross.
 * @param {Column} column
 * @param {Column} opposite
 * @param {End} end That of the opposite column.
 */
function facing(column, opposite, end) {
  const rows = rowsOf(opposite);
  /** @param {DefUse[]} links */
  const meanRow = (links) => links.reduce((sum, edge) => sum + (rows.get(edge[end]) ?? 0), 0) / links.length;
  return column.toSorted((one, other) => meanRow(one[1]) - meanRow(other[1]));
}
