"""Accuracy, the precision promise, calibration and explanations, beside the peers."""

import re
from statistics import fmean

from acird import Directory
from acird.method.text.words import TOKEN, is_unspaced, term_of
from tests.benchmarks.common import (
    SEVEN,
    acird,
    arguments,
    data_folder,
    print_heading,
    print_row,
    records,
)
from tests.benchmarks.peers import Peers

EXPLAINED_PAGES = 300


def without(text, words):
    """`text` with every form of these words taken out, markup aside."""
    terms = set(map(term_of, words))
    for word in filter(is_unspaced, words):
        text = text.replace(word, " ")

    def strip(part):
        return (
            part
            if part.startswith("<") and part.endswith(">")
            else TOKEN.sub(lambda t: " " if term_of(t[0]) in terms else t[0], part)
        )

    return "".join(map(strip, re.split(r"(<[a-zA-Z/][^<>]*>)", text)))


def explanations_hold(folder, tests):
    """The share of pages whose first class loses confidence when its explaining words go.

    Pages go one at a time. In a batch, stripping them all would lower every confidence.
    """
    holds = []
    with Directory(folder) as directory:
        for record in tests[:: len(tests) // EXPLAINED_PAGES + 1]:
            page = {key: record[key] for key in ("title", "text", "html") if key in record}
            first = directory.classify(url=record["url"], **page).suggestions[0]
            stripped = {key: without(text, first.terms) for key, text in page.items()}
            after = directory.classify(url=record["url"], **stripped).suggestions
            confidence = next((each.confidence for each in after if each.path == first.path), 0)
            holds.append(confidence < first.confidence)
    return fmean(holds)


def measure(corpus, folder, with_peers):
    imported = acird(folder, "import", corpus / "train.jsonl.gz", "--json")
    report = acird(folder, "evaluate", corpus / "test.jsonl.gz", "--json").json()
    tests = records(corpus / "test.jsonl.gz")
    figures = {
        "Default": report["top1"],
        "Paper": report["methods"]["paper"]["top"][0],
        "Filed": report["automatic"]["share_filed"],
        "Precision": report["automatic"]["precision"] or 0.0,
        "Exactly right": report["automatic"]["share_exact"],
        "Calibration error": report["calibration_error"],
        "Explanations hold": explanations_hold(folder, tests),
        "Peak MB": round(imported.peak_mb),
    }
    if with_peers:
        peers = Peers(records(corpus / "train.jsonl.gz"), tests)
        scores = {name: peers.top1(run()) for name, run in peers.runs().items()}
        figures |= scores | {"Lead": report["top1"] - max(scores.values())}
    return figures


def main():
    options = arguments(__doc__, SEVEN, no_peers="leave the peers out")
    rows = []
    for name in options.names:
        with data_folder(options.keep, name) as folder:
            rows.append(measure(options.data / name, folder, not options.no_peers))
        if len(rows) == 1:
            print_heading("Corpus", *rows[0])
        print_row(name, *rows[-1].values())
    print_row("mean", *(fmean(row[key] for row in rows) for key in rows[0]))


if __name__ == "__main__":
    main()
