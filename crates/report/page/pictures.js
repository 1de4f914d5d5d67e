// Pictures are embedded once each, as text, and decoded only when they come near the screen.

/** @import { Mark } from "./report.js" */
import { differences } from "./differences.js";
import { make } from "./dom.js";
import { embedded } from "./report.js";

/**
 * @typedef {object} Shot
 * @property {string} path
 * @property {string} caption
 * @property {Mark | null} [mark] The control that is about to be used.
 * @property {string} [twin] The path of the picture to compare it with.
 */

/** @type {Map<string, number>} */
const pictureNumbers = new Map(Object.entries(embedded("pictures")));

/** @param {string} path */
export const hasPicture = (path) => pictureNumbers.has(path);

/** @type {(one: string, other?: string) => boolean} */
export const isSamePicture = (one, other = "") => pictureNumbers.get(one) === pictureNumbers.get(other);

/** @param {string} path */
async function addressOf(path) {
  const holder = () => document.getElementById(`picture-${pictureNumbers.get(path)}`);
  // Until something follows it, the browser may have read only a part of it.
  while (!holder()?.nextSibling && document.readyState === "loading") await new Promise((go) => setTimeout(go, 30));
  return holder()?.textContent ?? "";
}

/** @param {string} path */
async function pixelsOf(path) {
  const image = new Image();
  image.src = await addressOf(path);
  await image.decode();
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("no canvas");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height);
}

/** @param {Mark} mark */
const variablesOf = ({ left, top, width, height }) => ({
  "--left": left,
  "--top": top,
  "--width": width,
  "--height": height,
});

/** @param {Shot} shot */
export function picture({ path, caption, mark, twin }) {
  const image = make("img", { alt: caption, decoding: "async" });
  const frame = mark
    ? make("span.picture.marked", variablesOf(mark), image, make("span.mark"))
    : make("span.picture", {}, image);
  const nearScreen = new IntersectionObserver(
    async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      nearScreen.disconnect();
      image.setAttribute("src", await addressOf(path));
      if (!twin) return;
      // A picture that cannot be decoded shows its caption, and gets no marks.
      const pair = await Promise.all([pixelsOf(path), pixelsOf(twin)]).catch(() => null);
      if (pair) frame.append(...differences(...pair).map((area) => make("span.mark.change", variablesOf(area))));
    },
    { rootMargin: "200px" },
  );
  nearScreen.observe(frame);
  return frame;
}
