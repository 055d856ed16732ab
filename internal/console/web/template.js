// @ts-check
// URI templates (RFC 6570), with one text for each variable.

const expression = /\{([+#./;?&]?)([^}]*)\}/g;

/** @param {string} list */
const namesIn = (list) => list.split(",").map((name) => name.replace(/\*$|:\d+$/, ""));

/** @param {string} template */
export const variables = (template) => [...template.matchAll(expression)].flatMap(([, , list]) => namesIn(list));

/** @param {string} template @param {Record<string, unknown>} values */
export const expand = (template, values) =>
  template.replace(expression, (_, /** @type {string} */ operator, /** @type {string} */ list) => {
    const encode = /[+#]/.test(operator) ? (/** @type {string} */ text) => encodeURI(text).replace(/%25([\da-f]{2})/gi, "%$1") : encodeURIComponent;
    const parts = namesIn(list).filter((name) => Object.hasOwn(values, name))
      .map((name) => (/[;?&]/.test(operator) ? name + "=" : "") + encode(String(values[name])));
    const separator = /[./;&]/.test(operator) ? operator : operator === "?" ? "&" : ",";
    return parts.length ? operator.replace("+", "") + parts.join(separator) : "";
  });
