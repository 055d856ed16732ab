// @ts-check
import { parse } from "./json.js";

/** Quotes a word for a POSIX shell. @param {string} word */
function quote(word) {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word;
  if (!/[\0-\x1f\x7f]/.test(word)) return `'${word.replaceAll("'", `'\\''`)}'`;
  // A terminal would obey a control code as it is pasted.
  return `$'${word.replace(/[\0-\x1f\x7f'\\]/g, (c) => "\\" + c.charCodeAt(0).toString(8).padStart(3, "0"))}'`;
}

/** The command that makes the same request. @param {Kind} kind @param {string} name @param {string} args JSON @param {Session} session */
export function shellCommand(kind, name, args, session) {
  const values = parse(args), flags = session.config ? ["--config", session.config] : [], words = [name];
  if (kind === "prompts") {
    words.push(...Object.entries(values).map(([key, value]) => `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`));
  }
  const json = kind === "tools" && Object.keys(values).length ? ["--args", JSON.stringify(values)] : [];
  const rest = words.some((word) => word.startsWith("-")) ? [...json, ...flags, "--", ...words] : [...words, ...json, ...flags];
  return ["patchbay", kind === "tools" ? "call" : kind, ...rest].map(quote).join(" ");
}
