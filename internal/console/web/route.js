// @ts-check
// The page's state is in its address, as in #calls?tool=files_read&id=7, so that Back and bookmarks work.

export function current() {
  const [, view, query] = /^#?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { view, params: new URLSearchParams(query) };
}

/** @param {string} view @param {Record<string, string | number>} params of which the empty are left out */
export function address(view, params = {}) {
  const query = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value === "" ? [] : [[name, String(value)]])));
  return `#${view}${query.size ? "?" + query : ""}`;
}

/** The present address with some changes. @param {Record<string, string | number>} changes */
export function changed(changes) {
  const { view, params } = current();
  return address(view, { ...Object.fromEntries(params), ...changes });
}

/** Marks the link in a list that leads to the present address. @param {Element} list */
export function markCurrent(list) {
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.hash === location.hash ? "true" : null;
}
