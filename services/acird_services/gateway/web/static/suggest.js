// Text boxes that offer completions or classes as you type.
import { request } from "./screen.js";

const listOf = (input) => input.parentElement.querySelector("[role=listbox]");
const chosenOf = (input) => listOf(input).querySelector("[aria-selected=true]");

function show(input, offers) {
  const options = offers.map(({ label, path, is_new: isNew }, place) => {
    const option = Object.assign(document.createElement("li"), { textContent: label, role: "option", id: `option-${place}` });
    Object.assign(option.dataset, { text: path ?? label }, isNew && { isNew });
    return option;
  });
  const id = options.length ? "options" : "";
  Object.assign(listOf(input), { id, hidden: !id, ariaLabel: id ? input.ariaLabel : null }).replaceChildren(...options);
  input.ariaExpanded = Boolean(id);
  input.setAttribute("aria-controls", id);
  // Only a class that was named in full is ready for Enter. The server asks about any other.
  choose(input, options[offers.findIndex((offer) => offer.is_meant)]);
}

function choose(input, chosen) {
  for (const option of listOf(input).children) option.ariaSelected = option === chosen;
  input.setAttribute("aria-activedescendant", chosen?.id ?? "");
  chosen?.scrollIntoView({ block: "nearest" });
}

function markNew(input, path) {
  const field = input.parentElement.querySelector("[data-new]");
  if (field) field.value = path;
}

function take(input, option) {
  input.value = input.dataset.taken = option.dataset.text;
  markNew(input, option.dataset.isNew ? input.value : "");
  show(input, []);
}

function onBoxes(type, handle) {
  addEventListener(type, (event) => event.target.matches?.("[data-suggest]") && handle(event.target, event));
}

let asked = 0;
onBoxes("input", async (input) => {
  const turn = ++asked;
  markNew(input, "");
  choose(input, null);
  if (!input.value.trim()) return show(input, []);
  const address = new URL(input.dataset.suggest, location.href);
  address.searchParams.set("q", input.value);
  const { ok, data } = await request(address);
  const offers = ok ? data.slice(0, 9).map((each) => (each.label ? each : { label: each })) : [];
  if (turn === asked && document.activeElement === input) show(input, offers);
});

onBoxes("keydown", (input, event) => {
  // While an input method composes Chinese, the arrows and Enter are its own.
  if (event.isComposing) return;
  const options = [...listOf(input).children];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && options.length) {
    event.preventDefault();
    const place = options.indexOf(chosenOf(input));
    const first = step > 0 ? 0 : -1;
    choose(input, options.at(place < 0 ? first : (place + step) % options.length));
  }
  if (event.key === "Enter") {
    asked++;
    if (chosenOf(input)) take(input, chosenOf(input));
    show(input, []);
  }
  if (event.key !== "Escape") return;
  if (options.length) show(input, []);
  else input.blur();
});

onBoxes("focusout", (input) => show(input, []));

addEventListener("mousedown", (event) => {
  const input = event.target.closest(".combo ul")?.parentElement.querySelector("[data-suggest]");
  if (!input) return;
  event.preventDefault();
  if (event.target.role !== "option") return;
  take(input, event.target);
  if (input.type === "search") input.form.requestSubmit();
});

addEventListener("reset", ({ target }) => target.querySelectorAll("[data-suggest]").forEach((input) => markNew(input, "")));
