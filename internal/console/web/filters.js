// @ts-check
// The filters that the list of calls and the charts share.
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { address, changed, current } from "./route.js";

const keys = ["tool", "server", "door", "user", "outcome"];
const outcomes = ["ok", "error", "denied", "unconfirmed", "invalid", "unknown", "unreachable", "cancelled", "asked", "started"];

/** The filters among an address's params, as the API takes them. @param {URLSearchParams} params */
export const filtersOf = (params) => new URLSearchParams([...params].filter(([key]) => keys.includes(key)));

/** @param {AbortSignal} signal */
export function filterBar(signal) {
  /** @type {Names} */
  let names = { tools: [], servers: [], doors: [], users: [] };
  /** @type {Set<string>} */
  const noticed = new Set();
  /** @param {Event} event */
  const onchange = ({ target }) => {
    const { name, value } = /** @type {HTMLInputElement} */ (target);
    location.hash = changed({ [name]: value.trim(), before: "", id: "" });
  };
  const tool = h("input", { type: "search", name: "tool", placeholder: "Tool, as in sql_*", ariaLabel: "Tool", spellcheck: false, onchange });
  const tools = h("datalist", { id: "tool-names" });
  tool.setAttribute("list", tools.id);
  tool.oninput = (event) => (tool.value === "" || names.tools.includes(tool.value)) && onchange(event);
  const [server, door, user, outcome] = keys.slice(1).map((name) => h("select", { name, ariaLabel: name, onchange }));
  const clear = h("a", { href: address(current().view) }, "Clear");

  function show() {
    const { params } = current();
    /** @param {HTMLSelectElement} select @param {string} any @param {string[]} values */
    const offer = (select, any, values) => {
      const chosen = params.get(select.name) ?? "";
      fill(select, [...new Set(["", ...values, chosen])].map((value) =>
        h("option", { value, selected: value === chosen }, value === "faults" ? "Failed or refused" : value || any)));
    };
    if (document.activeElement !== tool) tool.value = params.get("tool") ?? "";
    fill(tools, names.tools.map((value) => h("option", { value })));
    offer(server, "All servers", names.servers);
    offer(door, "All doors", names.doors);
    offer(user, "All users", names.users);
    offer(outcome, "All outcomes", ["faults", ...outcomes]);
    user.hidden = user.length === 1;
    clear.hidden = filtersOf(params).size === 0;
  }

  /** Fetches the names to choose from. If that fails, so does the list, which says why. */
  const load = () => get("names", signal).then((loaded) => ((names = loaded), show()), () => {});
  load();
  return {
    node: h("div", { className: "filters", role: "search" }, tool, tools, server, door, user, outcome, clear),
    show,
    /** Learns the names in calls that have come since. @param {CallRecord[]} calls */
    notice(calls) {
      const seen = (/** @type {CallRecord} */ c) => [c.tool, c.server, c.door, c.user].join("\n");
      const fresh = calls.map(seen).filter((kind) => !noticed.has(kind));
      for (const kind of fresh) noticed.add(kind);
      if (fresh.length && !document.activeElement?.matches("select")) load();
    },
  };
}
