// Fetch screens, and bring the one that is shown up to date.
import { morph } from "./morph.js";

export const root = document.documentElement.dataset.root;

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// Gives the status, and the answer as a `page` or as `data`. Status 0 means that none came.
export async function request(address, options = {}) {
  try {
    const headers = { Accept: "text/html", "X-Requested-With": "fetch" };
    // Just after Back, a browser would answer from its cache, whatever the server has said.
    const response = await fetch(address, { headers, cache: "no-cache", ...options });
    const isData = response.headers.get("Content-Type")?.startsWith("application/json");
    const body = isData ? { data: await response.json() } : { page: parse(await response.text()) };
    return { ok: response.ok, status: response.status, ...body };
  } catch {
    return { ok: false, status: 0 };
  }
}

export function updateParts(page, ids) {
  for (const id of ids) {
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (old && fresh) morph(old, fresh);
  }
  dispatchEvent(new Event("updated"));
}

export function updateScreen(page) {
  document.title = page.title;
  updateParts(page, ["main", "done"]);
}

// An address that would not announce the last action again.
export function withoutNotice(address) {
  const url = new URL(address, location.href);
  if (url.searchParams.has("done")) url.searchParams.delete("done");
  return url.href;
}

// Back and Forward show a screen as it was once fetched, whatever has been done since.
export function onReturn(handle) {
  const isFromHistory = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  addEventListener("pageshow", ({ persisted }) => (persisted || isFromHistory) && handle());
}
