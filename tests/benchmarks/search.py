"""nDCG@10 and recall@100 of the three modes, beside bm25s, with a paired significance test."""

import math
import re
from collections import defaultdict
from statistics import fmean

import numpy as np
import Stemmer
from scipy.stats import permutation_test

from tests.benchmarks.common import acird, arguments, data_folder, print_heading, print_row, records
from tests.benchmarks.peers import peer_terms

COLLECTIONS = [
    "cacm",
    "cranfield",
    "scifact",
    "drcd-zh-hant",
    "xquad-en",
    "xquad-de",
    "xquad-ru",
    "xquad-th",
]
STEMMERS = {"xquad-de": "german", "xquad-ru": "russian"}
DEPTH = 100


def read_judgements(collection):
    grades = defaultdict(dict)
    for line in (collection / "qrels.txt").read_text().splitlines():
        query, _, page, grade = line.split()
        grades[query][page] = int(grade)
    return grades


def read_queries(collection):
    return dict(line.split("\t") for line in (collection / "queries.tsv").read_text().splitlines())


def ndcg(ranked, grades):
    def gain(listed):
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(listed[:10]))

    return gain([grades.get(page, 0) for page in ranked]) / gain(
        sorted(grades.values(), reverse=True)
    )


def recall(ranked, grades):
    return len(grades.keys() & set(ranked)) / len(grades)


def run_acird(collection, folder, mode, env=None):
    arguments = [
        "--queries",
        collection / "queries.tsv",
        "--mode",
        mode,
        "--limit",
        DEPTH,
        "--json",
    ]
    answers = acird(folder, "search", *arguments, env=env).lines()
    return {answer["id"]: [page["url"] for page in answer["pages"]] for answer in answers}


def peer_tokenizer(name):
    """Stems without stop words. Thai has neither, and gets character 3-grams."""
    from bm25s import stopwords
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    if name == "xquad-th":
        return lambda text: [
            word[at : at + 3] for word in text.split() for at in range(max(1, len(word) - 2))
        ]
    if language := STEMMERS.get(name):
        stem = Stemmer.Stemmer(language).stemWords
        stop_words = set(getattr(stopwords, f"STOPWORDS_{language.upper()}"))
        return lambda text: stem(
            [w for w in re.findall(r"\w+", text.lower()) if w not in stop_words]
        )

    def english_terms(text):
        return peer_terms({"url": "", "text": text}).split()

    stop_terms = set(english_terms(" ".join(ENGLISH_STOP_WORDS)))
    return lambda text: [term for term in english_terms(text) if term not in stop_terms]


def run_bm25s(collection):
    import bm25s

    terms = peer_tokenizer(collection.name)
    pages, queries = records(collection / "docs.jsonl.gz"), read_queries(collection)
    engine = bm25s.BM25(k1=1.2, b=0.75)
    engine.index([terms(f"{page['title']} {page['text']}") for page in pages], show_progress=False)
    found, _ = engine.retrieve(list(map(terms, queries.values())), k=DEPTH, show_progress=False)
    return {
        query: [pages[at]["url"] for at in row] for query, row in zip(queries, found, strict=True)
    }


def p_value(ours, theirs):
    """Two-sided, by swapping each query's pair of scores at random."""
    differences = np.subtract(ours, theirs)
    return permutation_test([differences], np.mean, permutation_type="samples", rng=0).pvalue


def main():
    options = arguments(__doc__, COLLECTIONS)
    print_heading(
        "Collection", "System", "nDCG@10", "Even queries", "Recall@100", "p against blended"
    )
    for name in options.names:
        collection = options.data / name
        with data_folder(options.keep, name) as folder:
            acird(folder, "import", collection / "docs.jsonl.gz")
            runs = {
                mode: run_acird(collection, folder, mode) for mode in ("blended", "flat", "paper")
            }
        runs["bm25s"] = run_bm25s(collection)
        judged = read_judgements(collection)
        scores = {system: [ndcg(run[q], judged[q]) for q in judged] for system, run in runs.items()}
        for system, run in runs.items():
            p = "" if system == "blended" else f"{p_value(scores['blended'], scores[system]):.4f}"
            found = fmean(recall(run[query], judged[query]) for query in judged)
            print_row(name, system, fmean(scores[system]), fmean(scores[system][1::2]), found, p)


if __name__ == "__main__":
    main()
