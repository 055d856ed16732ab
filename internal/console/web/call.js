// @ts-check
// One recorded call.
import { h } from "./dom.js";
import { duration, size } from "./format.js";
import { jsonView, textView, tryParse } from "./json.js";
import { badge, bar, button, copyButton, facts, paneTitle, section } from "./parts.js";
import { changed } from "./route.js";
import { shellCommand } from "./shell.js";
import { kindOf, openInTry } from "./try.js";

/** What stands for a secret in the record. */
const mask = "[masked by patchbay]";

/** @param {CallRecord} call @param {Session} session */
export function callDetail(call, session) {
  const args = call.arguments || "{}";
  return [
    paneTitle(call.tool, changed({ id: "" }), badge(call.outcome)),
    facts({
      Decision: call.decision || (call.outcome === "ok" ? "allowed" : "none: it did not reach the rules"),
      Server: call.server,
      Door: call.door,
      User: call.user,
      Time: new Date(call.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" }),
      Result: call.size > 0 && size(call.size),
    }),
    call.outcome !== "started" && timing(call),
    call.error && section("Error", textView(call.error)),
    call.given
      ? h("div", "pair", section("Arguments as given", jsonView(call.given)), section("After repair", jsonView(args)))
      : section("Arguments", jsonView(args)),
    repeat(call, args, session),
  ];
}

/** @param {CallRecord} call */
function timing({ duration_us: all, in_server_us: server }) {
  const own = Math.max(0, all - server);
  return section(`Took ${duration(all)}`,
    bar(["own", own / all], ["main", server / all]),
    h("p", "legend", h("span", "own", `${duration(own)} in Patchbay`), h("span", "main", `${duration(server)} in the server`)));
}

/** @param {CallRecord} call @param {string} args @param {Session} session */
function repeat(call, args, session) {
  const kind = kindOf(call.method), masked = args.includes(mask);
  if (!kind) return null;
  if (tryParse(args) === undefined) return h("p", "hint", "The record keeps only the start of these arguments, so the call cannot be run again.");
  return [
    masked && h("p", "hint", "A secret in these arguments was masked. Put it back to run the call again."),
    h("div", "actions",
      !masked && button("Run again", () => openInTry(kind, call.tool, { args, run: true }), "primary"),
      button("Edit and run", () => openInTry(kind, call.tool, { args, run: false })),
      copyButton("Copy as command", () => shellCommand(kind, call.tool, args, session))),
  ];
}
