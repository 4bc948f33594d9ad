"""A directory of 100,000 made-up pages in 40,000 classes, with tags, dates and pages to review."""

import random
from contextlib import contextmanager
from datetime import date, timedelta

from deploy.sample.site import serve_site
from tests.benchmarks.common import acird, data_folder, write_records
from tests.benchmarks.pages import SHORT, made_up_pages

PAGES, CLASSES = 100_000, 40_000
FIRST_MODEL, LEARNED = 2_000, 20_000
INBOX = "To read"


@contextmanager
def large_directory(data, keep):
    """Its folder, which is built unless `keep` has it."""
    with data_folder(keep, "") as kept:
        if not (folder := kept / "large").exists():
            build_large_directory(data, folder)
        yield folder


def build_large_directory(data, folder):
    """The model learns from the first pages, which are in the corpus's own classes.

    The later ones are spread over made-up classes below those.
    """
    draw, pages = random.Random(0), list(made_up_pages(data, PAGES, SHORT))
    tags = [f"tag-{number}" for number in range(2_000)]
    paths = {path for page in pages for path in page["classes"]}
    for number, page in enumerate(pages):
        page["saved"] = str(date(2010, 1, 1) + timedelta(draw.randrange(6_000)))
        page["tags"] = [tags[int(len(tags) * draw.random() ** 3)] for _ in range(number % 4)]
        if number % 50 == 0:
            page["classes"] = [INBOX]
        elif number >= LEARNED and page["classes"] and len(paths) < CLASSES:
            page["classes"] = [f"{page['classes'][0]}/Part {number}"]
            paths.update(page["classes"])
    folder.mkdir(parents=True)
    acird(folder, "classes", "create", INBOX)
    acird(folder, "classes", "inbox", INBOX)
    with serve_site() as site:
        unpaced = {"ACIRD_ALLOW_HOSTS": "127.0.0.1", "ACIRD_HOST_DELAY": "0"}
        acird(folder, "import", write_records(folder / "pages.jsonl", pages[:FIRST_MODEL]))
        acird(folder, "sources", "add", site, "--every", 0, env=unpaced)
    acird(folder, "import", write_records(folder / "pages.jsonl", pages[FIRST_MODEL:LEARNED]))
    acird(folder, "import", write_records(folder / "pages.jsonl", pages[LEARNED:]), "--no-learn")
