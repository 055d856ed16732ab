// @ts-check
// Calls over time, and calls, errors and latency by tool.
import { Feed } from "./api.js";
import { fill, h, sync } from "./dom.js";
import { filterBar, filtersOf } from "./filters.js";
import { clock, count, duration, number } from "./format.js";
import { bar, empty, heading } from "./parts.js";
import { address, current } from "./route.js";

const chartedTools = 100;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** Totals, and a column for each step of time. @param {Charts} charts */
export function activity({ timeline, tools, window }) {
  if (timeline.calls.length === 0) return null;
  const calls = sum(timeline.calls), errors = sum(timeline.errors), peak = Math.max(...timeline.calls);
  /** @param {number} step */
  const timeAt = (step) => clock(Date.parse(timeline.start) + 1000 * timeline.step_sec * step);
  /** @param {string} className @param {number} n */
  const piece = (className, n) => {
    const element = h("i", className);
    element.style.height = `${(100 * n) / peak}%`;
    return n > 0 && element;
  };
  /** @param {string} name @param {string} value */
  const total = (name, value, className = "") => h("div", className, h("dt", "", name), h("dd", "", value));
  return h("section", "activity card",
    h("dl", "totals",
      total("Calls", number(calls)),
      total("Failed", `${((100 * errors) / calls).toFixed(errors ? 1 : 0)}%`, errors ? "bad" : ""),
      total("Tools", number(tools.length))),
    h("figure", "",
      h("div", { className: "steps", role: "img", ariaLabel: `Calls over time, at most ${peak} in one step` }, timeline.calls.map((n, i) =>
        h("span", { title: `${timeAt(i)}: ${count(n, "call")}, ${timeline.errors[i]} failed` }, piece("bad", timeline.errors[i]), piece("main", n - timeline.errors[i])))),
      h("figcaption", "", h("span", "", timeAt(0)), window > 0 && h("span", "", `among the newest ${number(window)} calls`), h("span", "", timeAt(timeline.calls.length)))));
}

/** @param {{stats: ToolStats, most: number, slowest: number, href: string}} item */
function toolRow({ stats, most, slowest, href }) {
  /** Latencies differ by orders of magnitude. @param {number} micros */
  const scaled = (micros) => Math.log1p(micros / 100) / Math.log1p(slowest / 100);
  return h("a", { className: "row", href },
    h("b", "what", stats.tool),
    h("span", "measure", bar(["main", (stats.count - stats.errors) / most], ["bad", stats.errors / most]), h("span", "figure", number(stats.count))),
    h("span", "figure errors" + (stats.errors ? " bad" : ""), stats.errors ? `${number(stats.errors)} failed` : "–"),
    h("span", "measure", bar(["own", scaled(stats.p50_us)], ["tail", scaled(stats.p99_us) - scaled(stats.p50_us)]),
      h("span", "figure", `${duration(stats.p50_us)} · ${duration(stats.p99_us)}`)));
}

/** @type {View} */
export function charts(root, signal) {
  const filters = filterBar(signal), overview = h("div"), rows = h("div", "rows"), foot = h("div");
  const columns = h("div", "row columns", h("span", "", "Tool"), h("span", "", "Calls"), h("span", "figure", "Errors"), h("span", "", "Latency: median · p99 (log scale)"));
  /** @type {Feed<Charts>} */
  const feed = new Feed(signal, 3000, (data) => {
    const tools = data.tools.slice(0, chartedTools), filtered = Object.fromEntries(filtersOf(current().params));
    const most = tools[0]?.count, slowest = Math.max(...tools.map((stats) => stats.p99_us));
    fill(overview, activity(data));
    sync(rows, tools.map((stats) => ({ stats, most, slowest, href: address("calls", { ...filtered, tool: stats.tool }) })), toolRow);
    columns.hidden = tools.length === 0;
    fill(foot,
      tools.length === 0 && empty("Nothing to chart", data.window ? `None of the newest ${number(data.window)} calls matches.` : "Each tool gets a row here once a call of it has ended."),
      data.tools.length > tools.length && h("p", "pages", `These are the ${tools.length} most used. Filter to see others.`));
  });
  fill(root, heading("Charts", "Which tools are used, which fail, and which are slow."), overview, filters.node, h("div", "list card", columns, rows, foot));
  return (params) => {
    filters.show();
    feed.follow(`charts?${filtersOf(params)}`);
  };
}
