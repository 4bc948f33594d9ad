// Return the page as still HTML: with what its shadow trees show, and without its scripts.
// Past `longest` characters it is cut, and so refused as too large.
(longest) => {
  const unread = new Set(["script", "noscript", "style", "template", "base"]);
  // Elements that are copied into a document without a window neither load nor run anything.
  const still = document.implementation.createHTMLDocument();

  function shownChildren(element) {
    if (element.localName === "slot" && element.assignedNodes?.().length) {
      return element.assignedNodes();
    }
    return (element.shadowRoot ?? element).childNodes;
  }

  function copyOf(element, isInBody) {
    const copy = still.importNode(element, false);
    if (isInBody && getComputedStyle(element).display === "none") {
      copy.setAttribute("hidden", "");
    }
    for (const child of shownChildren(element)) {
      if (child.nodeType === Node.TEXT_NODE) {
        copy.append(child.data);
      } else if (child.nodeType === Node.ELEMENT_NODE && !unread.has(child.localName)) {
        copy.append(copyOf(child, isInBody || element === document.body));
      }
    }
    return copy;
  }

  if (!document.documentElement) return "";
  const root = copyOf(document.documentElement, false);
  // A script may have changed the address, against which links are resolved.
  const base = still.createElement("base");
  base.setAttribute("href", document.baseURI.split("#")[0]);
  root.querySelector("head")?.prepend(base);
  return `<!doctype html>${root.outerHTML}`.slice(0, longest).toWellFormed();
}
