"""Menu text in top snippets and in proposed classes, on three manuals.

What is menu is told here by each manual's own selectors, with BeautifulSoup. ACIRD knows none of them.
"""

import re
from collections import Counter

from bs4 import BeautifulSoup

from tests.benchmarks.common import (
    acird,
    arguments,
    data_folder,
    print_heading,
    print_row,
    write_records,
)
from tests.benchmarks.pages import site_pages

MENUS = {
    "postgresql-doc-15": ".navheader, .navfooter",
    "python3.11-doc": ".mobile-nav, .related, .sphinxsidebar, .footer",
    "libreoffice-help-en-us": "header, aside, footer",
}
QUERIES = {
    "postgresql-doc-15": "create index, vacuum, foreign key, backup and restore, window functions, "
    "json types, streaming replication, grant privileges, transaction isolation, full text search, "
    "table partitioning, trigger, sequence, date and time functions, explain, client authentication, "
    "write-ahead log, arrays, alter table, materialized view",
    "python3.11-doc": "regular expressions, sort a list, read csv file, json, logging, "
    "virtual environments, exceptions, dataclasses, string formatting, threading, sqlite, "
    "command line arguments, random numbers, unit testing, dates and times, type hints, "
    "temporary files, subprocess, generators, zip archive",
    "libreoffice-help-en-us": "page numbers, pivot table, mail merge, table of contents, footnotes, "
    "conditional formatting, export as pdf, track changes, spell check, slide transitions, "
    "insert chart, sort data, macros, styles, print range, freeze rows, word count, templates, "
    "find and replace, keyboard shortcuts",
}
PHRASE_WORDS = 3


def words_of(text):
    return re.findall(r"\w+", text.lower())


def menu_and_rest(html, selector):
    page = BeautifulSoup(re.sub(r"^<\?xml.*?>", "", html), "lxml")
    menus = [element.extract() for element in page.body.select(selector)]
    return words_of(" ".join(each.get_text(" ") for each in menus)), words_of(page.get_text(" "))


def holds_menu_text(snippet, menu, rest):
    """Whether a phrase of the snippet stands in the page's menus, and nowhere else on the page."""
    # Without spaces, it does not matter where each parser ends a word.
    menu, rest, words = "".join(menu), "".join(rest), words_of(snippet)
    phrases = ("".join(words[at : at + PHRASE_WORDS]) for at in range(len(words)))
    return any(phrase in menu and phrase not in rest for phrase in phrases)


def is_named_by_menus(name, parted_pages):
    """Whether a word of the name is in most of its pages' menus, and seldom in their other text."""
    in_menus = Counter(word for menu, _ in parted_pages for word in set(menu))
    elsewhere = Counter(word for _, rest in parted_pages for word in set(rest))
    count = len(parted_pages)
    return any(
        in_menus[word] > count / 2 and elsewhere[word] < count / 4 for word in words_of(name)
    )


def measure(package, folder):
    pages = site_pages(package)
    parted = {url: menu_and_rest(html, MENUS[package]) for url, html in pages.items()}
    listed = ({"url": url, "html": html} for url, html in pages.items())
    acird(folder, "import", write_records(folder / "pages.jsonl", listed), "--no-learn")

    queries = QUERIES[package].split(", ")
    (folder / "queries.tsv").write_text("".join(f"{query}\t{query}\n" for query in queries))
    answers = acird(folder, "search", "--queries", folder / "queries.tsv", "--json").lines()
    tops = [answer["pages"][0] for answer in answers]
    snippets = [top for top in tops if holds_menu_text(top["snippet"], *parted[top["url"]])]

    proposals = acird(folder, "proposals", "find", "--json").json()
    # In a new directory, pages are numbered in the order of their file.
    numbered = dict(enumerate(parted.values(), 1))
    names = [
        proposal["name"]
        for proposal in proposals
        if is_named_by_menus(proposal["name"], [numbered[n] for n in proposal["page_ids"]])
    ]
    return f"{len(snippets)} of {len(tops)}", f"{len(names)} of {len(proposals)}", "; ".join(names)


def main():
    options = arguments(__doc__, list(MENUS))
    print_heading("Manual", "Top snippets with menu text", "Proposals named by menus", "Such names")
    for package in options.names:
        with data_folder() as folder:
            print_row(package, *measure(package, folder))


if __name__ == "__main__":
    main()
