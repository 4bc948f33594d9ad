// Opens the quick page with the start of this page's main text, and any selection as the note.
// The gateway makes one line of this, so a comment must have its line to itself.
(gateway) => {
  // All of it travels in an address.
  const room = 800;
  const longestNotice = 1500;
  const declaredSide = "nav,aside,footer,dialog,button,select,textarea,svg,[role=navigation]," +
    "[role=complementary],[role=contentinfo],[role$=dialog]";
  const noticeNames = /cookie|consent|gdpr/i;
  const sideNames = /nav|menu|crumb|sidebar|footer|cookie|consent/i;

  const size = (element) => (element.innerText || "").length;
  const shown = (selector, within) =>
    [...within.querySelectorAll(selector)].filter((each) => each.getClientRects().length);
  const root = shown("main,[role=main]", document).find(size) || document.body;
  const heading = [...shown("article h1", root), ...shown("h1", root)]
    .find((each) => size(each) && !each.closest(declaredSide));

  const isAboutCookies = /cookie/i.test(heading ? heading.innerText : document.title);
  const isNotice = (box, names) => {
    if (!size(box) || size(box) > longestNotice || size(box) === size(root)) return false;
    if (noticeNames.test(names) && box.querySelector("a,button,input")) return true;
    const isInnermost = !box.querySelector("div,section,article,h1,h2,p+p");
    const asks = box.querySelector("button,input") || /\buses? cookies/i.test(box.innerText);
    return !isAboutCookies && isInnermost && asks && /cookie/i.test(box.innerText);
  };
  const isRowOfLinks = (box) => {
    const links = shown("a[href]", box);
    const linkSize = links.reduce((sum, link) => sum + size(link), 0);
    return links.length > 2 && box.children.length > 2 && linkSize > 0.7 * size(box);
  };
  const isSide = (box) => {
    if (box.contains(heading || null)) return false;
    const names = `${box.id} ${box.getAttribute("class")}`;
    if (box.matches(declaredSide) || isNotice(box, names) || isRowOfLinks(box)) return true;
    // A box with most of the text wraps the page, whatever it is called.
    const looksSide = sideNames.test(names) || getComputedStyle(box).position === "fixed";
    return looksSide && size(box) < size(root) / 2;
  };

  // What stands above the page's heading is the site's.
  let text = "";
  let hasBegun = !heading;
  const read = (node) => {
    if (text.length >= room) return;
    if (node.nodeType === Node.TEXT_NODE && hasBegun) text += node.data.replace(/\s+/g, " ");
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const { display, visibility } = getComputedStyle(node);
    if (display === "none" || visibility === "hidden" || node.matches("noscript,iframe")) return;
    if (node !== root && isSide(node)) return;
    hasBegun ||= node === heading;
    const edge = display === "inline" && !node.matches("br") ? "" : "\n";
    text += edge;
    node.childNodes.forEach(read);
    text = (text + edge).replace(/\s*\n\s*/g, "\n");
  };
  read(root);

  const note = getSelection().toString().trim().slice(0, room);
  // A page that is only links keeps them.
  const isBare = text.trim().length <= (heading ? size(heading) : 0);
  text = (isBare ? root.innerText : text).trim().slice(0, room - note.length);
  const query = new URLSearchParams({ url: location.href, title: document.title, text, note });
  open(`${gateway}/quick?${query}`, "acird", "width=520,height=620");
}
