// Review without page loads: the next cards wait here, and each answer shows the next at once.
import { showDone, showTrouble, unsay } from "./notices.js";
import { request, root, updateParts } from "./screen.js";
import { adopt, answers, give, news, resume, signInAgain, undoLast, unsent } from "./sitting.js";

const RETRY_MILLISECONDS = 2000;
// A quick server's own notice comes sooner than this.
const NOTICE_MILLISECONDS = 200;

const byId = (id) => document.getElementById(id);
const saying = (name) => byId("review-sayings").content.querySelector(`[data-saying="${name}"]`).cloneNode(true);
const pagesOf = (card) => card.dataset.pages.split(" ");
const holdsAny = (card, pages) => pagesOf(card).some((each) => pages.includes(each));
const [item, settings] = [byId("item"), byId("sitting").dataset];

// The first card is the one that is shown. Only the editor's own key ever replaces it.
let deck = [...item.children];
const cardOf = new WeakMap();
let left = Number(item.dataset.left);
// An answer that the screen waits for, since the server may have a question or another screen to show.
let awaited = null;
// The answer or undoing that the notice is to tell of.
let latest = null;
// Goes up with each answer and reply, so that a refresh can tell whether it was overtaken.
let changes = 0;
let isRefreshing = false;
let isRefreshDue = false;
// Whether the server has no more cards to give.
let isDry = !deck.length;

function show({ movesFocus = true } = {}) {
  const card = awaited && !cardOf.has(awaited) ? undefined : deck[0];
  const isOver = !card && !awaited && (left <= 0 || (isDry && !unsent().length));
  byId("none-left").hidden = !isOver;
  byId("coming").hidden = Boolean(card) || isOver;
  if (card) Object.assign(card, { hidden: false, ariaBusy: awaited ? "true" : null });
  if (item.children.length > 1 || item.children[0] !== card) {
    item.replaceChildren(...(card ? [card] : []));
    if (movesFocus) card?.querySelector("h2").focus({ preventScroll: true });
    if (movesFocus && item.getBoundingClientRect().top < 0) card?.scrollIntoView();
  }
  if (isOver && movesFocus && document.activeElement === document.body) byId("none-left").focus();
  showCounts();
}

function showCounts() {
  const standing = answers.filter((each) => !each.isUndone);
  const written = (number) => Math.max(0, number).toLocaleString("en");
  byId("left").textContent = written(left);
  document.querySelector("#review-tabs [aria-current] .count")?.replaceChildren(written(left));
  byId("answered").textContent = written(standing.reduce((sum, each) => sum + each.count, 0));
  byId("undo").elements[0].disabled = !standing.length;
  // One is nearly always on its way.
  byId("on-its-way").hidden = unsent().length < 2;
  byId("on-its-way").lastElementChild.textContent = unsent().length;
}

function announce(answer, sentence) {
  const event = (latest = { answer });
  changes++;
  setTimeout(() => {
    if (latest !== event) return;
    const toast = Object.assign(document.createElement("div"), { className: "toast" });
    toast.append(Object.assign(document.createElement("p"), { textContent: sentence }));
    byId("done").replaceChildren(toast);
  }, NOTICE_MILLISECONDS);
}

function sayKeptBack() {
  if (!byId("trouble").querySelector("[data-saying=kept-back]")) showTrouble(saying("kept-back"), "kept-back");
}

function answerWith(form, button) {
  const [card, fields] = [deck[0], new FormData(form, button)];
  const isAccepting = "isList" in card.dataset && !button?.hasAttribute("formaction");
  const boxes = fields.getAll("chosen").filter((box) => !isAccepting || box.includes(" "));
  const leaving = button?.hasAttribute("data-stays") ? 0 : boxes.length;
  const answer = {
    address: button?.getAttribute("formaction") ?? form.getAttribute("action"),
    fields: String(new URLSearchParams(fields)),
    pages: boxes.map((box) => box.split(" ")[0]),
    // A skip answers nothing, and a rejected page still waits.
    count: fields.has("reject") ? boxes.length : leaving,
    leaving: "isExtra" in card.dataset ? 0 : leaving,
    unsaved: card.dataset.unsaved,
  };
  const picker = form.elements.path;
  const mayBeAsked = picker && (!button || "picks" in button.dataset) && picker.dataset.taken !== picker.value;
  cardOf.set(answer, card);
  left -= answer.leaving;
  if (mayBeAsked || !boxes.length) awaited = answer;
  else deck.shift();
  isDry = false;
  announce(answer, card.dataset.saving);
  give(answer);
  show();
  if (deck.length < settings.ready) refresh();
}

function undo() {
  const answer = undoLast();
  if (!answer) return;
  const card = cardOf.get(answer);
  awaited = card ? null : answer;
  if (card) {
    left += answer.leaving;
    deck = [card, ...deck.filter((each) => !holdsAny(each, pagesOf(card)))];
  }
  announce(answer, card?.dataset.undoing ?? saying("undoing").textContent);
  show();
}

