"""A directory with pages that wait for review."""

from acird.stages.curate import pages
from tests.support.pages import SUBJECTS, filed_pages

STARS = "telescope galaxy nebula comet orbit eclipse quasar meteor"


def waiting_page(number):
    """A page on a known subject. Words of its own keep it from being like another."""
    words = list(SUBJECTS.values())[number % 4].split()
    own = " ".join(
        f"{name}{'abcdefghijklmnopqrstuvwxyz'[number % 26] * (2 + number // 26)}"
        for name in ("zo", "qu")
    )
    text = f"{' '.join(words[number // 4 % 5 :][:5])} {own} {own} {own}"
    return {"url": f"urn:waiting:{number}", "title": f"Page {number}", "text": text}


def near_copies(count):
    text = "yacht regatta mast harbour keel rudder anchor skipper race day"
    return [{"url": f"urn:copy:{n}", "title": f"Regatta {n}", "text": text} for n in range(count)]


def strangers(count):
    words = STARS.split()
    return [
        {
            "url": f"urn:star:{n}",
            "title": f"Telescope {n}",
            "text": " ".join((words * 2)[n % 8 :][:6]),
        }
        for n in range(count)
    ]


def fill(directory, waiting):
    """Learn from too few pages to file any by itself. The `waiting` pages get the first ids."""
    directory.add([*waiting, *filed_pages(3)])
    directory.learn()


def filed_by_people(system, page_id):
    filings = pages.page_detail(system.catalog, page_id).filings
    return [each.path for each in filings if each.source != "model" and not each.rejected]
