import { utils } from "web3";

/** @param {bigint} wei */
export const showEther = (wei) => `${utils.fromWei(wei, "ether").replace(/\.$/, "")} ETH`;

/** @param {bigint | number} seconds */
export const showTime = (seconds) =>
  new Date(Number(seconds) * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {string} address */
export const showAddress = (address) => `${address.slice(0, 6)}…${address.slice(-4)}`;

/**
 * @param {string} text
 * @returns {bigint | null} Null unless the text is a plain decimal number.
 */
export const parseEther = (text) =>
  /^\d{1,9}(\.\d{1,18})?$/.test(text.trim()) ? BigInt(utils.toWei(text.trim(), "ether")) : null;
