// Pictures as large as the window allows.

/** @import { Child } from "./dom.js" */
/** @import { Shot } from "./pictures.js" */
import { fill, make } from "./dom.js";
import { picture } from "./pictures.js";
import { iconButton } from "./widgets.js";

/** @typedef {Shot & { details?: () => Child }} Slide */

/**
 * A small picture that opens the viewer.
 * @param {Slide[]} slides
 * @param {number} index
 */
export const thumbnail = (slides, index) =>
  make(
    "button.thumbnail",
    { "aria-label": `Enlarge: ${slides[index].caption}`, click: () => openViewer(slides, index) },
    picture(slides[index]),
  );

/**
 * @param {Slide[]} slides
 * @param {number} index
 */
function openViewer(slides, index) {
  const [caption, stage] = [make("p", { "aria-live": "polite" }), make("div.stage")];
  /** @param {number} step */
  function move(step) {
    index = (index + step + slides.length) % slides.length;
    const slide = slides[index];
    fill(caption, make("strong", {}, slide.caption), make("span.quiet", {}, ` ${index + 1} of ${slides.length}`));
    fill(stage, picture(slide), slide.details?.());
  }
  /** @param {KeyboardEvent} event */
  function keydown({ key }) {
    if (key === "ArrowLeft" || key === "ArrowRight") move(key === "ArrowLeft" ? -1 : 1);
  }
  const close = () => dialog.close();
  const arrows = [iconButton("previous", "Previous", () => move(-1)), iconButton("next", "Next", () => move(1))];
  const dialog = /** @type {HTMLDialogElement} */ (
    make(
      "dialog.viewer",
      {
        "aria-label": "Pictures",
        keydown,
        close: () => dialog.remove(),
        click: (it) => it.target === dialog && close(),
      },
      make("header", {}, caption, slides.length > 1 && arrows, iconButton("close", "Close", close)),
      stage,
    )
  );
  move(0);
  document.body.append(dialog);
  addEventListener("hashchange", close, { once: true });
  dialog.showModal();
}
