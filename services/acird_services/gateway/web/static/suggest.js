// A text box that offers completions or classes as you type.
let boxes = 0;

export function suggest(input) {
  const list = Object.assign(document.createElement("ul"), { id: `options-${++boxes}`, role: "listbox", hidden: true });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: false });
  list.ariaLabel = input.ariaLabel;
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  let chosen = -1;

  function show(texts) {
    const options = texts.map((textContent, at) =>
      Object.assign(document.createElement("li"), { textContent, role: "option", id: `${list.id}-${at}` }),
    );
    list.replaceChildren(...options);
    list.hidden = !options.length;
    input.ariaExpanded = !list.hidden;
    choose(-1);
  }

  function choose(place) {
    chosen = place;
    [...list.children].forEach((option, at) => (option.ariaSelected = at === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function take(option) {
    input.value = option.textContent;
    show([]);
  }

  input.addEventListener("input", async () => {
    const typed = input.value;
    if (!typed.trim()) return show([]);
    const response = await fetch(`${input.dataset.suggest}?${new URLSearchParams({ q: typed, limit: 8 })}`);
    const found = (response.ok ? await response.json() : []).filter((each) => !each.deprecated);
    if (typed === input.value && document.activeElement === input) show(found.map((each) => each.class ?? each));
  });
  input.addEventListener("keydown", (event) => {
    // While an input method composes Chinese, the arrows and Enter are its own.
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !list.hidden) {
      event.preventDefault();
      choose((Math.max(chosen, -step) + step + list.children.length) % list.children.length);
    }
    // Where a class must be named, Enter takes the first that is offered.
    const option = list.children[chosen] ?? (input.required ? list.firstChild : null);
    if (event.key === "Enter" && option) take(option);
    if (event.key === "Escape") list.hidden ? input.blur() : show([]);
  });
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (event.target === list) return;
    take(event.target);
    if (input.type === "search") input.form.requestSubmit();
  });
}
