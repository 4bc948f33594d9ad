// Every page works without this. It adds shortcuts, live figures and suggestions.
import { followLiveParts, refreshOnInput, previewUploads } from "./live.js";
import { suggest } from "./suggest.js";

document.querySelectorAll("[data-suggest]").forEach(suggest);
document.querySelectorAll("[data-refreshes]").forEach(refreshOnInput);
document.querySelectorAll("#upload").forEach(previewUploads);
followLiveParts();

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[data-key~="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  target.matches("input") ? target.select() : target.click();
  target.focus();
});

addEventListener("click", ({ target }) => {
  if (!target.matches("[data-check-all]")) return;
  for (const box of target.form.querySelectorAll("[type=checkbox]")) box.checked = target.checked;
});

document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length < 2) return;
  event.preventDefault();
  history.back();
});

// Only the browser knows the scheme that it sees through a proxy.
const bookmarklet = document.getElementById("bookmarklet");
if (bookmarklet) bookmarklet.href = bookmarklet.href.replace(/https?(?=:)/, location.protocol.slice(0, -1));
