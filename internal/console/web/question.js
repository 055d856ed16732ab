// @ts-check
// A question that comes back in place of a result: Patchbay's request for confirmation, or a server's own.
import { choiceLabels } from "./approvals.js";
import { fill, h } from "./dom.js";
import { schemaForm } from "./form.js";
import { button, problem } from "./parts.js";
import { messageView } from "./result.js";

/** @typedef {(response: object) => void} Answer */

/** @param {Question["params"]} params @param {Answer} answer */
function confirmation({ message, requestedSchema }, answer) {
  const choices = /** @type {string[]} */ (requestedSchema?.properties?.approve.enum);
  return [h("pre", "code", message), h("div", "actions", choices.map((approve) =>
    button(choiceLabels[approve] ?? approve, () => answer({ action: "accept", content: { approve } }), { once: "primary", no: "danger" }[approve])))];
}

/** @param {Schema} schema @param {(values: Record<string, unknown>) => void} send @param {Child} [other] */
function answerForm(schema, send, other) {
  const defaults = Object.fromEntries(Object.entries(schema.properties ?? {}).map(([name, property]) => [name, property.default]));
  const fields = schemaForm(schema, defaults), fault = h("div");
  const form = h("form", "", fields.node, fault, h("div", "actions", h("button", "primary", "Answer"), other));
  form.onsubmit = (event) => {
    event.preventDefault();
    try {
      send(fields.read());
    } catch (error) {
      fill(fault, problem(error));
    }
  };
  return form;
}

/** @param {Question["params"]} params @param {Answer} answer */
function elicitation({ message, mode, url = "", requestedSchema = {} }, answer) {
  const decline = button("Decline", () => answer({ action: "decline" }));
  if (mode !== "url") return [h("p", "said", message), answerForm(requestedSchema, (content) => answer({ action: "accept", content }), decline)];
  return [
    h("p", "said", message),
    h("p", "", /^https?:\/\//i.test(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, url) : url),
    h("div", "actions", button("Done", () => answer({ action: "accept" }), "primary"), decline),
  ];
}

/** The person plays the model. @param {Question["params"]} params @param {Answer} answer */
function sampling({ systemPrompt, messages = [] }, answer) {
  const schema = { properties: { reply: { type: "string", description: "What a model would say" } }, required: ["reply"] };
  return [
    h("p", "said", systemPrompt), messages.map(messageView),
    answerForm(schema, ({ reply }) => answer({ role: "assistant", model: "person", stopReason: "endTurn", content: { type: "text", text: reply } })),
  ];
}

/** @param {string} key @param {Question} question @param {Answer} answer */
export function questionView(key, { method, params }, answer) {
  /** @param {string} title @param {(params: Question["params"], answer: Answer) => Child} draw */
  const view = (title, draw) => h("section", { className: "question", tabIndex: -1 }, h("h3", "", title), draw(params, answer));
  if (key === "patchbay_confirm") return view("Confirm this call", confirmation);
  if (method === "elicitation/create") return view("The server asks", elicitation);
  if (method === "sampling/createMessage") return view("The server asks for a model's reply", sampling);
  throw new Error(`The server sent ${method}, which the console does not answer.`);
}
