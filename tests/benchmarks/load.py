"""32 clients search 100,000 pages for five minutes, during a crawl and a learning run."""

import asyncio
import shutil
import time
from itertools import cycle

import aiohttp
import numpy as np
import psutil

from tests.benchmarks.common import acird, arguments, print_heading, print_row
from tests.benchmarks.deployments import embedded
from tests.benchmarks.pages import ORDINARY, made_up_pages, made_up_queries, write_made_up_pages
from tests.benchmarks.slow_hosts import SETTINGS, slow_hosts

CLIENTS, MINUTES, PAGES, CRAWLED = 32, 5, 100_000, 20_000


async def keep_searching(session, queries, answers):
    while True:
        started, is_good = time.perf_counter(), False
        try:
            async with session.get("/api/v1/search", params={"q": next(queries)}) as reply:
                is_good = reply.status == 200 and "pages" in await reply.json()
        except (aiohttp.ClientError, TimeoutError):
            pass
        answers.append((time.perf_counter() - started, is_good))


async def watch(client, queries):
    gateway, answers, errors = psutil.Process(client.process.pid), [], 0
    models = {client.get("/api/v1/status").json()["model"]}
    timeout = aiohttp.ClientTimeout(30)
    async with aiohttp.ClientSession(str(client.base_url), timeout=timeout) as session:
        tasks = [
            asyncio.create_task(keep_searching(session, queries, answers)) for _ in range(CLIENTS)
        ]
        for minute in range(1, MINUTES + 1):
            await asyncio.sleep(60)
            seconds, good = np.array(answers).T
            answers.clear()
            async with session.get("/api/v1/status") as reply:
                now = await reply.json()
            errors += (failed := int((good == 0).sum()))
            learning = now["queues"]["learn"]["running"]
            models.add(now["model"])
            figures = (*1000 * np.percentile(seconds, [50, 95]), gateway.memory_info().rss / 1e6)
            print_row(
                minute,
                len(good),
                failed,
                *map(round, figures),
                now["pages"],
                learning,
                now["model"],
            )
        for task in tasks:
            task.cancel()
    assert len(models) > 1 or learning, "no learning went on"
    return errors


def main():
    options = arguments(__doc__, [])
    bodies = [each["html"] for each in made_up_pages(options.data, CRAWLED, ORDINARY + 1)]
    with embedded() as commands, slow_hosts(bodies) as urls:
        if options.keep:
            shutil.copytree(options.keep / f"made-up-{PAGES}", commands.folder, dirs_exist_ok=True)
        else:
            path = write_made_up_pages(options.data, PAGES, ORDINARY, commands.folder)
            acird(commands.folder, "import", path)
        commands.settings |= SETTINGS
        client = commands.serve()
        for half in (urls[::2], urls[1::2]):
            client.post("/api/v1/pages", json={"urls": half}).raise_for_status()
        advice = {"action": "add", "classes": client.get("/api/v1/pages/5").json()["classes"]}
        client.post("/api/v1/pages/4/advice", json=advice).raise_for_status()
        client.post("/api/v1/models").raise_for_status()
        columns = ["Searches", "Errors", "p50, ms", "p95, ms", "Gateway MB", "Pages"]
        print_heading("Minute", *columns, "Learning jobs", "Model")
        errors = asyncio.run(watch(client, cycle(made_up_queries(options.data, 5_000))))
        assert not errors, commands.log()[-2_000:]


if __name__ == "__main__":
    main()
