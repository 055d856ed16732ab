// @ts-check
// Shortcuts. Everything can also be reached with Tab and Enter.

/** @param {HTMLElement[]} views the menu's links, which the digits follow */
export function handleKeys(views) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !(event.target instanceof HTMLElement)) return;
    const { key, target } = event, searching = target.matches("[type=search]:not([list])");
    if (target.matches("input, textarea, select") && !(searching && key === "ArrowDown")) return;
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[key];
    if (step && (searching || !key.startsWith("Arrow") || target.matches("a.row"))) {
      const rows = all("a.row"), from = rows.includes(target) ? rows.indexOf(target) : searching ? -1 : rows.findIndex((row) => row.ariaCurrent);
      rows[from + step]?.focus();
    } else if (key === "/") {
      all("[type=search]")[0]?.focus();
    } else if (key === "Escape") {
      all("a.row[aria-current]")[0]?.focus();
      all("a.close")[0]?.click();
    } else if (views[Number(key) - 1]) {
      views[Number(key) - 1].click();
    } else {
      return;
    }
    event.preventDefault();
  });
}

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
