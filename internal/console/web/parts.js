// @ts-check
// The pieces that several views share.
import { fill, h, icon } from "./dom.js";

/** @param {string} title @param {string} about @param {Child[]} actions */
export const heading = (title, about, ...actions) =>
  h("header", "heading", h("div", "", h("h1", "", title), h("p", "", about)), h("div", "actions", actions));

/** Says that there is nothing to show, and how to change that. @param {string} title @param {string} advice @param {string} [command] */
export const empty = (title, advice, command) => h("div", "empty", h("h2", "", title), h("p", "", advice), command && h("code", "", command));

/** @type {Record<string, string>} */
const tones = {
  ok: "good", running: "good", read: "good",
  error: "bad", unreachable: "bad", failed: "bad", fault: "bad", destructive: "bad", denied: "bad",
  invalid: "warn", unknown: "warn", unconfirmed: "warn", warning: "warn", write: "warn", advice: "warn",
  started: "busy", asked: "busy",
};

/** A word for an outcome, a state or a class, in its colour. @param {string} word */
export const badge = (word) => h("span", "badge " + (Object.hasOwn(tones, word) ? tones[word] : ""), word);

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) => h("section", "part", h("h3", "", title), children);

/** @param {string} title @param {Child[]} children */
export const folded = (title, ...children) => h("details", "part", h("summary", "", title), children);

/** Lists the facts that have a value. @param {Record<string, Child>} all */
export const facts = (all) =>
  h("dl", "facts", Object.entries(all).map(([name, value]) => !!value && h("div", "", h("dt", "", name), h("dd", "", value))));

/** A bar whose parts each fill a share of it. @param {[string, number][]} parts class and share */
export const bar = (...parts) =>
  h("span", { className: "bar", ariaHidden: "true" }, parts.map(([className, share]) => {
    const part = h("i", className);
    part.style.width = `${100 * share}%`;
    return share > 0 && part;
  }));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const problem = (error) => h("p", { className: "problem", role: "alert" }, messageOf(error));

export const toasts = h("div", { className: "toasts", role: "status" });

/** @param {string} message @param {string} tone */
export function toast(message, tone = "") {
  const note = toasts.appendChild(h("p", tone, message));
  setTimeout(() => note.remove(), tone ? 10_000 : 4000);
}

/** A button that ignores clicks while it works, and reports a failure. @param {string} label @param {() => unknown} work */
export function button(label, work, className = "") {
  const element = h("button", { type: "button", className }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(messageOf(error), "bad");
    }
    element.ariaBusy = null;
  };
  return element;
}

/** @param {string} label @param {() => string} text */
export const copyButton = (label, text) => button(label, () => navigator.clipboard.writeText(text()).then(() => toast("Copied.")));

/**
 * A row of buttons of which one is pressed.
 * @template {string} K
 * @param {Record<K, string>} labels @param {(key: K) => void} choose
 */
export function switcher(labels, choose) {
  const keys = /** @type {K[]} */ (Object.keys(labels));
  const buttons = keys.map((key) => h("button", { type: "button", name: key, onclick: () => choose(key) }, labels[key]));
  return {
    node: h("div", "switcher", buttons),
    /** @param {K} key */
    show: (key) => buttons.forEach((each) => (each.ariaPressed = String(each.name === key))),
  };
}

/** The top of a pane that shows what was picked from a list. @param {Child} title @param {string} closed the address without it @param {Child[]} more */
export const paneTitle = (title, closed, ...more) =>
  h("header", "pane-title", h("h2", "", title), more, h("a", { className: "close", href: closed, ariaLabel: "Close", title: "Close (Esc)" }, icon("close")));

/** Shows what draw returns, or why a server's data cannot be drawn. @param {Element} parent @param {() => Child} draw */
export function fillSafely(parent, draw) {
  try {
    fill(parent, draw());
  } catch (error) {
    fill(parent, problem(`This does not have the shape that MCP gives it, so it cannot be shown (${messageOf(error)}). Look at its raw JSON.`));
  }
}
