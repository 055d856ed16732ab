// @ts-check
// Calls and changed tools that wait for a person.
import { Feed, post } from "./api.js";
import { fill, h, spelt, sync } from "./dom.js";
import { clock } from "./format.js";
import { jsonView } from "./json.js";
import { button, empty, heading, toast } from "./parts.js";

/** @type {Record<string, string>} */
export const choiceLabels = { once: "Approve once", session: "Approve for its session", always: "Always allow", no: "Deny" };

/** The menu's count and the view share one feed. @type {Set<(all: Approvals) => void>} */
const watchers = new Set();
/** @type {Approvals | undefined} */
let latest;
/** @type {Feed<Approvals>} */
const feed = new Feed(new AbortController().signal, 1500, (all) => {
  latest = all;
  for (const watcher of watchers) watcher(all);
});

/** @param {(count: number) => void} tell */
export function watchApprovals(tell) {
  watchers.add(({ calls, changes }) => tell(calls.length + changes.length));
  feed.follow("approvals");
}

/** @param {WaitingCall} call */
function waitingCall({ id, tool, user, reason, time, expires, arguments: args, choices }) {
  /** @param {string} choice */
  const decide = async (choice) => {
    await post("approvals/call", { id, choice }).finally(() => feed.refresh());
    toast(choice === "no" ? `Denied ${tool}.` : `Approved ${tool}. It runs when the identical call is made again.`);
  };
  return h("article", "card padded",
    h("header", "pane-title", h("h2", "", tool), h("small", "", `${id} · waits from ${clock(time)} until ${clock(expires)}`)),
    h("p", "", user ? `Called by ${user}. ` : "", `It needs confirmation because ${reason}.`),
    jsonView(args),
    h("div", "actions", choices.map((choice) => button(choiceLabels[choice], () => decide(choice), { once: "primary", no: "danger" }[choice]))));
}

/** @param {Change} change */
function changedTool(change) {
  const approve = async () => {
    await post("approvals/change", change).finally(() => feed.refresh());
    toast(`The change to ${change.id} is approved.`);
  };
  return h("article", "card padded",
    h("header", "pane-title", h("h2", "", change.id), h("small", "", "changed " + clock(change.time))),
    h("p", "", "Its server now describes this tool differently. A model reads the description, so check that it asks for nothing new."),
    h("pre", { className: "code diff", tabIndex: 0 }, change.diff.replace(/\p{Cf}/gu, spelt).trimEnd().split("\n").map((line, i) =>
      h("span", i < 2 || line.startsWith("@@") ? "place" : { "+": "added", "-": "removed" }[line[0]] ?? "", line + "\n"))),
    h("div", "actions", button("Approve the change", approve, "primary")));
}

/** @type {View} */
export function approvals(root, signal) {
  const calls = h("div", "stack"), changes = h("div", "stack"), foot = h("div");
  /** @param {Approvals} all */
  const draw = (all) => {
    sync(calls, all.calls, waitingCall);
    sync(changes, all.changes, changedTool);
    fill(foot, all.calls.length + all.changes.length === 0 && h("div", "card",
      empty("Nothing waits for you", "A call waits here when it needs confirmation and its host cannot ask. So does a tool whose definition has changed.")));
  };
  fill(root, heading("Approvals", "An approval holds for these exact arguments, and is used once."), calls, changes, foot);
  watchers.add(draw);
  signal.onabort = () => watchers.delete(draw);
  if (latest) draw(latest);
  return () => feed.refresh();
}
