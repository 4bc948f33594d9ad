// Every screen works without scripts. They add shortcuts, suggestions, and changes in place.
import { restoreDraft } from "./drafts.js";
import "./forms.js";
import "./keys.js";
import { followLiveParts } from "./live.js";
import { onReturn, request, updateScreen, withoutNotice } from "./screen.js";
import "./suggest.js";

history.replaceState(null, "", withoutNotice(location.href));
restoreDraft();
followLiveParts();

// Updating in place keeps what was typed and ticked. A screen that its own script fills starts afresh.
onReturn(async () => {
  const address = location.href;
  const { ok, status, page } = await request(address);
  if (address !== location.href) return;
  if (page?.title === document.title && !document.querySelector("[data-reloads]")) updateScreen(page);
  else if (ok || [401, 404].includes(status)) location.reload();
});

let lastBox = null;
// With Shift held, the boxes between this one and the last follow it.
function tickRange(box, { shiftKey }) {
  const boxes = [...box.form.elements].filter((each) => each.matches("[type=checkbox][name=chosen]"));
  const [from, to] = [boxes.indexOf(lastBox), boxes.indexOf(box)].sort((a, b) => a - b);
  if (shiftKey && from >= 0) for (const each of boxes.slice(from, to + 1)) each.checked = box.checked;
  lastBox = box;
}

addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("[type=checkbox][name=chosen]")) tickRange(target, event);
  if (target.matches("[data-check-all]")) {
    for (const box of target.form.elements) if (box.name === "chosen") box.checked = target.checked;
  }
  if (target.matches("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});
