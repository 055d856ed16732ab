// @ts-check
// The servers: their state and cost, what they print, and what doctor and lint find.
import { Feed, get, post } from "./api.js";
import { fill, h, sync } from "./dom.js";
import { clock, count, duration, number, size } from "./format.js";
import { textView } from "./json.js";
import { badge, button, empty, heading, paneTitle, problem, section } from "./parts.js";
import { address, current, markCurrent } from "./route.js";

const columns = ["Revision", "Tools", "Tokens", "Start", "Memory", "Last call"];

/** @param {{server: Server, cost?: Exam["servers"][0], findings: number}} item */
function row({ server, cost, findings }) {
  const start = server.start_us || 1000 * (cost?.start_ms ?? 0), memory = server.memory_bytes || cost?.memory_bytes, listed = server.revision !== "";
  const figures = [
    server.revision, listed && number(server.tools), listed && "~" + number(server.definition_tokens),
    start && duration(start), memory && size(memory), server.last_call && clock(server.last_call.time),
  ];
  return h("a", { className: "row", href: address("servers", { name: server.name }) },
    h("span", "what", h("b", "", server.name), " ", h("span", "", server.transport)),
    h("span", "state", badge(server.state), findings > 0 && h("small", "", count(findings, "finding"))),
    figures.map((figure, i) => h("span", "figure", h("small", "", columns[i]), figure || "–")));
}

/** @param {string} level @param {string} subject @param {string} cause @param {string} fix @param {string} [evidence] */
const finding = (level, subject, cause, fix, evidence) =>
  h("div", "finding", badge(level), h("div", "", h("p", "", h("b", "", subject), ": ", cause), evidence && textView(evidence), h("p", "hint", "Fix: " + fix)));

/** @param {DoctorFinding} f */
const doctorFinding = (f) => finding(f.level, f.step, f.cause, f.fix, f.evidence);

/** @param {Exam | null} exam @param {string | undefined} server */
const findingsOf = (exam, server) => exam?.findings.filter((f) => f.server === server) ?? [];

/** @param {string} text */
const hint = (text) => h("p", "hint", text);

/**
 * The parts of one server's pane. Each is drawn anew only when its data has changed.
 * @param {Server} server @param {Exam | null} exam @param {Session} session @param {() => void} refresh
 * @returns {{data: unknown, draw: () => Element}[]}
 */
function parts({ name, state, error, lint, stderr, revision }, exam, session, refresh) {
  const diagnosed = findingsOf(exam, name);
  const title = () => h("div", "",
    paneTitle(name, address("servers"), badge(state)), error && problem(error),
    h("div", "actions",
      state !== "disabled" && button(state === "running" ? "List anew" : "Start", () => post("servers/start", { name }).finally(refresh)),
      h("a", { className: "button", href: address("calls", { server: name }) }, "Show its calls")));
  const doctor = () => section("Doctor", diagnosed.map(doctorFinding),
    !diagnosed.length && hint(exam ? `It found nothing at ${clock(exam.time)}.` : "Run doctor to start each server afresh and learn why one fails."));
  const linted = () => section("Lint", lint.map((f) => finding(f.severity, f.tool ?? "All tools", f.problem, f.fix)),
    !lint.length && hint(revision ? "It finds nothing in the tools' definitions." : "Its tools are not known until it has started."));
  const printed = () => section("Recent stderr, newest first",
    stderr.length ? textView(stderr.map((line) => `${clock(line.time)}  ${line.stderr}`).reverse().join("\n")) : hint("It has printed nothing."));
  return [
    { data: [name, state, error], draw: title },
    ...(session.admin ? [{ data: [name, exam], draw: doctor }, { data: [revision, lint], draw: linted }] : []),
    { data: stderr, draw: printed },
  ];
}

/** @type {View} */
export function servers(root, signal, session) {
  const rows = h("div", "rows"), foot = h("div"), report = h("div"), pane = h("div", "pane card");
  const head = h("div", { className: "row columns", ariaHidden: "true" }, h("span", "", "Server"), h("span", "", "State"), columns.map((name) => h("span", "figure", name)));
  /** @type {ServerList} */
  let list = { servers: [], exam: null };

  function showPicked() {
    const server = list.servers.find(({ name }) => name === current().params.get("name"));
    sync(pane, server ? parts(server, list.exam, session, () => feed.refresh()) : [], (part) => part.draw());
    markCurrent(rows);
  }
  /** @type {Feed<ServerList>} */
  const feed = new Feed(signal, 3000, (loaded) => {
    const { servers, exam } = (list = loaded);
    sync(rows, servers.map((server) => (
      { server, cost: exam?.servers.find(({ name }) => name === server.name), findings: server.lint.length + findingsOf(exam, server.name).length })), row);
    head.hidden = servers.length === 0;
    fill(foot, servers.length === 0 && empty("No servers", "Add one, or take over those of a host with patchbay import.", "patchbay add files --builtin files roots=."));
    sync(report, exam ? [exam] : [], ({ time, findings }) => h("div", "card padded",
      section(`Doctor found ${findings.length ? count(findings.length, "thing") + " to fix" : "nothing wrong"} at ${clock(time)}`,
        findings.map((f) => doctorFinding({ ...f, step: f.server ?? f.step })))));
    showPicked();
  });
  fill(root,
    heading("Servers", "A server starts at its first call. State and memory are those of the console's own copy.",
      session.admin && button("Run doctor", () => post("doctor").finally(() => feed.refresh()), "primary")),
    h("div", "list card", head, rows, foot), pane, report);
  feed.follow("servers");
  // This lists the servers that no process has listed yet. If it fails, so does the feed, which says why.
  get("catalog", signal).then(() => feed.refresh(), () => {});
  return () => {
    showPicked();
    pane.scrollIntoView({ block: "nearest" });
  };
}
