"""Remove five of a corpus's classes, leave their pages unfiled, and see what is proposed."""

import random
from collections import Counter

from tests.benchmarks.common import (
    acird,
    arguments,
    data_folder,
    print_heading,
    print_row,
    records,
    write_records,
)


def main():
    options = arguments(__doc__, ["20news"])
    for name in options.names:
        pages = records(options.data / name / "train.jsonl.gz")
        sizes = Counter(page["classes"][0] for page in pages)
        for seed in range(2):
            removed = random.Random(seed).sample(sorted(sizes), 5)
            print_heading(
                f"Proposal, without {', '.join(removed)}",
                "Pages",
                "Mostly",
                "Purity",
                "Share of that class",
            )
            with data_folder() as folder:
                given = (
                    page | {"classes": []} if page["classes"][0] in removed else page
                    for page in pages
                )
                acird(folder, "import", write_records(folder / "pages.jsonl", given), "--no-learn")
                proposals = acird(folder, "proposals", "find", "--json").json()
            for proposal in proposals:
                # In a new directory, pages are numbered in the order of their file.
                [(path, count)] = Counter(
                    pages[n - 1]["classes"][0] for n in proposal["page_ids"]
                ).most_common(1)
                print_row(
                    proposal["name"],
                    proposal["count"],
                    path,
                    count / proposal["count"],
                    count / sizes[path],
                )


if __name__ == "__main__":
    main()
