// The pictures of the page that a finding's experiment compared.

/** @import { Finding } from "./report.js" */
import { make } from "./dom.js";
import { hasPicture } from "./pictures.js";
import { thumbnail } from "./viewer.js";
import { section } from "./widgets.js";
import { capitalised } from "./words.js";

/** By the name that ends a screenshot's path. */
const CAPTIONS = new Map([
  ["success-twin", "When the transaction succeeds"],
  ["pending-twin", "While the transaction is pending"],
  ["changed-twin", "When the transaction fails or is replaced"],
  ["live", "The page, left open"],
  ["reloaded", "The page after a reload"],
  ["clean-profile", "The page in a clean browser profile"],
  ["stuck", "The page once it is stuck"],
  ["typed", "With the amount that was typed"],
  ["maximum", "With the amount that the page filled in"],
  ["double-click", "After the double click"],
  ["other-chain", "With the wallet on another chain"],
  ["switched", "After the switch of accounts"],
  ["after", "After the last step"],
]);

/** @param {string} path */
const shotName = (path) => /^[^-]*-\d+-(.*)\.\w+$/.exec(path)?.[1] ?? path;

/**
 * The usual outcome comes first, and the one that shows the bug beside it.
 * @param {string} path
 */
const rank = (path) => Number(shotName(path) === "pending-twin") - Number(shotName(path) === "success-twin");

/** @param {Finding} finding */
export function twins({ screenshots }) {
  const paths = screenshots.filter(hasPicture).sort((one, other) => rank(one) - rank(other));
  const slides = paths.map((path, index) => ({
    path,
    caption: CAPTIONS.get(shotName(path)) ?? capitalised(shotName(path).replaceAll("-", " ")),
    twin: paths[index === 0 ? 1 : 0],
  }));
  const figures = slides.map(({ caption }, index) =>
    make("figure", {}, make("figcaption", {}, caption), thumbnail(slides, index)),
  );
  const [title, note] =
    slides.length > 1 ? ["Side by side", "Boxes mark what differs from the first."] : ["The page", null];
  return slides.length > 0 && section("h3", title, note, make("div.twins", {}, figures));
}
