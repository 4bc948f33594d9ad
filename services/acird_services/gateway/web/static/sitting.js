// The answers of one sitting in Review. They are sent in order, and kept until the server has them.
//
// An answer has the `address` and `fields` of its form, the `pages` that it is about, and then the
// `action` that the server made of it. Each has a `once` of its own, so sending it again is harmless.
import { ask, renewToken } from "./forms.js";
import { request, root } from "./screen.js";

const RETRY_MILLISECONDS = 1500;
const PATIENCE_MILLISECONDS = 45_000;
// The server forgets an action after a day.
const SITTING_MILLISECONDS = 12 * 3600 * 1000;
const STORE = "acird-review";

const { editor, csrf, screen } = document.getElementById("sitting").dataset;
const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const stored = JSON.parse(sessionStorage.getItem(STORE)) ?? { name: randomName(), answers: [] };
// Unlike the tab's own store, this outlasts the tab.
const spareStore = `${STORE} ${editor} ${stored.name}`;
const token = new URLSearchParams({ csrf });
let isSending = false;

const isUnsent = (answer) => !answer.action || answer.isUndone;
const isOfSitting = (answer) => stored.editor === editor && Date.now() - answer.at < SITTING_MILLISECONDS;
export const answers = stored.answers.filter((each) => isUnsent(each) || isOfSitting(each));
export const unsent = () => answers.filter(isUnsent);
// It tells of each answer that is `saved`, `undone` or `refused`, and when the server is `away` or `back`.
export const news = new EventTarget();
const tell = (type, detail) => news.dispatchEvent(new CustomEvent(type, { detail }));

function save() {
  sessionStorage.setItem(STORE, JSON.stringify({ name: stored.name, editor, answers }));
  if (unsent().length) localStorage.setItem(spareStore, JSON.stringify(unsent()));
  else localStorage.removeItem(spareStore);
}

function drop(answer) {
  answers.splice(answers.indexOf(answer), 1);
  save();
}

export function give(answer) {
  answers.push(Object.assign(answer, { once: randomName(), at: Date.now() }));
  save();
  sendAll();
}

// Gives the answer that it takes back, if there is one.
export function undoLast() {
  const answer = answers.findLast((each) => !each.isUndone);
  if (answer) answer.isUndone = true;
  save();
  sendAll();
  return answer;
}

function requestFor({ address, fields, action, once }) {
  const body = new URLSearchParams(action ? { back: screen } : fields);
  body.set("csrf", token.get("csrf"));
  body.set("once", `only-${once}`);
  return [action ? `${root}/actions/${action}/undo` : address, body];
}

export function signInAgain() {
  location.assign(`${root}/sign-in?${new URLSearchParams({ back: screen })}`);
  return new Promise(() => {});
}

// Gives the server's last word, however long that takes.
async function deliver(answer) {
  while (true) {
    const [address, body] = requestFor(answer);
    const reply = await request(address, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
    if (reply.status === 401) await signInAgain();
    if (reply.status === 403 && renewToken(token, reply.page)) continue;
    const isOurs = reply.data?.action || reply.page?.querySelector("#error, #question");
    if (isOurs && ![429, 503].includes(reply.status)) return reply;
    tell("away");
    await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
  }
}

async function sendOne(answer) {
  const { data, page } = await deliver(answer);
  tell("back");
  const question = page?.getElementById("question");
  const answered = question && !answer.isUndone && (await ask(question));
  if (answered) {
    answer.fields = String(new URLSearchParams(answered));
    save();
  } else if (data && !answer.action) {
    Object.assign(answer, { action: data.action, fields: "" });
    save();
    tell("saved", { answer, ...data });
  } else {
    drop(answer);
    // An answer that was refused needs no undoing.
    if (data || (answer.isUndone && !answer.action)) tell("undone", { answer, ...data });
    else tell("refused", { answer, error: page.getElementById("error") });
  }
}

// Undoings go before any later answer, which may be on the same page, and the latest goes first.
function nextToSend() {
  const waiting = unsent();
  const firstStanding = waiting.findIndex((each) => !each.isUndone);
  const undone = firstStanding < 0 ? waiting : waiting.slice(0, firstStanding);
  return undone.at(-1) ?? waiting[0];
}

async function sendAll() {
  if (isSending) return;
  isSending = true;
  while (unsent().length) await sendOne(nextToSend());
  isSending = false;
}

// Takes over what this editor's closed tabs did not get to send.
export function resume() {
  // Whoever signs in again in this tab sends its answers, so the earlier editor must not too.
  localStorage.removeItem(`${STORE} ${stored.editor} ${stored.name}`);
  for (const name of Object.keys(localStorage).filter((each) => each.startsWith(`${STORE} ${editor} `))) {
    const isNew = (answer) => answers.every((each) => each.once !== answer.once);
    answers.push(...JSON.parse(localStorage.getItem(name)).filter(isNew));
    localStorage.removeItem(name);
  }
  save();
  sendAll();
}

// Counts an action of another screen, which `u` must then undo first.
export function adopt(action) {
  if (answers.every((each) => each.action !== action)) give({ action, pages: [], count: 0 });
}

addEventListener("pagehide", () => {
  for (const answer of unsent()) if (answer.action || !answer.isUndone) navigator.sendBeacon(...requestFor(answer));
});
