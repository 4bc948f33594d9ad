"""The classifier without a directory around it, for benchmarks that train many times."""

import numpy as np

from acird.method.filing.examples import Examples, fileable_classes, name_pages
from acird.method.filing.trainer import Trainer
from acird.method.knowledge.corpus import Corpus, PageWords
from acird.method.knowledge.taxonomy import taxonomy_of
from acird.method.text.analyser import Analyser
from acird.urls import site_of
from tests.benchmarks.common import records

MODEL = "Xenova/all-MiniLM-L6-v2"


class Loaded:
    def __init__(self, corpus, embedder=None):
        self.analyser, self.embedder = Analyser(), embedder
        self.records = [records(corpus / f"{part}.jsonl.gz") for part in ("train", "test")]
        self.taxonomy = taxonomy_of(
            path for part in self.records for r in part for path in r["classes"]
        )
        self.training, self.tests = map(self._examples, self.records)

    def trainer(self, rows=None):
        examples = self.training if rows is None else self.training.take(np.array(rows, int))
        embed = self.embedder and self.embedder.embed_query
        names = name_pages(
            fileable_classes(examples.labels, self.taxonomy),
            self.taxonomy,
            self.analyser,
            embed,
            examples.corpus.main_language(),
        )
        return Trainer(examples, Corpus.of(names, examples.corpus.embedder), self.taxonomy)

    def top1(self, classifier, corpus=None):
        verdicts = classifier.classify(
            self.tests.corpus if corpus is None else corpus, self.taxonomy
        )
        return float(
            np.mean(
                [
                    v.suggestions[0].class_id in own
                    for v, own in zip(verdicts, self.tests.labels, strict=True)
                ]
            )
        )

    def first_of_each_class(self, count, seed=0):
        taken = {}
        for row in np.random.default_rng(seed).permutation(len(self.training.labels)).tolist():
            taken.setdefault(self.training.labels[row][0], []).append(row)
        return sorted(row for rows in taken.values() for row in rows[:count])

    def _examples(self, listed):
        def words(record):
            found = self.analyser.analyse(
                *(record.get(key, "") for key in ("title", "text", "html"))
            )
            embedding = self.embedder.embed_page(found.title, found.text) if self.embedder else None
            return PageWords(
                found.runs,
                self.analyser.address_words(record["url"]),
                site_of(record["url"]),
                embedding,
            )

        corpus = Corpus.of(map(words, listed), self.embedder.identity if self.embedder else "")
        return Examples.of(
            corpus, [list(map(self.taxonomy.find, record["classes"])) for record in listed]
        )
