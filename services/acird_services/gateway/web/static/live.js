// Parts of a page are kept fresh by fetching the page again and swapping them by id.
const REFRESH_MILLISECONDS = 1000;
const CHART_POINTS = 60;

async function fetchPage(address, options = {}) {
  const response = await fetch(address, { headers: { Accept: "text/html" }, ...options });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function swap(id, page) {
  const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
  if (!old || !fresh || old.isEqualNode(fresh)) return;
  const buttons = () => [...old.querySelectorAll("button, a")];
  const focused = buttons().indexOf(document.activeElement);
  old.replaceChildren(...fresh.childNodes);
  for (const name of Object.keys(old.dataset)) delete old.dataset[name];
  Object.assign(old.dataset, fresh.dataset);
  buttons()[focused]?.focus();
}

const histories = new Map();

function drawCharts() {
  for (const line of document.querySelectorAll("[data-follows]")) {
    const value = Number(document.getElementById(line.dataset.follows).dataset[line.dataset.figure]);
    const values = [...(histories.get(line) ?? Array(CHART_POINTS).fill(value)).slice(1), value];
    const top = Math.max(1, ...values);
    histories.set(line, values);
    const points = values.map((each, at) => `${(at * 100) / (CHART_POINTS - 1)},${29 - (27 * each) / top}`);
    line.setAttribute("points", points.join(" "));
  }
}

export async function followLiveParts() {
  const address = document.querySelector("[data-address]")?.dataset.address;
  // Reloading must show the progress again, and not send the file again.
  if (address) history.replaceState(null, "", address);
  let parts;
  while ((parts = document.querySelectorAll("[data-live]")).length) {
    drawCharts();
    await new Promise((resume) => setTimeout(resume, REFRESH_MILLISECONDS));
    const page = document.hidden ? null : await fetchPage(location.href).catch(() => null);
    if (page) parts.forEach((part) => swap(part.id, page));
  }
}

export function refreshOnInput(form) {
  let latest;
  form.addEventListener("input", async () => {
    const address = (latest = `${form.action}?${new URLSearchParams(new FormData(form))}`);
    const page = await fetchPage(address);
    if (address !== latest) return;
    form.dataset.refreshes.split(" ").forEach((id) => swap(id, page));
    history.replaceState(null, "", address);
  });
}

// The preview is fetched in place, so the chosen file stays chosen.
export function previewUploads(form) {
  const button = form.querySelector("[name=preview]");
  const input = form.querySelector("[type=file]");
  const zone = input.closest("label");
  const preview = async () => {
    const shown = document.getElementById("preview");
    shown.ariaBusy = true;
    const page = await fetchPage(form.action, { method: "POST", body: new FormData(form, button) });
    const fresh = page.getElementById("preview")?.childNodes ?? [page.getElementById("error") ?? ""];
    shown.replaceChildren(...fresh);
    shown.ariaBusy = false;
  };
  input.addEventListener("change", () => input.files.length && preview());
  // On a slow connection, a file can be chosen before this script arrives.
  if (input.files.length) preview();
  form.addEventListener("submit", (event) => {
    if (event.submitter !== button) return (form.ariaBusy = true);
    event.preventDefault();
    preview();
  });
  zone.addEventListener("dragover", (event) => event.preventDefault());
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
  });
}
