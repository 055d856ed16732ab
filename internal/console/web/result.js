// @ts-check
// What a tool, a resource or a prompt returned.
import { h } from "./dom.js";
import { size } from "./format.js";
import { canonical, jsonView, tryParse } from "./json.js";
import { section } from "./parts.js";
import { address } from "./route.js";

/** An image runs no script and loads nothing, even as SVG. Any other data can only be saved. @param {string} base64 @param {string} type @param {string} name */
function binaryView(base64, type, name) {
  const [, family] = /^(image|audio)\/[\w.+-]+$/.exec(type) ?? [], src = `data:${type};base64,${base64}`;
  if (family === "image") return h("img", { className: "picture", src, alt: `An image of type ${type}` });
  if (family === "audio") return h("audio", { src, controls: true });
  return h("a", { className: "button", href: `data:application/octet-stream;base64,${base64}`, download: name.split("/").pop() || "data" },
    `Save ${size(Math.floor((base64.length * 3) / 4))} of ${type || "data"}`);
}

/** @param {Contents} contents */
const contentsView = ({ uri = "", mimeType = "", text, blob = "" }) =>
  [h("p", "hint", `${uri} ${mimeType}`), text === undefined ? binaryView(blob, mimeType, uri) : jsonView(text)];

/** @param {Block} block @returns {Child} */
export function blockView(block) {
  switch (block.type) {
    case "text":
      return jsonView(block.text ?? "");
    case "image":
    case "audio":
      return binaryView(block.data ?? "", block.mimeType ?? "", "");
    case "resource":
      return contentsView(block.resource ?? {});
    case "resource_link":
      return h("p", "", "Resource: ", h("a", { href: address("try", { kind: "resources", name: block.uri ?? "" }) }, block.uri));
    default:
      return jsonView(JSON.stringify(block));
  }
}

/** @param {Message} message */
export const messageView = ({ role, content }) => section(role, [content].flat().map(blockView));

/** @param {Result} result @returns {Child} */
export function resultView({ content = [], contents = [], messages = [], structuredContent: structured }) {
  const repeated = content.some(({ text = "" }) => canonical(tryParse(text)) === canonical(structured));
  const views = [
    ...content.map(blockView), ...contents.map(contentsView), ...messages.map(messageView),
    ...(structured === undefined || repeated ? [] : [section("Structured content", jsonView(JSON.stringify(structured)))]),
  ];
  return views.length ? views : h("p", "hint", "The result is empty.");
}
