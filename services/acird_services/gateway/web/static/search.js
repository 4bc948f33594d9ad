// Show results while a query is typed. All of one typing takes one step of the browser's history.
import { say, unsay } from "./notices.js";
import { request, root, updateParts } from "./screen.js";

const PAUSE_MILLISECONDS = 120;
const isSearchBox = (element) => element.matches?.(".search-box [name=q]");
const isTyping = () => new URLSearchParams(location.search).has("typing");
let hasOwnStep = isTyping();
let timer;
let latest;

function addressOf(form, more = {}) {
  return `${form.action}?${new URLSearchParams({ ...Object.fromEntries(new FormData(form)), ...more })}`;
}

function stopLooking() {
  clearTimeout(timer);
  latest?.abort();
}

async function look(box) {
  const { signal } = (latest = new AbortController());
  const address = box.value.trim() ? addressOf(box.form, { typing: true }) : `${root}/`;
  const { status, page } = await request(address, { signal });
  if (signal.aborted) return;
  const found = page?.getElementById("found");
  if (!found) return say(status === 401 ? "signed-out" : "unreachable");
  unsay("signed-out", "unreachable");
  if (found.hasAttribute("data-unfinished")) return document.getElementById("found").classList.add("behind");
  // What was chosen among other results must not pass to these.
  document.getElementById("selection")?.reset();
  history[hasOwnStep ? "replaceState" : "pushState"](null, "", address);
  hasOwnStep = true;
  document.title = page.title;
  updateParts(page, ["lead", "found"]);
}

function lookSoon({ target, isComposing }) {
  if (!isSearchBox(target)) return;
  stopLooking();
  // What an input method is still composing is only sounds, not yet words.
  if (!isComposing) timer = setTimeout(look, PAUSE_MILLISECONDS, target);
}

addEventListener("input", lookSoon);
addEventListener("compositionend", lookSoon);

addEventListener("submit", (event) => {
  if (!event.target.matches(".search-box")) return;
  stopLooking();
  if (!hasOwnStep) return;
  event.preventDefault();
  location.replace(addressOf(event.target));
});

addEventListener("popstate", () => location.reload());
