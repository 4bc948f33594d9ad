"""Subject indexing, beside Annif. `ANNIF_PYTHON` is the Python of an environment with `annif[omikuji]`."""

import json
import math
import os
import subprocess
from collections import Counter
from pathlib import Path
from statistics import fmean

from tests.benchmarks.common import (
    acird,
    arguments,
    data_folder,
    print_heading,
    print_row,
    records,
)

LANGUAGES = {"tib-gnd-de": ("de", "german"), "makupalat-fi": ("fi", "finnish")}
MLLM_WEIGHTS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1)


def measures(rankings, tests):
    """Top-1, nDCG@5 and F1@5, given each record's suggested URIs."""
    gains = [1 / math.log2(rank + 2) for rank in range(5)]
    rows = []
    for ranking, record in zip(rankings, tests, strict=True):
        truth = set(record["subjects"])
        hits = [rank for rank, uri in enumerate(ranking[:5]) if uri in truth]
        ndcg = sum(gains[rank] for rank in hits) / sum(gains[: len(truth)])
        rows.append((0 in hits, ndcg, 2 * len(hits) / (5 + len(truth))))
    return [fmean(column) for column in zip(*rows, strict=True)]


def train_acird(corpus, folder):
    """Returns the runs that imported the records, and that learned."""
    scheme = corpus / "scheme.ttl"
    acird(folder, "import", scheme if scheme.exists() else corpus / "subjects.tsv", "--no-learn")
    imported = acird(folder, "import", corpus / "train.jsonl.gz", "--no-learn")
    return imported, acird(folder, "learn", "--json")


def measure_acird(corpus, folder):
    imported, learned = train_acird(corpus, folder)
    report = acird(folder, "evaluate", corpus / "test.jsonl.gz", "--json").json()
    accuracy = report["methods"]["default"]
    return [
        report["top1"],
        accuracy["ndcg5"],
        accuracy["f1_5"],
        report["automatic"]["precision"] or 0.0,
        learned.json()["model"]["pages"],
        round(imported.cpu_seconds + learned.cpu_seconds),
        round(learned.peak_mb),
    ]


def train_annif(corpus, folder):
    script = Path(__file__).with_name("annif_peer.py")
    command = [os.environ["ANNIF_PYTHON"], "-P", script, corpus.resolve(), *LANGUAGES[corpus.name]]
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def measure_annif(corpus):
    with data_folder() as folder:
        train_annif(corpus, folder)
        answer = json.loads((folder / "answer.json").read_text())
    return [*best_ensemble(answer, corpus), "", "", round(answer["cpu_seconds"]), ""]


def best_ensemble(answer, corpus):
    """The measures at MLLM's best weight. It is picked on the test records, which favours Annif."""

    def ranking(bonsai, mllm, weight):
        scores = Counter({uri: (1 - weight) * score for uri, score in bonsai.items()})
        scores.update({uri: weight * score for uri, score in mllm.items()})
        return [uri for uri, score in scores.most_common(5) if score]

    tests = records(corpus / "test.jsonl.gz")
    pairs = list(zip(answer["bonsai"], answer["mllm"], strict=True))
    tried = [measures([ranking(*pair, weight) for pair in pairs], tests) for weight in MLLM_WEIGHTS]
    return max(tried, key=lambda figures: figures[1])


def main():
    options = arguments(__doc__, list(LANGUAGES), no_peers="leave Annif out")
    if not (options.no_peers or "ANNIF_PYTHON" in os.environ):
        raise SystemExit("set ANNIF_PYTHON, or give --no-peers")
    print_heading("Corpus", "", "Top-1", "nDCG@5", "F1@5", "Precision", "Learned", "CPU s", "MB")
    for name in options.names:
        with data_folder(options.keep, name) as folder:
            print_row(name, "ACIRD", *measure_acird(options.data / name, folder))
        if not options.no_peers:
            print_row(name, "Annif", *measure_annif(options.data / name))


if __name__ == "__main__":
    main()
