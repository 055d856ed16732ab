// Does the page's side of an action on the node that is `this`. It returns
// "done"; "ready", if mouse or keyboard must do the rest; or why it cannot be done.
function act(action, value) {
  const el = this.nodeType === Node.ELEMENT_NODE ? this : (this.parentElement ?? this.parentNode?.host);
  if (!el?.isConnected) return "is no longer on the page. Get the outline again";
  if (el.matches(":disabled, [aria-disabled=true]")) return "is disabled. Something else on the page must be done first";
  el.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });

  function changed(field) {
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return "done";
  }

  function choose(option) {
    const list = option.closest("select");
    option.selected = !(list.multiple && option.selected);
    return changed(list);
  }

  const click = () => {
    if (el.matches("select option")) return choose(el);
    if (el.matches("input[type=file]")) return "uploads a file, and the browser has no access to files";
    const range = el.ownerDocument.createRange();
    range.selectNode(this);
    const box = (this === el ? el : range).getClientRects()[0];
    const top = box && el.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    if (!top) return "is not visible, so it cannot be clicked. Get the outline again";
    if (el.contains(top) || top.contains(el) || top.closest("label")?.control === el) return "ready";
    return `is covered by <${top.localName}> ${JSON.stringify(top.textContent.trim().slice(0, 80))}. Close that first`;
  };

  function type() {
    const field = el.closest("label")?.control ?? el;
    const isField = field.matches("textarea, input:not([type=checkbox], [type=radio], [type=file], [type=button], [type=submit], [type=reset], [type=image])");
    if (isField ? field.readOnly : !field.isContentEditable) return "does not take text. Use the number of a textbox";
    field.focus();
    if (!field.matches(":focus") && isField) return "cannot be reached. Close what covers it, or get the outline again";
    if (/^(date|time|datetime-local|month|week|color|range|number)$/.test(field.type)) {
      const trial = field.cloneNode();
      trial.value = value;
      if (trial.value !== value.toLowerCase() && trial.value !== value) {
        return `is a ${field.type} field, which does not take that value. Write dates as 2030-12-31, times as 23:59 and numbers as 1234.5`;
      }
      // Frameworks watch the field's own setter, and ignore an event after a change made through it.
      Reflect.set(Object.getPrototypeOf(field), "value", value, field);
      return changed(field);
    }
    if (isField) field.select();
    else field.ownerDocument.getSelection().selectAllChildren(field);
    return "ready";
  }

  function select() {
    const list = el.closest("select");
    if (!list) return "is not a plain drop-down list. Click it, then click the option";
    const options = [...list.options].filter((option) => !option.disabled);
    const option =
      options.find((option) => option.label === value) ??
      options.find((option) => option.value === value) ??
      options.find((option) => option.label.toLowerCase() === value.trim().toLowerCase());
    if (option) return choose(option);
    return `has no option ${JSON.stringify(value)}. It has ${JSON.stringify(options.slice(0, 50).map((option) => option.label))}`;
  }

  return { click, type, select }[action]();
}
