// @ts-check
// JSON without loss: no number is rounded on its way through the page.
import { h, spelt } from "./dom.js";

/** Longer text is shown a piece at a time, and without colours. */
const pieceChars = 100_000;

/** Parses text, and keeps as written each number that JavaScript would change. @param {string} text @returns {any} */
export const parse = (text) => JSON.parse(text, (_, value, { source }) => (typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value));

/** @param {unknown} value @returns {value is Record<string, unknown>} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

/** Parses text if it is an object or an array. @param {string} text @returns {any} */
export function tryParse(text) {
  try {
    return /^\s*[[{]/.test(text) ? parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** One spelling for values that differ only in the order of their keys. @param {unknown} value */
export const canonical = (value) =>
  JSON.stringify(value, (_, part) => (isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part));

/** Shows text as it is. @param {string} text */
export function textView(text) {
  const view = h("pre", { className: "code", tabIndex: 0 });
  /** @param {number} from */
  const showFrom = (from) => {
    view.append(h("span", "", text.slice(from, from + pieceChars)));
    if (from + pieceChars >= text.length) return;
    const more = view.appendChild(h("button", { type: "button", className: "more" }, "Show more"));
    more.onclick = () => (more.remove(), showFrom(from + pieceChars));
  };
  showFrom(0);
  return view;
}

const token = /("(?:[^"\\]|\\.)*")(\s*:)?|\{\s*\}|\[\s*\]|[{}[\],]|[^\s"{}[\],]+/g;

/** Lays JSON out from its own tokens, and spells out what cannot be seen. Anything else is shown as it is. @param {string} text */
export function jsonView(text) {
  if (text.length > pieceChars || tryParse(text) === undefined) return textView(text);
  let depth = 0;
  const newLine = (change = 0) => "\n" + "  ".repeat(Math.min((depth += change), 40));
  return h("pre", { className: "code", tabIndex: 0 }, Array.from(text.matchAll(token), ([all, string, colon]) => {
    if (string) return [h("span", colon ? "key" : "string", string.replace(/\p{Cf}/gu, spelt)), colon && ": "];
    if (all === "{" || all === "[") return all + newLine(1);
    if (all === "}" || all === "]") return newLine(-1) + all;
    return all === "," ? all + newLine() : h("span", /^[[{]/.test(all) ? "" : "literal", all.replace(/\s/g, ""));
  }));
}
