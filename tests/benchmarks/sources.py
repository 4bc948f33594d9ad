"""Sources at their real size: a manual that changes, outages, and a sitemap index of 100,000 pages.

DATA is the folder of HTML files in Debian's postgresql-doc-15.
"""

import os
from contextlib import ExitStack, closing
from functools import partial

from tests.benchmarks.common import acird, arguments, print_heading, print_row
from tests.benchmarks.deployments import cluster, embedded, started_servers
from tests.support.pages import SUBJECTS, html_of, page_on
from tests.support.sites import Answer, Site
from tests.support.sources import LivingSite, sitemap
from tests.support.upheaval import MARK, kill_children, upheave

SERVICES = ("crawler", "parser")
OUTAGES = {
    "503": Answer(status=503),
    "404": Answer(status=404),
    "A maintenance page": Answer("<title>Back soon</title><p>We are down for maintenance."),
}
PER_SITEMAP = 50_000


def manual_on(site, folder):
    web = LivingSite(site)
    for path in folder.glob("*.html"):
        web.pages[path.name] = path.read_text("utf-8").replace("</body>", f"{MARK}</body>")
    return web


def kill_and_restart(commands, _):
    for worker in commands.workers:
        worker.kill()
    commands.workers = [commands.start("worker", name) for name in SERVICES]


def changes(name, commands, folder, kill):
    with closing(Site()) as site:
        result = upheave(commands, manual_on(site, folder), "index.html", 20, kill)
    others = set(result.sent) - result.expected
    print_row(name, result.kills, len(result.wrong), len(result.sent), len(others))


def changing_manual(name, folder):
    print_heading("Deployment", "Kills", "Pages wrong in search", "Bodies sent", "Of other pages")
    with ExitStack() as stack:
        if name == "cluster":
            commands = stack.enter_context(
                cluster(stack.enter_context(started_servers()), *SERVICES)
            )
            changes(name, commands, folder, partial(kill_and_restart, commands))
        else:
            commands = stack.enter_context(embedded())
            changes(name, commands, folder, kill_children if name == "killed" else None)


def outages(folder):
    def trouble():
        commands.start("sources", "run").wait()
        return str(commands.json("sources", "show", 1)["last_run"]["trouble"])

    print_heading("Every address answers", "Trouble on two runs", "Pages lost")
    with closing(Site()) as site, embedded() as commands:
        web = manual_on(site, folder)
        commands.start("sources", "add", web / "index.html").wait()
        for name, outage in OUTAGES.items():
            web.outage = outage
            troubles = [trouble(), trouble()]
            found = commands.json("search", '"everypage"')["total"]
            print_row(name, ", ".join(troubles), len(web.pages) - found)


def large_sitemaps():
    def page(visit):
        # A record of each visit would only grow this process.
        site.visits.clear()
        number = int(visit.path.rpartition("/")[2])
        words = list(SUBJECTS.values())[number % len(SUBJECTS)]
        return html_of(page_on(words, number)) + f"<p>item{number}"

    print_heading("Run", "New", "Unchanged", "CPU, s", "Largest process, MB")
    with closing(Site()) as site, embedded() as commands:
        site.fallback, site["/robots.txt"] = page, Answer(status=404)
        for part in range(2):
            numbers = range(part * PER_SITEMAP, (part + 1) * PER_SITEMAP)
            urls = (site / f"{'a-long-section-name/' * 7}{number}" for number in numbers)
            site[f"/{part}.xml"] = sitemap(*((url, "2024-01-31") for url in urls))
        site["/all.xml"] = sitemap(site / "0.xml", site / "1.xml", tags=("sitemapindex", "sitemap"))
        for words in (["add", site / "all.xml", "--max-pages", 200_000], ["run"]):
            used = acird(commands.folder, "sources", *words, "--json")
            run = commands.json("sources", "show", 1)["last_run"]
            print_row(
                words[0],
                run["new"],
                run["unchanged"],
                *map(round, (used.cpu_seconds, used.peak_mb)),
            )


def main():
    options = arguments(__doc__, ["embedded", "killed", "cluster", "outages", "sitemaps"])
    os.environ |= {"ACIRD_ALLOW_HOSTS": "127.0.0.1", "ACIRD_HOST_DELAY": "0"}
    for name in options.names:
        if name == "sitemaps":
            large_sitemaps()
        elif name == "outages":
            outages(options.data)
        else:
            changing_manual(name, options.data)


if __name__ == "__main__":
    main()
