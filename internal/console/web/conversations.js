// @ts-check
// The agent's conversations, each as a timeline of model and tool steps.
import { Feed } from "./api.js";
import { fill, h, sync } from "./dom.js";
import { clock, count, duration, number } from "./format.js";
import { jsonView } from "./json.js";
import { badge, bar, empty, facts, folded, heading, paneTitle, section } from "./parts.js";
import { blockView } from "./result.js";
import { address, current, markCurrent } from "./route.js";

/** @typedef {{step: Step, args?: string, from: number, share: number}} Placed */

/** Places each step within its turn, which runs from a question to its answer. @param {Step[]} steps @returns {Placed[]} */
function place(steps) {
  /** @type {Step[][]} */
  const turns = [];
  for (const step of steps) {
    if (step.message.role === "user" || turns.length === 0) turns.push([]);
    turns[turns.length - 1].push(step);
  }
  /** @type {Step["message"]["calls"]} */
  let asked;
  return turns.flatMap((turn) => {
    const start = Date.parse(turn[0].time), length = Math.max(1, ...turn.map((step) => Date.parse(step.time) + step.ms - start));
    return turn.map((step) => {
      asked = step.message.calls ?? asked;
      const args = asked?.find(({ id }) => id === step.message.call_id)?.arguments;
      return { step, args, from: (Date.parse(step.time) - start) / length, share: step.ms / length };
    });
  });
}

/** @param {Placed} placed */
function stepView({ step: { message, name, ms, usage }, args, from, share }) {
  const images = message.images?.map((image) => blockView({ type: "image", mimeType: image.mime_type, data: image.data }));
  const said = message.text && h("p", "said", message.text);
  if (message.role === "user") return h("li", "user", h("header", "", h("b", "", "Question")), said, images);
  const tool = message.role === "tool";
  return h("li", message.role,
    h("header", "",
      h("span", "", h("b", "", name || "Model"), message.failed && badge("error"), usage && h("small", "", `${number(usage.input)} in, ${number(usage.output)} out`)),
      bar(["gap", from], [tool ? "main" : "own", share]), h("span", "figure", duration(1000 * ms))),
    tool
      ? folded(args ?? "Result", args && section("Arguments", jsonView(args)), section("Result", jsonView(message.text ?? ""), images))
      : [said, message.calls && h("p", "hint", "Calls " + message.calls.map((call) => call.name).join(", "))]);
}

/** @type {View} */
export function conversations(root, signal) {
  const rows = h("div", "rows"), foot = h("div"), pane = h("div", "pane card"), top = h("div"), timeline = h("ol", "timeline");
  /** @type {Feed<Conversation[]>} */
  const list = new Feed(signal, 2000, (all) => {
    sync(rows, all, ({ id, title, updated, entries }) =>
      h("a", { className: "row stacked", href: address("conversations", { id }) }, h("b", "", title), h("small", "", `${clock(updated)} · ${count(entries, "step")}`)));
    markCurrent(rows);
    fill(foot, all.length === 0 && empty("No conversations yet", "Each question to the agent shows here as a timeline of model and tool steps.", 'patchbay ask "What OS is this?"'));
  });
  /** @type {Feed<Step[]>} */
  const detail = new Feed(signal, 2000, (steps) => {
    /** @param {(step: Step) => number | undefined} measure */
    const total = (measure) => steps.reduce((all, step) => all + (measure(step) ?? 0), 0);
    /** @param {string} role */
    const timeOf = (role) => duration(1000 * total((step) => (step.message.role === role ? step.ms : 0)));
    fill(top, paneTitle("Conversation " + current().params.get("id"), address("conversations")), facts({
      "In the model": timeOf("assistant"),
      "In tools": timeOf("tool"),
      "Tokens in": `${number(total((step) => step.usage?.input))} (${number(total((step) => step.usage?.cached))} cached)`,
      "Tokens out": number(total((step) => step.usage?.output)),
    }));
    sync(timeline, place(steps), stepView);
    if (!timeline.isConnected) fill(pane, top, timeline);
  }, pane);
  fill(root, heading("Agent", "Conversations from patchbay ask and chat, step by step."), h("div", "split picker", h("div", "list card", rows, foot), pane));
  list.follow("conversations");
  return (params) => {
    const id = params.get("id");
    detail.follow(id ? `conversations/${encodeURIComponent(id)}` : "");
    if (!id) fill(pane);
    markCurrent(rows);
  };
}
