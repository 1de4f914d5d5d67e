import { formatUnits, parseUnits } from "viem";

export const ROW = 6;

/** @param {bigint} units */
export const showCrowns = (units) => `${formatUnits(units, 2)} CRN`;

/**
 * @param {string} text
 * @returns {bigint | null} Null unless the text is a plain number with at most two decimals.
 */
export const parseCrowns = (text) => (/^\d{1,7}(\.\d{1,2})?$/.test(text.trim()) ? parseUnits(text.trim(), 2) : null);

/** @param {bigint} seconds */
export const showTime = (seconds) =>
  new Date(Number(seconds) * 1000).toLocaleString("en-GB", { dateStyle: "full", timeStyle: "short" });

/** @param {number} seat */
export const showSeat = (seat) => `${"ABC"[Math.floor(seat / ROW)]}${(seat % ROW) + 1}`;
