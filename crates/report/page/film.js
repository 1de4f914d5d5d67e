// A finding's steps as a strip of stills.

/** @import { Call, Finding } from "./report.js" */
import { make } from "./dom.js";
import { hasPicture, isSamePicture } from "./pictures.js";
import { highlighted } from "./solidity.js";
import { thumbnail } from "./viewer.js";
import { section } from "./widgets.js";
import { capitalised, counted, stressed } from "./words.js";

/** @param {Finding} finding */
export function filmStrip({ steps, film }) {
  // A wait that changed nothing needs no frame.
  const stills = film.filter(
    ({ picture, mark, calls }, index) =>
      hasPicture(picture) && (mark || calls.length > 0 || !isSamePicture(picture, film[index + 1]?.picture)),
  );
  if (stills.length === 0) return section("h3", "Steps", null, make("div.card.padded", {}, stepList(steps, 0)));
  const slides = stills.map(({ step, picture, mark, calls }) => ({
    path: picture,
    mark,
    caption: step === null ? "In the end" : `Step ${step + 1}: ${steps[step]}`,
    details: () =>
      calls.length > 0 &&
      make(
        "ul.rows",
        {},
        calls.map((call) => callRow(call)),
      ),
  }));
  // A step with no still of its own is told under the next one, or under the last.
  const ends = stills.map(({ step }, index) =>
    step === null || index + 1 === stills.length ? steps.length : step + 1,
  );
  const frames = stills.map(({ step, calls }, index) => {
    const start = ends[index - 1] ?? 0;
    return make(
      "li.frame",
      {},
      thumbnail(slides, index),
      start < ends[index] && stepList(steps.slice(start, ends[index]), start),
      step === null && make("p.ending", {}, "In the end"),
      calls.map(({ call }) => make("code.sent", { title: call }, call.replace(/^[^(]*\.|[({].*/gs, ""), "()")),
    );
  });
  const note = `${counted(steps.length, "step")}. Each still shows the page just before its step.`;
  return section("h3", "Steps", note, make("ul.film", { "--frames": frames.length }, frames));
}

/**
 * @param {string[]} steps
 * @param {number} start The index of the first.
 */
function stepList(steps, start) {
  /** @type {(step: string, index: number) => HTMLElement} */
  const item = (step, index) =>
    make(
      "li",
      {},
      make("span.number", {}, String(start + index + 1)),
      make("span", {}, stressed(capitalised(step), /("(?:\\.|[^"\\])*")/, "strong")),
    );
  return make("ol.steps", {}, steps.map(item));
}

/**
 * @param {Pick<Call, "call" | "outcome"> & Partial<Call>} call
 * @param {string} [label]
 */
export const callRow = ({ call, outcome, mined }, label) =>
  make(
    "li.call",
    {},
    label && make("span.label", {}, label),
    make(
      "div",
      {},
      make("code", {}, highlighted(call)),
      make("code.quiet", {}, mined === false && "in the wallet's preview: ", outcome),
    ),
    mined !== undefined && make(`span.badge.${mined ? "accent" : "plain"}`, {}, mined ? "mined" : "not mined"),
  );
