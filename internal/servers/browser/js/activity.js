// Runs before a page's own scripts. It lets the server ask whether the page has
// changed since it last asked, or has a short timer that may yet change it.
(() => {
  const longestDelay = 2500;
  const longestChain = 3; // a timer that keeps setting itself is a clock, not work
  const { setTimeout, clearTimeout } = window;
  const pending = new Set();
  let chain = 0;
  let changed = false;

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

  new MutationObserver(() => (changed = true)).observe(document, { childList: true, characterData: true, subtree: true });

  window[Symbol.for("patchbay.busy")] = () => {
    const busy = changed || pending.size > 0;
    changed = false;
    return busy;
  };
})();
