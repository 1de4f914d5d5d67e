// Where two pictures of the same window differ. Often it is one line of text, which a small picture hides.

/** @import { Mark } from "./report.js" */

/** In pixels. Changes in cells that touch are one area. */
const CELL = 16;
/** Of 255. Below it, a change is taken for a fade or a shadow. */
const NOTICEABLE = 40;

/**
 * @param {ImageData} one
 * @param {ImageData} other
 * @returns {Mark[]} None if so much differs that marks would tell nothing.
 */
export function differences({ width, height, data }, other) {
  if (width !== other.width || height !== other.height) return [];
  // A spare column keeps the end of one row apart from the start of the next.
  const columns = Math.ceil(width / CELL) + 1;
  /** @type {Set<number>} */
  const cells = new Set();
  for (let at = 0; at < data.length; at++) {
    if (Math.abs(data[at] - other.data[at]) < NOTICEABLE) continue;
    const pixel = at >> 2;
    cells.add(Math.floor(pixel / width / CELL) * columns + Math.floor((pixel % width) / CELL));
  }
  if (cells.size * CELL * CELL > (width * height) / 4) return [];

  const marks = [];
  for (const first of cells) {
    cells.delete(first);
    const area = [first];
    for (const cell of area) {
      const neighbours = [-columns, 0, columns].flatMap((row) => [-1, 0, 1].map((column) => cell + row + column));
      area.push(...neighbours.filter((neighbour) => cells.delete(neighbour)));
    }
    const [left, across] = extent(
      area.map((cell) => cell % columns),
      width,
    );
    const [top, down] = extent(
      area.map((cell) => Math.floor(cell / columns)),
      height,
    );
    marks.push({ left, top, width: across, height: down });
  }
  return marks;
}

/**
 * The start and the length of these rows or columns, as fractions of the picture's size.
 * @param {number[]} cells
 * @param {number} size
 */
function extent(cells, size) {
  const start = Math.min(...cells);
  return [(start * CELL) / size, ((Math.max(...cells) + 1 - start) * CELL) / size];
}
