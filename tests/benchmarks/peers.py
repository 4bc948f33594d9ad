"""The classifiers that a user would pick instead, untuned, all fed the same terms."""

import re
import tempfile
import time
import unicodedata
from functools import cache, partial
from pathlib import Path

import numpy as np
import opencc
import rjieba
import Stemmer
from selectolax.lexbor import LexborHTMLParser
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

PIECES = re.compile(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+")
stem = cache(Stemmer.Stemmer("english").stemWord)
to_simplified = opencc.OpenCC("t2s").convert


def peer_terms(record):
    """The title three times, the address and the text; stemmed, or cut into Chinese words."""
    parts = [record.get("title", "")] * 3
    parts.append(record["url"] if record["url"].startswith("http") else "")
    if "html" in record:
        page = LexborHTMLParser(record["html"])
        page.strip_tags(["script", "style"])
        parts.append(page.root.text(separator=" "))
    else:
        parts.append(record.get("text", ""))
    terms = []
    for piece in PIECES.findall(unicodedata.normalize("NFKC", " ".join(parts)).lower()):
        terms += (
            rjieba.cut(to_simplified(piece)) if "\u3400" <= piece[0] <= "\u9fff" else [stem(piece)]
        )
    return " ".join(terms)


class Peers:
    def __init__(self, training, tests):
        self.classes = sorted({path for record in training for path in record["classes"]})
        numbers = {path: number for number, path in enumerate(self.classes)}
        self.labels = [[numbers[path] for path in record["classes"]] for record in training]
        self.texts = [list(map(peer_terms, part)) for part in (training, tests)]
        self.truth = [record["classes"] for record in tests]

    def runs(self):
        return {
            "LinearSVC, words": partial(self.linear_svc, bigrams=False),
            "LinearSVC, bigrams": partial(self.linear_svc, bigrams=True),
            "Omikuji, words": partial(self.omikuji, bigrams=False),
            "Omikuji, bigrams": partial(self.omikuji, bigrams=True),
            "fastText": self.fasttext,
        }

    def top1(self, choices):
        pairs = zip(choices, self.truth, strict=True)
        return float(
            np.mean([chosen >= 0 and self.classes[chosen] in own for chosen, own in pairs])
        )

    def vectors(self, bigrams):
        options = {"ngram_range": (1, 2), "min_df": 2} if bigrams else {}
        tfidf = TfidfVectorizer(
            token_pattern=r"\S+", sublinear_tf=True, dtype=np.float32, **options
        )
        return tfidf.fit_transform(self.texts[0]).sorted_indices(), tfidf.transform(
            self.texts[1]
        ).sorted_indices()

    def linear_svc(self, bigrams):
        training, tests = self.vectors(bigrams)
        rows = np.repeat(np.arange(len(self.labels)), list(map(len, self.labels)))
        machine = LinearSVC(dual=True, tol=0.01, random_state=0)
        return machine.fit(training[rows], np.concatenate(self.labels)).predict(tests)

    def omikuji(self, bigrams):
        """With the shallow, wide trees of Annif's Bonsai setting. Sets `omikuji_seconds`."""
        import omikuji

        training, tests = self.vectors(bigrams)
        started = time.process_time()
        shape = omikuji.Model.default_hyper_param()
        shape.cluster_balanced, shape.cluster_k, shape.max_depth = False, 100, 3
        lines = [f"{training.shape[0]} {training.shape[1]} {len(self.classes)}"]
        for own, row in zip(self.labels, training, strict=True):
            features = " ".join(map("{}:{:.5f}".format, row.indices, row.data))
            lines.append(f"{','.join(map(str, own))} {features}".strip())
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "training")).write_text("\n".join(lines) + "\n")
            model = omikuji.Model.train_on_data(str(path), shape, n_threads=1)
        answers = [model.predict(list(zip(r.indices, r.data, strict=True)), top_k=1) for r in tests]
        self.omikuji_seconds = time.process_time() - started
        return [answer[0][0] if answer else -1 for answer in answers]

    def fasttext(self):
        import fasttext

        lines = [
            " ".join([*(f"__label__{each}" for each in own), text])
            for own, text in zip(self.labels, self.texts[0], strict=True)
        ]
        np.random.default_rng(0).shuffle(lines)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "training")).write_text("\n".join(lines) + "\n")
            # fastText initialises its matrix in ten slices, one a thread; fewer threads leave NaNs.
            model = fasttext.train_supervised(str(path), lr=1.0, epoch=50, thread=12, verbose=0)
        return [int(best.rpartition("_")[2]) for (best,) in model.predict(self.texts[1])[0]]
