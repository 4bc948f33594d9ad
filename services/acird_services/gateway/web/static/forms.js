// Send forms in place: once, with any question asked in a dialog, and with nothing typed lost.
import { signInWithDraft } from "./drafts.js";
import { sayWhy, showDone, unsay } from "./notices.js";
import { request, updateScreen, withoutNotice } from "./screen.js";

// Whether a form's answer, such as a preview, is shown in place of the screen at this address.
let isStandingIn = false;

// Gives the form as the chosen answer sends it, or null if the question was cancelled.
export function ask(question) {
  const dialog = document.createElement("dialog");
  dialog.setAttribute("aria-labelledby", "asked");
  dialog.append(question);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    const end = (answered) => {
      dialog.close();
      dialog.remove();
      resolve(answered);
    };
    dialog.addEventListener("submit", (event) => {
      event.preventDefault();
      end(new FormData(event.target, event.submitter));
    });
    dialog.querySelector("[data-cancel]").addEventListener("click", (event) => {
      event.preventDefault();
      end(null);
    });
    dialog.addEventListener("close", () => end(null));
  });
}

// Signing in again in another tab gives the session another token, which any screen carries.
export function renewToken(body, page) {
  const token = page?.querySelector("[name=csrf]")?.value;
  if (!token || token === body.get("csrf")) return false;
  body.set("csrf", token);
  for (const field of document.querySelectorAll("[name=csrf]")) field.value = token;
  return true;
}

// Gives `data` if the server acted, or a `page` if it has something to show.
// Gives null if it did neither, and then the user already knows why.
export async function send(address, body, form = null) {
  const hasFile = [...body.values()].some((value) => value instanceof File);
  const answer = await request(address, { method: "POST", body: hasFile ? body : new URLSearchParams(body) });
  const question = answer.page?.getElementById("question");
  if (question) {
    const answered = await ask(question);
    for (const [name, value] of body) if (value instanceof File) answered?.append(name, value);
    return answered && send(address, answered, form);
  }
  if (answer.status === 403 && renewToken(body, answer.page)) return send(address, body, form);
  if (answer.status === 401) signInWithDraft(form);
  else if (answer.ok) unsay();
  else sayWhy(answer);
  return answer.ok ? answer : null;
}

function showPage(page, address) {
  const isAnother = page.title !== document.title;
  updateScreen(page);
  if (isAnother) {
    isStandingIn = true;
    history.pushState(null, "");
    scrollTo(0, 0);
  }
  document.getElementById(new URL(address).hash.slice(1))?.scrollIntoView();
}

async function follow({ address, notice }, form) {
  const isHere = new URL(address, location.href).pathname === location.pathname;
  if (!isHere || isStandingIn) {
    location.assign(address);
    // The form stays busy until the browser has left, and is free again if it comes back.
    return new Promise((resolve) => addEventListener("pageshow", resolve, { once: true }));
  }
  const { ok, page } = await request(address);
  if (ok) updateScreen(page);
  else showDone(notice);
  HTMLFormElement.prototype.reset.call(form);
  history.replaceState(null, "", withoutNotice(address));
}

addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || !form.matches("[method=post]:not([data-plain])")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  // A field named `action` hides the form's own property.
  const address = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), location.href).href;
  const body = new FormData(form, submitter);
  form.ariaBusy = true;
  const answer = await send(address, body, form);
  if (answer?.page) showPage(answer.page, address);
  if (answer?.data) await follow(answer.data, form);
  form.ariaBusy = null;
});

addEventListener("popstate", () => isStandingIn && location.reload());
