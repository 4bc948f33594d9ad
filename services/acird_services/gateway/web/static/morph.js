// Make an element like a fresh copy of it. Whatever stays keeps its focus, typed text and clicks.

// Elements of one kind stand for each other, in order. A ticked box must never pass to another row.
function kindOf(element) {
  const choice = element.matches("button, [type=checkbox], [type=radio]") ? element.getAttribute("value") : "";
  return [element.tagName, ...["id", "name", "action"].map((name) => element.getAttribute(name)), choice].join(" ");
}

function copyAttributes(old, fresh) {
  const isUsers = (name) => name === "open" && old.open;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !isUsers(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  const spare = Map.groupBy(old.children, kindOf);
  const wanted = [...fresh.childNodes].map((node) => {
    const kept = node instanceof Element && spare.get(kindOf(node))?.shift();
    if (kept) morph(kept, node);
    return kept || node;
  });
  const staying = new Set(wanted);
  for (const node of [...old.childNodes]) if (!staying.has(node)) node.remove();
  let next = old.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else old.insertBefore(node, next);
  }
}
