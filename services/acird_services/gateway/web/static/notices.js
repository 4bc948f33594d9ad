// Tell of trouble, in the words that the server has translated.
import { parse, updateParts } from "./screen.js";

const sayings = document.getElementById("sayings").content;
const trouble = document.getElementById("trouble");

export function showTrouble(sentence, name = "") {
  const toast = Object.assign(document.createElement("div"), { className: "toast warning" });
  toast.dataset.saying = name;
  toast.append(sentence, sayings.querySelector("[data-dismiss]").cloneNode(true));
  trouble.replaceChildren(toast);
}

export function say(name) {
  if (trouble.firstElementChild?.dataset.saying === name) return;
  showTrouble(sayings.querySelector(`[data-saying="${name}"]`).cloneNode(true), name);
}

// Takes back these sayings or, with none named, whatever trouble is shown.
export function unsay(...names) {
  if (!names.length || names.includes(trouble.firstElementChild?.dataset.saying)) trouble.replaceChildren();
}

// Shows why a request failed. An answer without an error of ours came from a proxy, or never came.
export function sayWhy({ page, status }) {
  const error = page?.getElementById("error");
  if (error) showTrouble(Object.assign(error, { className: "" }));
  else say(status === 413 ? "too-large" : "unsent");
}

export const showDone = (notice) => updateParts(parse(notice), ["done"]);

addEventListener("click", ({ target }) => {
  if (target.matches("[data-dismiss]")) target.closest(".toast").remove();
});
