// Comparing text, and reading the numbers in it.

/**
 * Replaces each number, address and hash with `#`.
 * @param {string} line
 */
export const masked = (line) => line.replace(/0x[\da-f]*(?:[.,…]+[\da-f]+)*|\p{N}+(?:[.,…]+\p{N}+)*/giu, "#");

/**
 * The lines, and each one that has no words once more with the line before it as its label.
 * @param {string[]} lines
 */
export const labelled = (lines) =>
  lines.flatMap((line, index) =>
    index === 0 || /\p{L}/u.test(masked(line)) ? line : [line, `${masked(lines[index - 1])} ${line}`],
  );

/**
 * What a person means by a typed amount, in its smallest unit. Undefined if no such amount can be sent.
 * @param {string} text Such as `1.5`, `1,5`, `1,000.5` or `1e3`.
 * @param {number} decimals
 */
export function units(text, decimals) {
  const plain = text.includes(".") ? text.replaceAll(",", "") : text.replace(",", ".");
  const [, whole, fraction = "", exponent = "0"] = /^(\d*)(?:\.(\d*?)0*)?(?:e(\d{1,2}))?$/i.exec(plain.trim()) ?? [];
  const zeros = decimals + Number(exponent) - fraction.length;
  return whole === undefined || zeros < 0 ? undefined : BigInt(whole + fraction + "0".repeat(zeros));
}
