// Every screen works without scripts. They add shortcuts, suggestions, and changes in place.
import { restoreDraft } from "./drafts.js";
import "./forms.js";
import "./keys.js";
import { followLiveParts } from "./live.js";
import { withoutNotice } from "./screen.js";
import "./suggest.js";

history.replaceState(null, "", withoutNotice(location.href));
restoreDraft();
followLiveParts();

addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("[data-check-all]")) {
    for (const box of target.form.elements) if (box.name === "chosen") box.checked = target.checked;
  }
  if (target.matches("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});
