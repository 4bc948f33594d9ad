"""The precision promise when a third of the branches have no class."""

import json
from statistics import fmean
from zlib import crc32

from acird import Directory
from acird.method.knowledge.paths import format_path, parse_path
from tests.benchmarks.common import (
    acird,
    arguments,
    data_folder,
    print_heading,
    print_row,
    records,
    write_records,
)

# The depth of the branches, and the most pages to learn from.
RECIPES = {
    "schools-wikipedia": (1, 2_500),
    "20news": (1, 2_500),
    "awesome512": (1, 5_000),
    "twlaw-zh-hant": (2, 2_500),
    "dmoz-html-2014": (2, 2_500),
}
TEST_PAGES = 1_500
PAGES_ALONE = 300


def thinned(listed, most):
    count = min(most, len(listed))
    return [listed[number * len(listed) // count] for number in range(count)]


def split(corpus, *, tuning):
    """The pages to learn from, and the test pages, each with whether it is a stranger."""
    depth, most = RECIPES[corpus.name]
    learned, tests = records(corpus / "train.jsonl.gz"), records(corpus / "test.jsonl.gz")

    def branches(record):
        return {format_path(parse_path(path)[:depth]) for path in record["classes"]}

    ordered = sorted(set().union(*map(branches, learned)), key=lambda path: crc32(path.encode()))
    removed = set(ordered[1::3] if tuning else ordered[::3])
    if tuning:
        learned, tests = learned[::3] + learned[1::3], learned[2::3]
    learned = [each for each in learned if not branches(each) & removed]
    tests = [each for each in tests if branches(each) <= removed or not branches(each) & removed]
    tests = [each | {"is_stranger": branches(each) <= removed} for each in tests]
    return thinned(learned, most), thinned(tests, TEST_PAGES)


def figures(tests, filings):
    """The precision, and the share of known pages that are filed in exactly a true class."""
    pairs = list(zip(tests, filings, strict=True))
    right = [
        any(f"{true}/".startswith(f"{path}/") for true in record["classes"])
        for record, filed in pairs
        for path in filed
    ]
    exact = [
        bool({*filed} & {*each["classes"]}) for each, filed in pairs if not each["is_stranger"]
    ]
    return fmean(right) if right else 1.0, fmean(exact)


def measure(corpus, folder, *, tuning):
    learned, tests = split(corpus, tuning=tuning)
    pages = [
        {key: each[key] for key in ("url", "title", "text", "html") if key in each}
        for each in tests
    ]
    folder.mkdir(parents=True, exist_ok=True)
    arriving = write_records(folder / "arriving.jsonl", pages)
    acird(folder, "import", write_records(folder / "learned.jsonl", learned))

    # Until the pages are stored, nothing tells that strangers are about.
    in_bulk = acird(folder, "classify", arriving, "--json").lines()
    with Directory(folder) as directory:
        alone = [directory.classify(**page).filed for page in thinned(pages, PAGES_ALONE)]
    acird(folder, "import", arriving)
    exported = map(json.loads, acird(folder, "export", "--format", "jsonl").output.splitlines())
    stored = {each["url"]: each.get("model_classes", []) for each in exported}
    marked = [
        each["is_stranger"]
        for each, found in zip(tests, in_bulk, strict=True)
        if found["fits_no_class"]
    ]
    return [
        fmean(each["is_stranger"] for each in tests),
        acird(folder, "precision", "--json").json()["stranger_share"],
        fmean(marked or [1]),
        *figures(tests, [stored.get(each["url"], []) for each in tests]),
        *figures(tests, [found["filed"] for found in in_bulk]),
        *figures(thinned(tests, PAGES_ALONE), alone),
    ]


def main():
    options = arguments(__doc__, list(RECIPES), tuning="remove another third, and split `train`")
    ways = [
        f"{way}: {figure}"
        for way in ("Stored", "Bulk", "Alone")
        for figure in ("precision", "exact")
    ]
    print_heading("Corpus", "Strangers", "Estimate", "Marked rightly", *ways)
    for name in options.names:
        with data_folder(options.keep, name) as folder:
            print_row(name, *measure(options.data / name, folder, tuning=options.tuning))


if __name__ == "__main__":
    main()
