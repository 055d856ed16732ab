// @ts-check
// A form made from a JSON Schema. It checks nothing that the call path does, so that a wrong call can be tried too.
import { h, icon, plain } from "./dom.js";
import { isObject, parse } from "./json.js";
import { messageOf } from "./parts.js";

/**
 * @typedef {object} Control
 * @property {HTMLElement} node
 * @property {() => unknown} read its value, or undefined if it is blank; it throws for what is not JSON
 * @property {unknown} [blank] what stands for it when it is blank and required
 */
/** @typedef {{root: Schema, name: string, depth: number}} Place */

/** Anything nested deeper is written as JSON, which also ends a schema that refers to itself. */
const maxDepth = 3;
let lastID = 0;

/** @param {Schema} schema @param {unknown} initial @returns {{node: HTMLElement, read: () => Record<string, unknown>}} */
export function schemaForm(schema, initial) {
  const { node, read } = objectControl(resolve(schema, schema), initial, { root: schema, name: "", depth: 0 });
  return { node, read: () => /** @type {Record<string, unknown>} */ (read()) };
}

/** Follows references, and sees through "this or null". @param {unknown} schema @param {Schema} root @returns {Schema} */
function resolve(schema, root, hops = 8) {
  if (!isObject(schema) || hops === 0) return {};
  const { $ref, ...rest } = /** @type {Schema} */ (schema);
  if (typeof $ref === "string" && $ref.startsWith("#")) {
    const keys = $ref.split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    return { ...resolve(keys.reduce((/** @type {unknown} */ at, key) => (isObject(at) ? at[key] : undefined), root), root, hops - 1), ...rest };
  }
  const { anyOf, oneOf, allOf, ...own } = rest;
  const options = [anyOf ?? oneOf ?? allOf ?? []].flat().filter((option) => option?.type !== "null");
  return options.length === 1 ? { ...resolve(options[0], root, hops - 1), ...own } : rest;
}

/** @param {Schema} schema */
function typeOf(schema) {
  const types = [schema.type ?? []].flat().filter((type) => type !== "null");
  return types.length === 1 ? types[0] : "";
}

/** The values that a schema allows, if it lists them. @param {Schema} schema @returns {Schema[] | undefined} */
function choicesOf(schema) {
  const titled = schema.oneOf ?? schema.anyOf;
  if (Array.isArray(titled) && titled.every((option) => option?.const !== undefined)) return titled;
  const values = schema.const !== undefined ? [schema.const] : schema.enum ?? (typeOf(schema) === "boolean" ? [true, false] : undefined);
  return Array.isArray(values) ? values.map((value) => ({ const: value })) : undefined;
}

/** @param {Schema} schema @param {unknown} initial @param {Place} place @returns {Control} */
function control(schema, initial, place) {
  const type = typeOf(schema), choices = choicesOf(schema), shallow = place.depth <= maxDepth;
  if (choices) return choiceControl(choices, schema, initial);
  if (type === "string") return textControl(schema, initial);
  if (type === "object" && shallow && Object.keys(schema.properties ?? {}).length) return objectControl(schema, initial, place);
  if (type === "array" && shallow && isObject(schema.items)) return listControl(resolve(schema.items, place.root), initial, place);
  return jsonControl(schema, initial, place);
}

/** @param {Schema[]} choices @param {Schema} schema @param {unknown} initial @returns {Control} */
function choiceControl(choices, schema, initial) {
  const node = h("select", "",
    h("option", "", schema.default === undefined ? "not set" : `not set (${plain(schema.default)})`),
    choices.map((choice) => h("option", { selected: JSON.stringify(choice.const) === JSON.stringify(initial) }, choice.title ?? plain(choice.const))));
  return { node, read: () => choices[node.selectedIndex - 1]?.const };
}

/** A box that grows with its text. In one line Enter sends the form, and Shift-Enter adds a line. @param {string} value @param {string} placeholder */
function box(value, placeholder) {
  const node = h("textarea", { rows: 1, value, placeholder, spellcheck: false });
  node.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing || node.value.includes("\n")) return;
    event.preventDefault();
    node.form?.requestSubmit();
  };
  return node;
}

/** @param {Schema} schema @param {unknown} initial @returns {Control} */
function textControl(schema, initial) {
  const node = box(plain(initial), plain(schema.default ?? "")), untouched = node.value; // a box drops carriage returns
  return { node, blank: "", read: () => (node.value === untouched && typeof initial === "string" ? initial : node.value || undefined) };
}

/** @param {Schema} schema @param {unknown} initial @param {Place} place @returns {Control} */
function jsonControl(schema, initial, { name }) {
  const numeric = ["number", "integer"].includes(typeOf(schema));
  const node = box(JSON.stringify(initial) ?? "", JSON.stringify(schema.default) ?? (numeric ? "" : "JSON"));
  const read = () => {
    try {
      return node.value.trim() ? parse(node.value) : undefined;
    } catch (error) {
      node.focus();
      throw new Error(numeric ? `${name} must be a number, such as 42.` : `${name} must be JSON, with text in double quotes. ${messageOf(error)}`);
    }
  };
  return { node, read };
}

/** @param {Schema} items @param {unknown} initial @param {Place} place @returns {Control} */
function listControl(items, initial, place) {
  /** @type {Set<Control>} */
  const controls = new Set();
  const more = h("button", { type: "button", ariaLabel: `Add to ${place.name}` }, "Add"), node = h("div", "items", more);
  /** @param {unknown} value */
  const add = (value) => {
    const item = control(items, value, { ...place, depth: place.depth + 1 });
    const remove = h("button", { type: "button", className: "close", ariaLabel: "Remove" }, icon("close")), line = h("div", "item", item.node, remove);
    item.node.ariaLabel = `An item of ${place.name}`;
    remove.onclick = () => (controls.delete(item), line.remove(), more.focus());
    controls.add(item);
    more.before(line);
    return line;
  };
  more.onclick = () => /** @type {HTMLElement | null} */ (add(undefined).querySelector("textarea, select"))?.focus();
  if (Array.isArray(initial)) initial.forEach(add);
  const read = () => {
    const values = [...controls].map((item) => item.read()).filter((value) => value !== undefined);
    return values.length ? values : undefined;
  };
  return { node, read, blank: [] };
}

/** @param {Schema} schema @param {unknown} initial @param {Place} place @returns {Control} */
function objectControl(schema, initial, place) {
  const fields = Object.entries(schema.properties ?? {}).map(([name, written]) => {
    const property = resolve(written, place.root), required = Array.isArray(schema.required) && schema.required.includes(name);
    const value = isObject(initial) && Object.hasOwn(initial, name) ? initial[name] : undefined;
    const field = control(property, value, { ...place, name, depth: place.depth + 1 }), id = `field-${++lastID}`;
    Object.assign(field.node, { id, name });
    const label = h("label", { htmlFor: id }, h("b", "", name), h("small", "", typeOf(property)), required && h("small", "required", "required"));
    return { name, required, field, node: h("div", "field", label, field.node, h("p", "hint", property.description ?? property.title)) };
  });
  const read = () => {
    const values = fields.map(({ field }) => field.read());
    if (place.depth > 0 && values.every((value) => value === undefined)) return undefined;
    const entries = fields.map(({ name, required, field }, i) => [name, values[i] === undefined && required ? field.blank : values[i]]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  };
  return { node: h("div", { className: "fields", role: "group" }, fields.map(({ node }) => node)), read, blank: {} };
}
