// Small parts that several views use.

/** @import { Child } from "./dom.js" */
/** @import { Count } from "./report.js" */
import { draw, fill, make } from "./dom.js";

const ICONS = {
  error: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5ZM5.75 5.75l4.5 4.5m0-4.5-4.5 4.5",
  warning: "M8 2.25 14.25 13.5H1.75ZM8 6.5v3m0 2v.01",
  note: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5ZM8 7.5V11m0-6v.01",
  known: "M4 2.25h8v11.5L8 10.75l-4 3Z",
  silenced: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5ZM3.75 12.25l8.5-8.5",
  good: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5ZM5.25 8.25l2 2 3.5-4",
  copy: "M6 6h7.5v7.5H6ZM10 3.5v-1H2.5V10h1",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Zm3.5 8 3 3",
  previous: "M10 3 5 8l5 5",
  next: "m6 3 5 5-5 5",
  close: "m3.5 3.5 9 9m0-9-9 9",
  theme: "M13.5 9.5A5.75 5.75 0 1 1 6.5 2.5a5 5 0 0 0 7 7Z",
  river: "M2.5 5.5c2-2.5 3.5 2.5 5.5 0s3.5 2.5 5.5 0M2.5 10.5c2-2.5 3.5 2.5 5.5 0s3.5 2.5 5.5 0",
};

/** @param {keyof typeof ICONS} name */
export const icon = (name) =>
  draw("svg", { class: `icon ${name}`, viewBox: "0 0 16 16", "aria-hidden": true }, draw("path", { d: ICONS[name] }));

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => void} click
 */
export const iconButton = (name, label, click) =>
  make("button.button.square", { "aria-label": label, title: label, click }, icon(name));

/** @param {string} text For screen readers only. */
export const spoken = (text) => make("span.spoken", {}, text);

/** @param {Count} count */
export function meter({ covered, total }) {
  const share = total ? covered / total : 0;
  const grade = share >= 0.8 ? "good" : share >= 0.5 ? "warning" : "error";
  return make(`span.meter.${grade}`, { "--share": share, "aria-hidden": true });
}

/**
 * A part of a view, under a heading.
 * @param {"h2" | "h3"} level
 * @param {string} title
 * @param {Child} note
 * @param {Child[]} content
 */
export const section = (level, title, note, ...content) =>
  make("section.section", {}, make("header", {}, make(level, {}, title), note && make("p.quiet", {}, note)), content);

/**
 * @param {keyof typeof ICONS} name
 * @param {string} title
 * @param {Child} text
 */
export const emptyState = (name, title, text) =>
  make("div.empty", {}, icon(name), make("strong", {}, title), make("p.quiet", {}, text));

/**
 * Text to paste elsewhere, with a button that copies it.
 * @param {string} text
 * @param {string} name
 */
export function copyable(text, name) {
  const code = make("code", {}, text);
  const label = make("span", { "aria-live": "polite" }, "Copy");
  async function click() {
    try {
      await navigator.clipboard.writeText(text);
      fill(label, "Copied");
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(code);
      fill(label, "Selected");
    }
    setTimeout(() => fill(label, "Copy"), 2000);
  }
  const button = make("button.button", { click }, icon("copy"), label, spoken(` ${name}`));
  return make("div.copyable", {}, make("pre", {}, code), button);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  /** @type {(tag: string, cells: Child[]) => Child} */
  const row = (tag, cells) =>
    make(
      "tr",
      {},
      cells.map((cell) => make(tag, {}, cell)),
    );
  return make(
    "table",
    {},
    make("thead", {}, row("th", headings)),
    make(
      "tbody",
      {},
      rows.map((it) => row("td", it)),
    ),
  );
}

/**
 * The figures behind a picture, built when they are asked for.
 * @param {string[]} headings
 * @param {() => Child[][]} rows
 */
export function asTable(headings, rows) {
  const body = make("div");
  const toggle = () => fill(body, table(headings, rows()));
  return make("details", { toggle }, make("summary", {}, "As a table"), body);
}
