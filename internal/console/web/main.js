// @ts-check
// The frame of the page: signing in, the menu, and the choice of view.
import { events, get, keepProof, outage, post } from "./api.js";
import { approvals, watchApprovals } from "./approvals.js";
import { calls } from "./calls.js";
import { charts } from "./charts.js";
import { conversations } from "./conversations.js";
import { fill, h, icon } from "./dom.js";
import { handleKeys } from "./keys.js";
import { toasts } from "./parts.js";
import { current } from "./route.js";
import { servers } from "./servers.js";
import { signIn } from "./signin.js";
import { tryOut } from "./try.js";

const views = /** @type {const} */ ([
  { name: "calls", title: "Calls", mount: calls },
  { name: "charts", title: "Charts", mount: charts },
  { name: "conversations", title: "Agent", mount: conversations },
  { name: "try", title: "Try", mount: tryOut },
  { name: "servers", title: "Servers", mount: servers },
  { name: "approvals", title: "Approvals", mount: approvals },
]);

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (dataset.theme = dark ? "light" : "dark"));
}

/** @param {Session} session */
function start(session) {
  const waiting = h("span", "count");
  const links = views.map(({ name, title }, i) =>
    h("a", { href: "#" + name, title: `${title} (${i + 1})` }, icon(name), h("span", "", title), name === "approvals" && waiting));
  const main = h("main");
  fill(document.body,
    h("aside", "menu",
      h("div", "brand", h("img", { src: "web/logo.svg", alt: "" }), "Patchbay"),
      h("nav", { ariaLabel: "Views" }, links),
      h("footer", "",
        h("span", { title: "Patchbay " + session.version }, session.user ? session.user + (session.admin ? " · admin" : "") : "This machine"),
        h("button", { ariaLabel: "Switch between light and dark", title: "Light or dark", onclick: switchTheme }, icon("theme")),
        h("button", { ariaLabel: "Sign out", title: "Sign out", onclick: () => post("sign-out").then(() => location.reload()) }, icon("leave")))),
    h("div", "stage", outage, main), toasts);

  /** @type {{name: string, stop: AbortController, update: ReturnType<View>} | undefined} */
  let shown;
  function route() {
    const { view: wanted, params } = current(), view = views.find(({ name }) => name === wanted);
    if (!view) return location.replace("#calls");
    if (shown?.name !== view.name) {
      shown?.stop.abort();
      main.className = view.name;
      document.title = `${view.title} · Patchbay`;
      links.forEach((link, i) => (link.ariaCurrent = views[i] === view ? "page" : null));
      const stop = new AbortController();
      shown = { name: view.name, stop, update: view.mount(main, stop.signal, session) };
    }
    shown.update(params);
  }
  addEventListener("hashchange", route);
  events.addEventListener("signed-out", () => location.reload(), { once: true });
  handleKeys(links);
  watchApprovals((count) => fill(waiting, count > 0 && String(count)));
  route();
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
const usedLink = new URLSearchParams(location.search).has("key");
const [, proof] = /^#proof=(\w+)$/.exec(location.hash) ?? [];
if (proof) keepProof(proof);
history.replaceState(null, "", location.pathname + (proof ? "" : location.hash));
get("session").then(start, (error) => fill(document.body, signIn(error, usedLink)));
