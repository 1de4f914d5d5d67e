// Colours for Solidity, and for calls and values, which are written alike.

import { make } from "./dom.js";

const KEYWORDS =
  "abstract anonymous as assembly assert break calldata case catch constant constructor continue contract default delete " +
  "do else emit enum error event external fallback for function if immutable import indexed interface internal is let " +
  "library mapping memory modifier new override payable pragma private public pure receive require return returns revert " +
  "storage struct switch throw transient try type unchecked using var view virtual while";

/** A comment or a string that is never closed runs to its end, so that no pattern has to go back. */
const TOKENS = Object.entries({
  comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
  string: /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/,
  literal:
    /\b(?:0x[\da-fA-F_]+|\d[\d_]*(?:\.\d+)?(?:e-?\d+)?|true|false|ether|gwei|wei|seconds|minutes|hours|days|weeks)\b/,
  keyword: new RegExp(`\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b`),
  type: /\b(?:address|bool|string|bytes\d*|u?int\d*|msg|block|tx|abi|this|super)\b/,
  callee: /\b[A-Za-z_]\w*(?=[({])/,
  word: /\w+/,
});
const TOKEN = new RegExp(`${TOKENS.map(([, pattern]) => `(${pattern.source})`).join("|")}|[^]`, "g");

/**
 * The text as lines of plain and coloured pieces.
 * @param {string} text
 */
export function tokenLines(text) {
  /** @type {{ kind?: string, text: string }[][]} */
  const lines = [[]];
  for (const match of text.matchAll(TOKEN)) {
    const kind = TOKENS.find(([name], index) => match[index + 1] && name !== "word")?.[0];
    match[0].split("\n").forEach((piece, index) => {
      if (index > 0) lines.push([]);
      const line = lines[lines.length - 1];
      const last = line.at(-1);
      if (last && last.kind === kind) last.text += piece;
      else line.push({ kind, text: piece });
    });
  }
  return lines;
}

/** @param {{ kind?: string, text: string }[]} line */
export const coloured = (line) => line.map(({ kind, text }) => (kind ? make(`span.${kind}`, {}, text) : text));

/** @param {string} text */
export const highlighted = (text) => tokenLines(text).map((line, index) => [index > 0 && "\n", coloured(line)]);
