// @ts-check
// A call's arguments, as a form or as JSON.
import { fill, h } from "./dom.js";
import { schemaForm } from "./form.js";
import { canonical, isObject, parse } from "./json.js";
import { messageOf, switcher, toast } from "./parts.js";

/** @param {Schema} schema @param {string} [given] JSON to begin with */
export function argumentEditor(schema, given) {
  const body = h("div"), raw = h("textarea", { className: "raw", ariaLabel: "Arguments as JSON", spellcheck: false });
  /** @type {ReturnType<typeof schemaForm> | undefined} */
  let form;

  /** Returns the arguments as JSON, or throws. */
  function read() {
    if (form) return JSON.stringify(form.read());
    const text = raw.value.trim() || "{}";
    try {
      if (isObject(parse(text))) return text;
    } catch (error) {
      throw new Error(`The arguments are not JSON. ${messageOf(error)}`);
    }
    throw new Error('The arguments must be one object, such as {"path": "a.txt"}.');
  }

  /** Shows the form if it is wanted and can hold the arguments without loss. @param {"form" | "json"} mode @param {string} text */
  function show(mode, text) {
    const values = parse(text), candidate = schemaForm(schema, values), fresh = Object.keys(values).length === 0;
    form = mode === "form" && (fresh || canonical(candidate.read()) === canonical(values)) ? candidate : undefined;
    raw.value = JSON.stringify(values, null, 2);
    modes.show(form ? "form" : "json");
    fill(body, !form ? raw : form.node.hasChildNodes() ? form.node : h("p", "hint", "It names no arguments."));
  }

  const modes = switcher({ form: "Form", json: "JSON" }, (mode) => {
    try {
      show(mode, read());
      if (mode === "form" && !form) toast("The form cannot hold these arguments as they are, so they stay JSON.");
    } catch (error) {
      toast(messageOf(error), "bad");
    }
  });
  show("form", given ?? "{}");
  return { node: h("section", "part", h("div", "titled", h("h3", "", "Arguments"), modes.node), body), read };
}
