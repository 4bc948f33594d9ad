"""Pages for the speed and scale benchmarks: real documentation, and any number of made-up ones."""

import random
import subprocess
from collections import defaultdict
from html import escape
from pathlib import Path

from platformdirs import user_cache_path
from sqlalchemy import text

from acird import Directory
from acird.storage.catalog.pages import count_searchable
from tests.benchmarks.common import records, write_records

SITES = ("python3.11-doc", "libreoffice-help-zh-tw")
# Made-up pages have this many sentences: some 170 words, some 35, or some 5,000.
ORDINARY, SHORT, LONG = 12, 2, 360


def site_pages(package):
    """The HTML of a Debian documentation package, by address."""
    folder = user_cache_path("acird-benchmarks") / package
    if not (folder / "usr").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder], check=True)
    return {
        f"https://docs.example/{path.relative_to(folder / 'usr/share')}": path.read_text("utf-8")
        for path in sorted(folder.rglob("*.html"))
        if not path.is_symlink()
    }


def made_up_pages(data, count, sentences):
    """Each takes a title from `awesome`, and descriptions drawn from that class and its parent.

    Nine in ten are filed in that class.
    """
    listed = [each for each in records(data / "awesome/train.jsonl.gz") if each["text"]]
    texts = defaultdict(list)
    for each in listed:
        texts[each["classes"][0]].append(each["text"])
        texts[each["classes"][0].rpartition("/")[0]].append(each["text"])
    draw = random.Random(0)
    for number in range(count):
        source = draw.choice(listed)
        path, title = source["classes"][0], escape(source["title"])
        near = (texts[path], texts[path.rpartition("/")[0]])
        body = "".join(f"<p>{escape(draw.choice(near[at % 2]))}</p>" for at in range(sentences))
        yield {
            "url": f"https://site{number % 5_000}.example/{number}",
            "html": f"<title>{title}</title><h1>{title}</h1>{body}",
            "classes": [path] if number % 10 else [],
        }


def write_made_up_pages(data, count, sentences, folder):
    return write_records(
        Path(folder, f"pages-{count}.jsonl"), made_up_pages(data, count, sentences)
    )


def count_with_twins(folder):
    """The searchable pages, and those that show as one of them since their text is the same."""
    with Directory(folder) as directory, directory.system.catalog.read() as db:
        twins = db.scalar(text("SELECT count(*) FROM pages WHERE duplicate_of IS NOT NULL"))
        return count_searchable(db) + twins


def made_up_queries(data, count):
    """One to four words in a row from the descriptions of `awesome`'s test pages."""
    from acird.method.text.stopwords import STOP_TERMS
    from acird.method.text.words import term_of

    draw, queries = random.Random(0), []
    listed = records(data / "awesome/test.jsonl.gz")
    while len(queries) < count:
        words = draw.choice(listed)["text"].lower().split()
        words = [each for each in words if each.isalpha() and term_of(each) not in STOP_TERMS]
        if len(words) >= (length := draw.choice((1, 1, 2, 2, 2, 3, 3, 4))):
            start = draw.randint(0, len(words) - length)
            queries.append(" ".join(words[start : start + length]))
    return queries
