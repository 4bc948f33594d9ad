// Keep the parts marked `data-live` fresh, and say so when that fails.
import { say, unsay } from "./notices.js";
import { request, updateParts } from "./screen.js";

const REFRESH_MILLISECONDS = 1000;
const PATIENCE_MILLISECONDS = 8000;
const CHART_POINTS = 60;
const histories = new Map();
let isPressing = false;
let updates = 0;

// Nothing may move between a press and its release, or the click would be lost.
addEventListener("pointerdown", () => (isPressing = true));
for (const end of ["pointerup", "pointercancel", "blur"]) addEventListener(end, () => (isPressing = false));
addEventListener("updated", () => updates++);

function drawCharts() {
  for (const line of document.querySelectorAll("[data-follows]")) {
    const { follows, figure } = line.dataset;
    const value = Number(document.getElementById(follows).dataset[figure]);
    const name = `${follows} ${figure}`;
    const values = [...(histories.get(name) ?? Array(CHART_POINTS).fill(value)).slice(1), value];
    const top = Math.max(1, ...values);
    histories.set(name, values);
    const points = values.map((each, at) => `${(at * 100) / (CHART_POINTS - 1)},${29 - (27 * each) / top}`);
    line.setAttribute("points", points.join(" "));
  }
}

async function refresh(parts) {
  const before = updates;
  const { ok, status, page } = await request(location.href, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
  document.body.classList.toggle("outdated", !ok);
  if (!ok) return say(status === 401 ? "signed-out" : "unreachable");
  unsay("signed-out", "unreachable");
  // If a form has updated the screen meanwhile, this answer is the older one.
  if (isPressing || updates !== before) return;
  updateParts(page, parts.map((part) => part.id));
  drawCharts();
}

export async function followLiveParts() {
  drawCharts();
  while (true) {
    await new Promise((resume) => setTimeout(resume, REFRESH_MILLISECONDS));
    const parts = [...document.querySelectorAll("[data-live]")];
    if (parts.length && !document.hidden) await refresh(parts);
  }
}

// A form marked `data-refreshes` brings those parts up to date as it is changed.
let latest;
addEventListener("input", async ({ target: { form } }) => {
  if (!form?.dataset.refreshes) return;
  latest?.abort();
  const { signal } = (latest = new AbortController());
  const address = `${form.action}?${new URLSearchParams(new FormData(form))}`;
  const { status, page } = await request(address, { signal });
  if (signal.aborted) return;
  if (status === 401) return say("signed-out");
  if (!page?.getElementById("main")) return say("unreachable");
  unsay("signed-out", "unreachable");
  updateParts(page, form.dataset.refreshes.split(" "));
  history.replaceState(null, "", address);
});
