// Runs before a page's own scripts. It lets the server ask for how many milliseconds
// the page has not changed. That is 0 while it has a short timer that may yet change it.
(() => {
  const longestDelay = 2500;
  const longestChain = 3; // a timer that keeps setting itself is a clock, not work
  const { setTimeout, clearTimeout } = window;
  const pending = new Set();
  let chain = 0;
  const now = performance.now.bind(performance);
  let changed = now();

  window.setTimeout = (callback, delay, ...args) => {
    if (typeof callback !== "function" || delay > longestDelay) {
      return setTimeout(callback, delay, ...args);
    }
    const position = chain + 1;
    const id = setTimeout(() => {
      pending.delete(id);
      chain = position;
      try {
        callback.apply(window, args);
      } finally {
        chain = 0;
      }
    }, delay);
    if (position <= longestChain) pending.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    pending.delete(id);
    clearTimeout(id);
  };

  new MutationObserver(() => (changed = now())).observe(document, { childList: true, characterData: true, subtree: true });

  window[Symbol.for("patchbay.idle")] = () => (pending.size > 0 ? 0 : Math.floor(now() - changed));
})();
