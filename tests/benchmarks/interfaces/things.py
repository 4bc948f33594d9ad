"""What the steps act on. Each run gets things of its own, which are made before it is timed."""

from functools import cached_property
from itertools import count, cycle
from operator import attrgetter

from acird.stages.curate import proposals
from acird.stages.learn import versions
from acird.storage.catalog.proposals import store_proposal
from deploy.sample.site import sample_pages
from tests.benchmarks.common import write_records
from tests.benchmarks.interfaces.steps import Web

MANY, SOURCE_PAGES = 20, 10


class Stock:
    """What lasts from one run to the next. `unseen` are records that the directory does not hold."""

    def __init__(self, running, unseen, site):
        self.running = running
        self.unseen, self.numbers = cycle(unseen), count(1)
        directory = running.directory
        classes = directory.classes.list()
        self.top = max(classes, key=attrgetter("count"))
        below = [each for each in classes if each.path.startswith(self.top.path + "/")]
        self.branch = max(below, key=attrgetter("count"))
        newest = directory.search(limit=100, within=self.top.path).pages
        self.pages = cycle(each.id for each in newest)
        self.words = cycle(each.term for each in directory.keywords(self.branch.path)[:20])
        self.front_page = f"{site}/"
        self.source = directory.sources.add(self.front_page, every=0, max_pages=SOURCE_PAGES).id
        self.unfetched = cycle(site + each.path for each in sample_pages()[SOURCE_PAGES:])
        self.submission = directory.crawl(next(self.unfetched)).id


class Things:
    def __init__(self, stock):
        self._stock, self._directory = stock, stock.running.directory
        self.source, self.submission = stock.source, stock.submission
        self.top, self.top_id = stock.top.path, stock.top.id
        self.branch, self.branch_id = stock.branch.path, stock.branch.id
        self.page, self.word = next(stock.pages), next(stock.words)
        self.start = self.word[:3]
        self.name = f"New{next(stock.numbers)}"
        self.folder = stock.running.commands.folder

    def __getitem__(self, name):
        return getattr(self, name)

    def _record(self):
        url = f"https://new.example/{next(self._stock.numbers)}"
        record = next(self._stock.unseen)
        # The address keeps it from being the twin of an earlier one.
        return {"url": url, "title": record["title"], "text": f"{url} {record['text']}"}

    def _post(self, path, **fields):
        return self._stock.running.client.post(f"/api/v1{path}", json=fields).json()

    # Pages that the directory has not seen.

    @cached_property
    def record(self):
        return self._record()

    @property
    def text(self):
        return self.record["text"]

    @cached_property
    def records(self):
        return [self._record() | {"classes": [self.branch]} for _ in range(MANY)]

    @property
    def documents(self):
        return [{"text": each["text"]} for each in self.records]

    @property
    def record_file(self):
        return write_records(self.folder / "one.jsonl", [self.record])

    @property
    def records_file(self):
        return write_records(self.folder / "many.jsonl", self.records)

    @property
    def new_url(self):
        return next(self._stock.unfetched)

    # Pages that it holds.

    @property
    def url(self):
        return self._directory.page(self.page).url

    @property
    def crawled_page(self):
        return self._directory.page(self._stock.front_page).id

    @cached_property
    def pages(self):
        return [next(self._stock.pages) for _ in range(MANY)]

    @property
    def boxes(self):
        return [f"{each} {self.branch}" for each in self.pages]

    @cached_property
    def spare_page(self):
        self._directory.add([record := self._record()])
        return self._directory.page(record["url"]).id

    @property
    def deleted_page(self):
        self._directory.delete(self.spare_page)
        return self.spare_page

    @property
    def advice(self):
        return self._directory.advise(self.page, "add", [self.top]).id

    @property
    def action(self):
        form = Web("POST /pages/{page}/advice", action="add", path="{top}")
        return form.prepare(self._stock.running, self)().json()["action"]

    # Classes, sources and the rest.

    @cached_property
    def spare_class(self):
        """A class of one page."""
        path = f"{self.branch}/Spare{self.name}"
        self._directory.classes.create(path)
        self._directory.advise(self.page, "add", [path])
        return path

    @property
    def spare_class_id(self):
        return self._directory.classes.show(self.spare_class).id

    @cached_property
    def proposal(self):
        self._directory.advise(self.page, "add", [self.top])
        catalog = self._directory.system.catalog
        with catalog.write() as db:
            store_proposal(db, self.top_id, self.name, [self.word], [self.page])
        return max(each.id for each in proposals.list_proposals(catalog))

    @property
    def spare_source(self):
        return self._directory.sources.add(self.new_url, paused=True).id

    @property
    def run(self):
        return self._stock.running.client.get(f"/api/v1/sources/{self.source}/runs").json()[0]["id"]

    @property
    def token(self):
        self._post("/tokens", name=self.name, role="reader")
        return self.name

    @property
    def models(self):
        return [each.version for each in versions.list_models(self._directory.system.catalog)]

    @property
    def newer(self):
        return self.models[0]

    @property
    def older(self):
        return self.models[1]
