// @ts-check
// All that the page shows is built here, from elements and text nodes. No string is ever read as markup.

/** Characters that would reorder the text around them, or hide in it. */
const unseen = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** Spells a character as JSON does. @param {string} character */
export const spelt = (character) => character.replace(/[^]/g, (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0"));

/** A text as it is, and whatever a server sent in its place as JSON. @param {unknown} value */
export const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value) ?? "");

/** @param {Child} child @returns {(Node | string)[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined || child === "") return [];
  return [child instanceof Node ? child : plain(child).replace(unseen, spelt)];
}

/**
 * Makes an element.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Partial<HTMLElementTagNameMap[K]>} properties or only its classes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), typeof properties === "string" ? properties && { className: properties } : properties);
  fill(element, children);
  return element;
}

/** Replaces what is in an element. @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const node of nodes(children)) parent.append(node);
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Makes parent show one element for each item. Those whose item is unchanged are
 * left alone, so that a live list keeps the focus, the selection and the scrolling.
 * @template T
 * @param {Element} parent @param {T[]} items @param {(item: T) => Element} draw
 */
export function sync(parent, items, draw) {
  const focusable = () => [...parent.querySelectorAll("a, button, summary")];
  const focused = document.activeElement, place = focused ? focusable().indexOf(focused) : -1;
  const old = new Map([...parent.children].map((child) => [drawnFrom.get(child), child]));
  const wanted = items.map((item) => {
    const key = JSON.stringify(item), element = old.get(key) ?? draw(item);
    old.delete(key);
    drawnFrom.set(element, key);
    return element;
  });
  const had = parent.children.length;
  for (const child of [...parent.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((element, i) => parent.children[i] === element || parent.insertBefore(element, parent.children[i] ?? null));
  const heir = focusable()[place];
  if (!focused?.isConnected && had === wanted.length && heir instanceof HTMLAnchorElement) heir.focus({ preventScroll: true });
}

const icons = {
  calls: "M3 12h4l3-7 4 14 3-7h4",
  charts: "M5 20v-8M12 20V4M19 20v-12",
  conversations: "M4 5h16v11h-9l-4 4v-4H4z",
  try: "M7 4.5v15l12-7.5z",
  servers: "M4 4h16v7H4zM4 13h16v7H4zM7.5 7.5h.01M7.5 16.5h.01",
  approvals: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6zM8.5 12l2.5 2.5 4.5-5",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  close: "M6 6l12 12M18 6L6 18",
};

/** @param {keyof typeof icons} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg", svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", icons[name]);
  return svg;
}
