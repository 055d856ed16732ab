// @ts-check
// The pane in which one tool, resource or prompt is tried.
import { fill, h } from "./dom.js";
import { argumentEditor } from "./editor.js";
import { Exchange } from "./exchange.js";
import { jsonView, parse } from "./json.js";
import { badge, copyButton, folded, paneTitle, problem } from "./parts.js";
import { changed } from "./route.js";
import { shellCommand } from "./shell.js";
import { expand, variables } from "./template.js";

/** @type {Record<Kind, {method: Method, verb: string}>} */
export const kinds = {
  tools: { method: "tools/call", verb: "Run" },
  resources: { method: "resources/read", verb: "Read" },
  prompts: { method: "prompts/get", verb: "Get" },
};

/** @typedef {{args: string, run: boolean}} Draft */

/** The schema of what there is to fill in. @param {Definition} definition @returns {Schema} */
function schemaOf({ inputSchema, uriTemplate = "", arguments: named }) {
  const texts = Array.isArray(named) ? named : variables(uriTemplate).map((name) => ({ name, description: undefined, required: false }));
  return inputSchema ?? {
    properties: Object.fromEntries(texts.map(({ name, description }) => [name, { type: "string", description }])),
    required: texts.filter(({ required }) => required).map(({ name }) => name),
  };
}

/**
 * @param {{kind: Kind, name: string, offer?: Offer, draft?: Draft}} subject which need not be listed
 * @param {AbortSignal} signal @param {Session} session
 */
export function bench({ kind, name, offer, draft }, signal, session) {
  const definition = offer?.definition ?? {}, { method, verb } = kinds[kind];
  const editor = kind === "resources" && !definition.uriTemplate ? undefined : argumentEditor(schemaOf(definition), draft?.args);
  const output = h("div"), submit = h("button", { className: "primary", title: "Ctrl-Enter" }, verb);
  /** @returns {[name: string, args: string]} */
  const request = () => {
    const args = editor?.read() ?? "{}";
    return [definition.uriTemplate ? expand(name, parse(args)) : name, args];
  };

  async function run() {
    if (submit.ariaBusy) return;
    submit.ariaBusy = "true";
    try {
      const filledIn = request(), exchange = new Exchange(signal);
      fill(output, exchange.node);
      await exchange.run(method, ...filledIn);
    } catch (error) {
      fill(output, problem(error));
    }
    submit.ariaBusy = null;
  }
  const form = h("form", "", editor?.node, h("div", "actions", submit, copyButton("Copy as command", () => shellCommand(kind, ...request(), session))));
  form.onsubmit = (event) => (event.preventDefault(), run());
  form.onkeydown = (event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
  if (draft?.run) run();

  return [
    paneTitle(name, changed({ name: "" }), offer?.class && badge(offer.class)),
    h("p", "said", offer ? definition.description : "No server lists this. It can still be tried."),
    offer && folded("Definition", jsonView(JSON.stringify(definition))),
    form, output,
  ];
}
