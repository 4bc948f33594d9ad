"""A site that changes over time, and sources run by the real crawler and parser in this process."""

import hashlib

from acird.runtime.worker import work_here
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.sources import edits, reports, runs
from acird.stages.sources.settings import SourceSettings
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.runs import Outcome
from tests.support.commands import eventually
from tests.support.sites import Answer

XML = {"Content-Type": "application/xml"}


def article(name, *links):
    """A page that `word<name>` finds, and that shares few words with any other."""
    name = name.replace("/", "")
    words = " ".join(hashlib.sha256(f"{name}{n}".encode()).hexdigest()[:7] for n in range(30))
    anchors = "".join(f'<a href="/{link}">more</a> ' for link in links)
    return f"<title>On {name}</title><p>common word{name} {words}</p><nav>{anchors}</nav>"


def sitemap(*entries, tags=("urlset", "url")):
    """An entry is an address, or an address and its date."""
    root, tag = tags
    pairs = ((each, "") if isinstance(each, str) else each for each in entries)
    listed = (f"<{tag}><loc>{url}</loc><lastmod>{date}</lastmod></{tag}>" for url, date in pairs)
    return f"<{root}>{''.join(listed)}</{root}>"


def feed(*urls):
    items = "".join(f"<item><link>{url}</link></item>" for url in urls)
    return f"<rss><channel>{items}</channel></rss>"


class LivingSite:
    """It serves `pages` with validators, and notes in `sent` which bodies it had to send."""

    def __init__(self, site):
        self.site, self.pages, self.sent, self.outage = site, {}, [], None
        site.fallback = self._answer

    def __truediv__(self, path):
        return self.site / path

    def publish(self, *names, hub=""):
        """Make these the pages that a hub links to. Others that it has stay served."""
        self.pages |= {name: article(name) for name in names if name not in self.pages}
        self.pages[hub] = article(hub or "front", *names)

    def _answer(self, visit):
        path = visit.path[1:]
        if self.outage and path != "robots.txt":
            return self.outage
        page = self.pages.get(path, Answer(status=404))
        if isinstance(page, Answer):
            return page
        kind = XML if page.startswith(("<urlset", "<sitemapindex", "<rss")) else {}
        tag = f'"{hashlib.sha256(page.encode()).hexdigest()[:12]}"'
        if visit.headers.get("if-none-match") == tag:
            return Answer(status=304)
        self.sent.append(path)
        return Answer(page, headers={"ETag": tag, **kind})


def ended(system, run_id):
    def is_done():
        work_here(system, QueueName.PARSE, PARSE_HANDLERS)
        return not runs.work_left(system.catalog, system.broker, [run_id])[0]

    eventually(is_done)
    work_here(system, QueueName.PARSE, PARSE_HANDLERS)
    return reports.run_report(system.catalog, run_id)


def add(system, place, **settings):
    """Add a source, and return the report of its first run."""
    return ended(system, edits.add_source(system, place, SourceSettings(**settings)).running.id)


def run(system, source_id=1, **options):
    [run_id] = runs.start_runs(system.catalog, system.broker, source_id, **options)
    return ended(system, run_id)


def edit(system, source_id=1, **settings):
    edits.edit_source(system, source_id, SourceSettings(**settings))
    work_here(system, QueueName.PARSE, PARSE_HANDLERS)


def counts(report):
    found = {name: getattr(report, name) for name in (*map(str, Outcome), "removed")}
    return {name: count for name, count in found.items() if count}


def searchable(directory):
    """The names of the articles that search finds."""
    hits = directory.search("common", limit=1_000).pages
    return {hit.title.removeprefix("On ") for hit in hits}
