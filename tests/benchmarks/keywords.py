"""Precision and recall of keywords at grade 0.5, against the proxy from each corpus's test pages."""

from statistics import fmean

from tests.benchmarks.common import acird, arguments, data_folder, print_heading, print_row

CORPORA = ["20news", "awesome512", "twlaw-zh-hant", "webkb"]
COLUMNS = [("default", False), ("default", True), ("paper", True)]


def main():
    options, rows = arguments(__doc__, CORPORA), []
    print_heading(
        "Corpus",
        *(f"{m}{', PTS' * pts}: {each}" for m, pts in COLUMNS for each in ("precision", "recall")),
    )
    for name in options.names:
        with data_folder(options.keep, name) as folder:
            acird(folder, "import", options.data / name / "train.jsonl.gz")
            report = acird(
                folder, "evaluate", options.data / name / "test.jsonl.gz", "--keywords", "--json"
            ).json()
        scores = {
            (s["method"], s["promoted"]): s
            for s in report["scores"]
            if s["selection"] == "threshold 0.5"
        }
        rows.append(
            [float(scores[column][each]) for column in COLUMNS for each in ("precision", "recall")]
        )
        print_row(name, *rows[-1])
    print_row("mean", *map(fmean, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
