// @ts-check
import { keepProof, Refusal, send } from "./api.js";
import { fill, h } from "./dom.js";
import { problem } from "./parts.js";

/** What is shown to someone who has no session. @param {unknown} error why not @param {boolean} usedLink */
export function signIn(error, usedLink) {
  const refused = error instanceof Refusal && error.status === 401;
  return h("main", "sign-in card",
    h("img", { src: "web/logo.svg", alt: "" }),
    h("h1", "", "Sign in to Patchbay"),
    !refused && problem(error),
    refused && usedLink && problem("This link has been used, or has expired."),
    refused && error.team ? tokenForm() : h("p", "", "Open a link that ", h("code", "", "patchbay console"), " prints. Press Enter in its terminal for a new one."));
}

function tokenForm() {
  const token = h("input", { type: "password", id: "token", required: true, autocomplete: "off", autofocus: true }), fault = h("div");
  const form = h("form", "", h("label", { htmlFor: "token" }, "The token that your MCP client uses"), token, h("button", "primary", "Sign in"), fault);
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      const response = await send("sign-in", { method: "POST", headers: { Authorization: "Bearer " + token.value.replace(/^\s*Bearer\s|[^!-~]/gi, "") } });
      keepProof((await response.json()).proof);
      location.reload();
    } catch (error) {
      fill(fault, problem(error));
    }
  };
  return form;
}
