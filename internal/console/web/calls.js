// @ts-check
// The live list of calls.
import { Feed } from "./api.js";
import { callDetail } from "./call.js";
import { activity } from "./charts.js";
import { fill, h, sync } from "./dom.js";
import { filterBar, filtersOf } from "./filters.js";
import { clock, duration } from "./format.js";
import { badge, empty, heading } from "./parts.js";
import { changed, current, markCurrent } from "./route.js";

/** @param {CallRecord} call */
const row = (call) =>
  h("a", { className: "row", href: changed({ id: call.id }) },
    h("span", "when", clock(call.time)),
    badge(call.outcome),
    h("span", "what", h("b", "", call.tool), " ", h("span", "", call.arguments === "{}" ? "" : call.arguments)),
    h("span", "who", call.user ? `${call.user}@${call.door}` : call.door),
    h("span", "figure", call.outcome === "started" ? "…" : duration(call.duration_us)));

/** @type {View} */
export function calls(root, signal, session) {
  const filters = filterBar(signal), overview = h("div"), rows = h("div", "rows"), foot = h("div"), pane = h("div", "pane card");
  const columns = h("div", { className: "row columns", ariaHidden: "true" },
    h("span", "", "Time"), h("span", "", "Outcome"), h("span", "", "Call"), h("span", "who", "From"), h("span", "figure", "Took"));

  /** @type {Feed<{calls: CallRecord[], more: boolean}>} */
  const list = new Feed(signal, 1000, ({ calls, more }) => {
    const { params } = current(), paged = params.has("before");
    sync(rows, calls.map((call) => ({ call, href: changed({ id: call.id }) })), ({ call }) => row(call));
    markCurrent(rows);
    filters.notice(calls);
    columns.hidden = calls.length === 0;
    fill(foot,
      calls.length === 0 && (filtersOf(params).size || paged
        ? empty("No call matches", "A tool's name must be whole. Use * for any text, as in files_*.")
        : empty("No calls yet", "Calls from every host, the agent and the shell show here as they are made. Make one under Try, or run:", "patchbay call system_get_info")),
      (paged || more) && h("nav", { className: "pages", ariaLabel: "Pages" },
        paged && h("a", { href: changed({ before: "", id: "" }) }, "← Newest"),
        more && h("a", { href: changed({ before: calls[calls.length - 1].id, id: "" }) }, "Older →")));
  }, foot);
  /** @type {Feed<Charts>} */
  const summary = new Feed(signal, 3000, (charts) => fill(overview, activity(charts)));
  /** @type {Feed<CallRecord>} */
  const detail = new Feed(signal, 1000, (call) => {
    detail.paused = call.outcome !== "started";
    fill(pane, callDetail(call, session));
  }, pane);

  const live = h("button", { className: "live", ariaPressed: "true" }, "Live");
  live.onclick = () => {
    list.paused = summary.paused = !list.paused;
    live.ariaPressed = String(!list.paused);
    fill(live, list.paused ? "Paused" : "Live");
    if (!list.paused) for (const feed of [list, summary]) feed.refresh();
  };
  fill(root,
    heading("Calls", session.admin ? "Every call of every Patchbay process, refused ones too." : "Your calls, refused ones too.", live),
    overview, filters.node, h("div", "split", h("div", "list card", columns, rows, foot), pane));

  return (params) => {
    const query = filtersOf(params), id = params.get("id");
    filters.show();
    summary.follow(`charts?${query}`);
    if (params.has("before")) query.set("before", params.get("before") ?? "");
    list.follow(`calls?${query}`);
    detail.follow(id ? `calls/${encodeURIComponent(id)}` : "");
    if (!id) fill(pane);
    markCurrent(rows);
  };
}
