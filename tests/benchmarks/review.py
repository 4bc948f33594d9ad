"""Review at 100,000 pages and 40,000 classes: its screens, and the time from a key to the next page."""

import shutil
import time
from itertools import count
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from acird import Directory
from deploy.local import free_port
from tests.benchmarks.common import acird, arguments, data_folder, print_heading, print_row
from tests.benchmarks.large_directory import build_large_directory
from tests.browser.conftest import QUIET
from tests.support.gateways import running_gateway

REASONS = ("unfiled", "no-class", "partly-filed", "doubted", "audit")
KEYS, SECONDS_A_KEY, LOADS = 60, 0.4, 7
# A key's time ends when the browser has painted another card.
STOPWATCH = """() => {
  window.waits = [];
  const shown = () => document.querySelector(".card")?.dataset.pages;
  addEventListener("keydown", ({ timeStamp }) => {
    const before = shown();
    const stop = () => waits.push(performance.now() - timeStamp);
    const look = () => (shown() && shown() !== before ? setTimeout(stop) : requestAnimationFrame(look));
    requestAnimationFrame(look);
  }, true);
}"""


def time_screens(request, paths):
    print_heading("Screen", "Median CPU ms", "Median ms", "Slowest ms")
    filed_ids = count(5, 10)
    for path in paths:
        request.get(path)
        spans, cpu_spans = [], []
        for _ in range(LOADS):
            # Each load follows an answer, whose votes the suggestions must take in.
            advised = f"/api/v1/pages/{next(filed_ids)}/advice"
            assert request.post(advised, data={"action": "accept"}).ok
            started, cpu_started = time.perf_counter(), time.process_time()
            assert request.get(path).ok
            spans.append(round((time.perf_counter() - started) * 1000))
            cpu_spans.append(round((time.process_time() - cpu_started) * 1000))
        print_row(path, median(cpu_spans), median(spans), max(spans))


def time_keys(page):
    page.goto("/review")
    page.evaluate(STOPWATCH)
    meter = page.context.new_cdp_session(page)
    meter.send("Performance.enable", {"timeDomain": "threadTicks"})
    cpu_spans = []
    for _ in range(KEYS):
        key, before = "1" if page.locator("[data-key~='1']").count() else "s", browser_cpu_ms(meter)
        page.keyboard.press(key)
        page.wait_for_timeout(SECONDS_A_KEY * 1000)
        cpu_spans.append(browser_cpu_ms(meter) - before)
    page.wait_for_function("(keys) => waits.length === keys", arg=KEYS)
    print_heading(f"{KEYS} keys", "Median ms", "95th percentile", "Slowest")
    for name, spans in (("To the next page", page.evaluate("waits")), ("The tab's CPU", cpu_spans)):
        print_row(name, *map(round, (median(spans), quantiles(spans, n=20)[-1], max(spans))))


def browser_cpu_ms(meter):
    metrics = meter.send("Performance.getMetrics")["metrics"]
    return next(each["value"] for each in metrics if each["name"] == "TaskDuration") * 1000


def main():
    options = arguments(__doc__, [])
    with data_folder(options.keep, "") as kept:
        folder, port = kept / "large", free_port()
        if not folder.exists():
            build_large_directory(options.data, folder)
        found = acird(folder, "proposals", "list", "--json").json()
        found = found or acird(folder, "proposals", "find", "--json").json()
        largest = max(found, key=lambda each: each["count"])
        print(f"The largest of {len(found)} proposals has {largest['count']:,} pages.")
        paths = [f"/review?reason={reason}" for reason in REASONS]
        paths += ["/review", "/review?many=true", "/proposals", f"/proposals/{largest['id']}"]
        with (
            Directory(folder) as directory,
            running_gateway(directory.system, is_open=True, port=port),
            sync_playwright() as playwright,
        ):
            program = shutil.which("chromium")
            browser = playwright.chromium.launch(executable_path=program, args=QUIET)
            page = browser.new_page(base_url=f"http://127.0.0.1:{port}")
            time_screens(page.request, paths)
            time_keys(page)


if __name__ == "__main__":
    main()