// Asks for the true counts, for more cards, and which pages are no longer this editor's to answer.
async function refresh() {
  isRefreshDue = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isRefreshDue) {
    isRefreshDue = false;
    const [before, wasQuiet, more] = [changes, !unsent().length, deck.length < settings.ready];
    const query = new URLSearchParams({ held: heldPages().join(" "), ahead: deck.length + unsent().length, more });
    const { status, page } = await request(`${settings.cards}&${query}`);
    if (status === 401) await signInAgain();
    if (page?.getElementById("item")) take(page, more, wasQuiet && changes === before);
    else {
      sayKeptBack();
      isRefreshDue = true;
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  }
  isRefreshing = false;
}

const heldPages = () => [...deck.flatMap(pagesOf), ...unsent().flatMap((each) => each.pages)];

// What the server says of the queue holds only if no answer was on its way meanwhile.
function take(page, wantedMore, isCurrent) {
  const { children, dataset } = page.getElementById("item");
  const held = heldPages();
  const fresh = [...children].filter((card) => !holdsAny(card, held));
  if (isCurrent) {
    const lost = dataset.lost.split(" ");
    deck = deck.filter((card, place) => place === 0 || !holdsAny(card, lost));
    left = Number(dataset.left);
    isDry = wantedMore && !children.length;
    updateParts(page, ["review-tabs"]);
    unsay("kept-back");
  }
  deck.push(...fresh);
  if (deck.length < settings.ready && (fresh.length || (isCurrent && !isDry))) isRefreshDue = true;
  show();
}

function settle(answer, notice) {
  changes++;
  if (latest?.answer === answer && !unsent().includes(answer)) {
    latest = null;
    if (notice) showDone(notice);
    else byId("done").replaceChildren();
  }
  if (!unsent().length) refresh();
}

function listUnsaved(answer, error) {
  const line = Object.assign(document.createElement("p"), { className: "notice" });
  line.append([answer.unsaved, error?.textContent].join(" "));
  line.append(byId("sayings").content.querySelector("[data-dismiss]").cloneNode(true));
  byId("unsaved").append(line);
}

function stopWaiting() {
  awaited = null;
  deck.shift();
}

function on(type, handle) {
  news.addEventListener(type, ({ detail }) => {
    handle(detail ?? {});
    show();
  });
}

on("away", () => {
  sayKeptBack();
  // Any question on a typed class can as well be asked when the server is back.
  if (awaited?.pages.length && !awaited.isUndone) stopWaiting();
});
on("back", () => unsay());

on("saved", ({ answer, notice }) => {
  if (awaited === answer && !answer.isUndone) stopWaiting();
  settle(answer, notice);
});

on("undone", ({ answer, notice, address }) => {
  // Its card went with an earlier screen, so the server shows that page.
  if (awaited === answer && address) return location.assign(address);
  if (awaited === answer) awaited = null;
  settle(answer, notice);
});

on("refused", ({ answer, error }) => {
  if (cardOf.has(answer)) left += answer.action ? -answer.leaving : answer.leaving;
  // A page whose card has gone is handed out again, as it is by then.
  if (awaited !== answer && !answer.action) listUnsaved(answer, error);
  else if (error) showTrouble(Object.assign(error, { className: "" }));
  if (awaited === answer) awaited = null;
  settle(answer);
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!form.closest("#item, #undo, #done")) return;
  event.preventDefault();
  if (!form.closest("#item")) undo();
  else if (!awaited) answerWith(form, submitter);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("#unsaved [data-dismiss]")) target.parentElement.remove();
  // Whoever follows a link of a card comes back to that card.
  if (target.closest("#item a") && !("isList" in deck[0].dataset)) {
    history.replaceState(null, "", `${root}${settings.screen}&page=${pagesOf(deck[0])[0]}`);
  }
  if (!target.closest("[data-toggle]")) return;
  const boxes = [...item.querySelectorAll("[type=checkbox]")];
  const usual = boxes.filter((box) => !("isOdd" in box.dataset));
  const isTicking = usual.some((box) => !box.checked);
  for (const box of isTicking ? usual : boxes) box.checked = isTicking;
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.matches("#item [type=checkbox]")) return;
  event.preventDefault();
  const boxes = [...item.querySelectorAll("[type=checkbox]")];
  boxes[boxes.indexOf(event.target) + step]?.focus();
});

resume();
const arrival = document.querySelector("#done .toast:has(form)");
if (arrival) adopt(Number(arrival.id.replace("action-", "")));
const answeredBefore = unsent().flatMap((each) => (each.isUndone ? [] : each.pages));
deck = deck.filter((card) => !holdsAny(card, answeredBefore));
show({ movesFocus: false });
refresh();
