// Shortcuts, and a guard against the second half of a double click or double key press.
// By then the first has often been carried out, and another button has taken its place.
const DOUBLE_MILLISECONDS = 250;
let pressed = {};
let acted = {};

addEventListener("submit", () => (acted = pressed), true);
addEventListener("pointerdown", () => (pressed = {}), true);

addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button, button[form]")) event.preventDefault();
}, true);

addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key?.toLowerCase() ?? "";
  const isDouble = key === acted.key && (event.repeat || event.timeStamp - acted.at < DOUBLE_MILLISECONDS);
  if (isDouble) return event.preventDefault();
  [pressed, acted] = [{ key, at: event.timeStamp }, {}];
  if (event.repeat || event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) return;
  const within = document.querySelector("dialog[open]") ?? document;
  const target = [...within.querySelectorAll(`[data-key~="${CSS.escape(key)}"]`)].find((each) => each.checkVisibility());
  if (!target) return;
  event.preventDefault();
  if (!target.matches("input:not([type=checkbox])")) return target.click();
  target.focus();
  target.select();
});
