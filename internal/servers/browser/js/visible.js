// Returns what the page shows as plain HTML of at most about limit characters:
// without hidden parts, with shadow trees and frames in place, and with absolute links.
function visible(limit) {
  const kept = /^(h[1-6]|p|br|hr|ul|ol|li|dl|dt|dd|table|caption|thead|tbody|tfoot|tr|th|td|pre|code|blockquote|b|strong|i|em|s|del)$/;
  const deepest = 200; // HTML parsers refuse much more
  const escape = (s) => s.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
  const attribute = (name, value) => (value ? ` ${name}="${escape(value)}"` : "");
  const address = (url) => (/^(https?|mailto|tel):/.test(url) ? url : "");
  let html = "";

  function children(el) {
    if (el.localName === "slot" && el.assignedNodes().length) return el.assignedNodes();
    return (el.shadowRoot ?? el).childNodes;
  }

  // leaf returns the HTML for an element whose children are not its content.
  function leaf(el) {
    switch (el.localName) {
      case "img":
        return el.alt ? `<img${attribute("alt", el.alt)}${attribute("src", address(el.src) || "#")}>` : "";
      case "input":
        if (el.type === "checkbox" || el.type === "radio") return el.checked ? " [x] " : " [ ] ";
        return el.type === "password" ? "" : ` ${escape(el.value)} `;
      case "textarea":
        return `<p>${escape(el.value)}</p>`;
      case "select":
        return ` ${escape([...el.selectedOptions].map((option) => option.label).join(", "))} `;
      case "iframe":
      case "frame":
        return address(el.src) && `<p><a${attribute("href", el.src)}>Frame: ${escape(el.title || el.src)}</a></p>`;
      case "noscript":
      case "audio":
      case "video":
        return "";
    }
  }

  function walk(node, depth, shown) {
    if (html.length > limit) return;
    if (node.nodeType === Node.TEXT_NODE && shown) html += escape(node.data.slice(0, limit));
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const style = getComputedStyle(node);
    if (style.display === "none") return;
    if (node.contentDocument?.body) return walk(node.contentDocument.body, depth, true);
    shown = style.visibility === "visible";
    const whole = leaf(node);
    if (whole !== undefined) {
      if (shown) html += whole;
      return;
    }

    let tag = "";
    let attributes = "";
    if (node.localName === "a" && address(node.href)) {
      [tag, attributes] = ["a", attribute("href", node.href)];
    } else if (kept.test(node.localName)) {
      tag = node.localName;
      attributes = ["colspan", "rowspan", "start"].map((name) => attribute(name, node.getAttribute(name))).join("");
    } else if (!/^(inline|contents|ruby)/.test(style.display) && !node.parentElement?.closest("a")) {
      tag = "div";
    }
    if (depth > deepest) tag = "";
    const gap = tag || style.display === "inline" ? "" : " ";
    html += tag ? `<${tag}${attributes}>` : gap;
    for (const child of children(node)) walk(child, tag ? depth + 1 : depth, shown);
    if (tag !== "br" && tag !== "hr") html += tag ? `</${tag}>` : gap;
  }

  walk(document.body ?? document.documentElement, 0, true);
  return { HTML: html, Type: document.contentType, Cut: html.length > limit };
}
