// Numbers and sentences for people.

/** @import { Count } from "./report.js" */
import { make } from "./dom.js";

/** @param {number} number */
export const figure = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");

/**
 * @param {number} number
 * @param {string} one
 */
export const counted = (number, one, many = `${one}s`) => `${figure(number)} ${number === 1 ? one : many}`;

/**
 * Rounded down, so that only full coverage looks full.
 * @param {Count} count
 */
export const percent = ({ covered, total }) => (total ? `${Math.floor((covered * 100) / total)}%` : "–");

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  return whole < 120
    ? `${Number(seconds.toFixed(1))} s`
    : `${Math.floor(whole / 60)} min${whole % 60 ? ` ${whole % 60} s` : ""}`;
}

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Wraps what the pattern's one group matches in an element.
 * @param {string} text
 * @param {RegExp} pattern
 * @param {string} selector
 */
export const stressed = (text, pattern, selector) =>
  text.split(pattern).map((part, index) => (index % 2 ? make(selector, {}, part) : part));
