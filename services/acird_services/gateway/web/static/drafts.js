// Keep what was typed through signing in again.
import { say } from "./notices.js";
import { root } from "./screen.js";

const STORE = "acird-draft";
const here = () => location.pathname + location.search;
const isBox = (field) => field.matches("[type=checkbox], [type=radio]");
const isChanged = (field) => (isBox(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);

// Each field that can be kept, under a name that finds it again on the same screen.
function namedFields() {
  const kept = "main :is(input, textarea, select)[name]:not([type=file], [type=password], [name=csrf], [name=once])";
  const alike = Map.groupBy(document.querySelectorAll(kept), (field) =>
    [field.form?.getAttribute("action"), field.name, isBox(field) ? field.value : ""].join(" "),
  );
  return [...alike].flatMap(([name, fields]) => fields.map((field, place) => [`${name} ${place}`, field]));
}

export function signInWithDraft(form) {
  const typed = namedFields().filter(([, field]) => (form && field.form === form) || isChanged(field));
  const values = Object.fromEntries(typed.map(([name, field]) => [name, isBox(field) ? field.checked : field.value]));
  sessionStorage.setItem(STORE, JSON.stringify({ screen: here(), values }));
  location.assign(`${root}/sign-in?${new URLSearchParams({ back: here().slice(root.length) })}`);
}

export function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem(STORE));
  if (location.pathname.startsWith(`${root}/sign-in`) && Object.keys(draft?.values ?? {}).length) say("held");
  const fields = draft?.screen.split("?")[0] === location.pathname ? namedFields() : [];
  const typed = fields.filter(([name]) => name in draft.values);
  if (!typed.length) return;
  sessionStorage.removeItem(STORE);
  for (const [name, field] of typed) {
    field[isBox(field) ? "checked" : "value"] = draft.values[name];
    if (isChanged(field)) field.closest("details")?.setAttribute("open", "");
  }
  say("kept");
}
