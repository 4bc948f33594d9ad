"""How often the pages that Review lists with a waiting page are truly in one of its classes."""

import random
from collections import defaultdict
from statistics import fmean

from acird import Directory
from acird.stages.curate.review_hands import Wish, next_hand
from acird.storage.catalog.reviews import Reason
from tests.benchmarks.common import (
    acird,
    arguments,
    data_folder,
    print_heading,
    print_row,
    records,
    write_records,
)

FILED = 1_200


def main():
    options = arguments(__doc__, ["20news", "awesome512", "twlaw-zh-hant"])
    print_heading("Corpus", "Waiting", "Ticked", "Same class", "Unticked", "Same class")
    for name in options.names:
        pages = records(options.data / name / "train.jsonl.gz")
        random.Random(0).shuffle(pages)
        with data_folder(options.keep, name) as folder:
            if not (folder / "catalog.sqlite").exists():
                folder.mkdir(parents=True, exist_ok=True)
                given = pages[:FILED] + [page | {"classes": []} for page in pages[FILED:]]
                acird(folder, "import", write_records(folder / "pages.jsonl", given))
            with Directory(folder) as directory:
                hands = [
                    next_hand(directory.system.catalog, Wish("", reason, len(pages)))
                    for reason in (Reason.UNFILED, Reason.NO_CLASS)
                ]
        # In a new directory, pages are numbered in the order of their file.
        classes = dict(enumerate((set(page["classes"]) for page in pages), 1))
        shares = defaultdict(list)
        for turn in (turn for hand in hands for turn in hand.turns):
            for each in turn.lookalikes:
                shares[each.is_ticked].append(bool(classes[turn.page_id] & classes[each.id]))
        waiting = hands[0].counts[Reason.UNFILED] + hands[0].counts[Reason.NO_CLASS]
        cells = [(len(own), fmean(own) if own else "") for own in (shares[True], shares[False])]
        print_row(name, waiting, *cells[0], *cells[1])


if __name__ == "__main__":
    main()
