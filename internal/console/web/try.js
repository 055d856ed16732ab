// @ts-check
// Finding a tool, a resource or a prompt to try.
import { get, send } from "./api.js";
import { bench, kinds } from "./bench.js";
import { fill, h, plain, sync } from "./dom.js";
import { number } from "./format.js";
import { parse } from "./json.js";
import { badge, button, empty, fillSafely, heading, problem, switcher } from "./parts.js";
import { address, current, markCurrent } from "./route.js";

const listedOffers = 200;

/** A draft is handed over in memory, so that no link can make a call. @type {import("./bench.js").Draft | undefined} */
let draft;

/** @param {Kind} kind @param {string} name @param {import("./bench.js").Draft} given */
export function openInTry(kind, name, given) {
  draft = given;
  location.hash = address("try", { kind, name });
}

const allKinds = /** @type {Kind[]} */ (Object.keys(kinds));

/** @param {string} method */
export const kindOf = (method) => allKinds.find((kind) => kinds[kind].method === method);

/** @param {Offer} offer */
const nameOf = ({ definition }) => plain(definition.uri ?? definition.uriTemplate ?? definition.name);

const shownKind = () => allKinds.find((kind) => kind === current().params.get("kind")) ?? "tools";

/** Those whose name has the query come first, and then those that the gateway would offer a model. @param {Offer[]} offers @param {string} query @param {string[]} ranked */
function matches(offers, query, ranked) {
  /** @param {unknown} text */
  const has = (text) => plain(text).toLowerCase().includes(query.toLowerCase());
  return [...new Set([
    ...offers.filter((offer) => has(nameOf(offer))),
    ...ranked.flatMap((name) => offers.filter((offer) => nameOf(offer) === name)),
    ...offers.filter(({ definition }) => has(definition.description) || has(definition.name)),
  ])];
}

/** @param {{kind: Kind, name: string, about: string, harm?: string}} item */
const row = ({ kind, name, about, harm }) =>
  h("a", { className: "row stacked", href: address("try", { kind, name }) },
    h("span", "", h("b", "", name), harm && harm !== "read" && badge(harm)), h("small", "", about));

/** @type {View} */
export function tryOut(root, signal, session) {
  const search = h("input", { type: "search", placeholder: "Search by name or purpose", ariaLabel: "Search", spellcheck: false });
  const tabs = switcher({ tools: "Tools", resources: "Resources", prompts: "Prompts" }, (kind) => (location.hash = address("try", { kind })));
  const rows = h("div", "rows"), foot = h("div", "", h("p", "pages", "Listing the servers…")), pane = h("div", "pane card");
  /** @type {Catalog | undefined} */
  let catalog;
  /** @type {Kind | undefined} */
  let listed;
  let leave = new AbortController();

  async function list() {
    const kind = (listed = shownKind()), query = search.value.trim();
    /** @type {string[]} */
    const ranked = kind === "tools" && query ? await get(`search?${new URLSearchParams({ q: query })}`, signal).catch(() => []) : [];
    if (!catalog || query !== search.value.trim() || kind !== shownKind()) return;
    const found = matches(catalog[kind], query, ranked);
    const typed = kind === "resources" && /^\w[\w+.-]*:/.test(query) ? [{ kind, name: query, about: "Read this URI" }] : [];
    const offered = found.slice(0, listedOffers).map((offer) =>
      ({ kind, name: nameOf(offer), about: offer.definition.description ?? offer.server, harm: offer.class }));
    sync(rows, [...typed, ...offered], row);
    fill(foot,
      found.length > listedOffers && h("p", "pages", `Search to see the other ${number(found.length - listedOffers)}.`),
      found.length === 0 && (query ? empty("Nothing matches", "Try other words.") : empty(`No ${kind}`, "No server offers any. Servers shows whether one has failed to start.")));
    markCurrent(rows);
  }

  function show() {
    const kind = shownKind(), name = current().params.get("name");
    tabs.show(kind);
    if (!catalog) return;
    if (kind !== listed) list();
    markCurrent(rows);
    rows.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    leave.abort();
    leave = new AbortController();
    const offer = catalog[kind].find((each) => nameOf(each) === name);
    fillSafely(pane, () => name && bench({ kind, name, offer, draft }, AbortSignal.any([signal, leave.signal]), session));
    draft = undefined;
    if (document.activeElement?.matches("a.row")) /** @type {HTMLElement | null} */ (pane.querySelector("form :is(textarea, select, .primary)"))?.focus();
  }

  async function load() {
    catalog = parse(await (await send("catalog", { signal })).text());
    await list();
  }
  search.oninput = list;
  fill(root, heading("Try", "A call from here takes the same path as a model's, under the same rules.", button("Refresh the list", load)),
    h("div", "split picker", h("div", "list card", h("div", "finder", tabs.node, search), rows, foot), pane));
  load().then(show, (error) => fill(foot, problem(error)));
  return show;
}
