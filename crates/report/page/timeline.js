// How coverage and findings grew during the run.

/** @import { Moment } from "./report.js" */
import { draw, fill, make } from "./dom.js";
import { headlineBranches, report } from "./report.js";
import { asTable, section } from "./widgets.js";
import { duration, figure } from "./words.js";

export function timelineCharts() {
  const moments = report.timeline;
  const charts = [
    chart("Branches", "good", moments, "branches", headlineBranches().total),
    chart("Def-use pairs", "accent", moments, "def_use_pairs"),
    chart("Findings", "error", moments, "findings"),
  ];
  const rows = () =>
    moments.map((it) => [duration(it.seconds), ...[it.branches, it.def_use_pairs, it.findings].map(figure)]);
  return section(
    "h2",
    "Coverage over time",
    "A line that still climbs at the end asks for a longer run.",
    make("div.charts", {}, charts),
    asTable(["Time", "Branches", "Def-use pairs", "Findings"], rows),
  );
}

/**
 * @param {string} title
 * @param {string} tone
 * @param {Moment[]} moments
 * @param {keyof Moment} key
 * @param {number} total The most that there can be, if that is known.
 */
function chart(title, tone, moments, key, total = 0) {
  const last = moments[moments.length - 1];
  const end = Math.max(last.seconds, report.stats.seconds) || 1;
  const top = moments.reduce((most, moment) => Math.max(most, moment[key]), total) || 1;
  const stairs = `M0 1${moments.map((moment) => `H${moment.seconds / end}V${1 - moment[key] / top}`).join("")}H1`;
  const reading = make("span");
  /** @type {(value: number, note: string) => void} */
  const read = (value, note) => void fill(reading, make("strong", {}, figure(value)), make("span.quiet", {}, note));
  const rest = () => read(last[key], total ? ` of ${figure(total)}` : "");
  /** @param {PointerEvent} event */
  function pointermove({ clientX }) {
    const { left, width } = plot.getBoundingClientRect();
    const share = (clientX - left) / width;
    plot.style.setProperty("--at", String(share));
    read(moments.findLast((moment) => moment.seconds <= share * end)?.[key] ?? 0, ` at ${duration(share * end)}`);
  }
  const reached = moments.find((moment) => moment[key] === last[key]) ?? last;
  const label = `Reached ${figure(last[key])} after ${duration(reached.seconds)}`;
  const plot = make(
    "div.plot",
    { role: "img", "aria-label": label, pointermove, pointerleave: rest },
    draw(
      "svg",
      { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
      draw("path", { class: "area", d: `${stairs}V1Z` }),
      draw("path", { d: stairs }),
    ),
  );
  rest();
  return make(
    `figure.chart.card.padded.${tone}`,
    {},
    make("figcaption", {}, title, reading),
    plot,
    make(
      "p.axis.quiet",
      { "aria-hidden": true },
      [0, end / 2, end].map((seconds) => make("span", {}, duration(seconds))),
    ),
  );
}
