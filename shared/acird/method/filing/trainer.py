"""Train the default classifier. Every page is held out once, to weigh and calibrate the scorers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from acird.method.arrays import Array, indicator, keep_values, largest_per_row, values_at
from acird.method.filing.blend import BaseModels, BaseScores, rank
from acird.method.filing.classifier import Classifier
from acird.method.filing.decision import Choice
from acird.method.filing.diagnosis import Doubt, find_doubts, find_non_topics
from acird.method.filing.examples import Examples, fileable_classes
from acird.method.filing.features import count_features, word_counts
from acird.method.filing.folds import assign_folds, kin_groups
from acird.method.filing.meta_model import HeldOut, MetaModel, fit_meta_model
from acird.method.filing.scorer import TrainingSet
from acird.method.filing.scorers import all_scorers
from acird.method.filing.views import FeatureSpace, View, Views
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Taxonomy

# More folds train on more of a small directory; a large one can spare a third.
_FOLDS_WHEN_SMALL, _FOLDS_WHEN_LARGE, _LARGE = 5, 3, 2_000
_EXAMPLE_WORDS = 24
_ENOUGH_TO_COMPARE = 1_000


@dataclass(frozen=True)
class Trained:
    """The classifier, and what it made of each filed page while that page was held out."""

    classifier: Classifier
    held_out_labels: Sequence[Collection[int]]
    held_out: list[list[Choice]]
    held_out_filings: list[list[Choice]]
    doubts: list[Doubt]
    non_topics: list[int]


class Trainer:
    """`names` has one page for each of `fileable_classes`, of which there must be some."""

    def __init__(self, examples: Examples, names: Corpus, taxonomy: Taxonomy) -> None:
        self._examples, self._taxonomy, self._embedder = examples, taxonomy, names.embedder
        self._classes = fileable_classes(examples.labels, taxonomy)
        column = {class_id: number for number, class_id in enumerate(self._classes)}
        self._labels, self._rejections = (
            indicator(
                [[column[each] for each in own if each in column] for own in rows], len(column)
            )
            for rows in (examples.labels, examples.rejections)
        )
        hashed, hashed_names = count_features(examples.corpus), count_features(names)
        self._space = FeatureSpace.fit(hashed, hashed_names)
        self._word_counts = word_counts(hashed).clip(1)
        self._counts, self._name_counts = map(self._space.project, (hashed, hashed_names))
        embeddings = examples.corpus.embeddings
        if names.embeddings is not None and embeddings is None:
            embeddings = names.embeddings[:0]
        self._pages = self._space.views(self._counts, embeddings)
        self._names = self._space.views(self._name_counts, names.embeddings)
        self.scorers = [scorer for scorer in all_scorers() if scorer.needs in self._pages]

    def train(self, target: float) -> Trained:
        # One thread gives the same sums on every machine, and these products are small.
        with threadpool_limits(1):
            return self._train(target)

    def hold_out(self) -> tuple[Array, list[HeldOut]]:
        """The pages that could be held out; their base scores by words, then by all there is."""
        labels = self._labels
        is_filed = np.diff(labels.indptr) > 0
        strata = np.where(is_filed, np.append(labels.indices, 0)[labels.indptr[:-1]], -1).tolist()
        count = _FOLDS_WHEN_LARGE if len(strata) > _LARGE else _FOLDS_WHEN_SMALL
        folds = assign_folds(kin_groups(self._examples.corpus, strata), strata, count)
        parts = [np.flatnonzero((folds == fold) & is_filed) for fold in range(count)]
        parts = [held for held in parts if 0 < len(held) < is_filed.sum()] or [np.zeros(0, int)]
        by_fold = [
            self._base_scores(held, np.flatnonzero(~np.isin(folds, folds[held]))) for held in parts
        ]
        rows = np.concatenate(parts)
        truth = (
            labels[rows],
            [self._examples.labels[row] for row in rows],
            np.array(self._classes),
        )
        joined = (
            map(np.concatenate, zip(*each, strict=True)) for each in zip(*by_fold, strict=True)
        )
        return rows, [HeldOut(BaseScores(*base_scores), *truth) for base_scores in joined]

    def _train(self, target: float) -> Trained:
        rows, held_outs = self.hold_out()
        by_words = [scorer for scorer in self.scorers if scorer.needs is not View.MEANING]
        meta_models = [
            fit_meta_model(held_out, scorers, self._taxonomy, target)
            for held_out, scorers in zip(held_outs, (by_words, self.scorers), strict=False)
        ]
        way = -1 if len(rows) < _ENOUGH_TO_COMPARE or _last_is_better(held_outs, meta_models) else 0
        held_out, meta_model = held_outs[way], meta_models[way]
        choices, familiar, _ = meta_model.choices(held_out.base_scores, held_out.classes)
        words, page_ids = sparse.csr_array(self._pages[View.WORDS]), self._examples.page_ids
        filed = np.flatnonzero(np.diff(self._labels.indptr))
        classifier = Classifier(
            classes=held_out.classes,
            space=self._space,
            base_models=BaseModels.fit(self._training(self._pages, slice(None)), self.scorers),
            by_words=meta_models[0],
            by_everything=meta_model,
            embedder=self._embedder if way else "",
            examples=largest_per_row(words[filed], _EXAMPLE_WORDS).T.tocsr(),
            example_ids=page_ids[filed],
        )
        return Trained(
            classifier=classifier,
            held_out_labels=held_out.labels,
            held_out=choices,
            held_out_filings=[
                meta_model.thresholds.decide(ranked, self._taxonomy) if is_familiar else []
                for ranked, is_familiar in zip(choices, familiar, strict=True)
            ],
            doubts=find_doubts(page_ids[rows], choices, held_out.labels, self._taxonomy),
            non_topics=held_out.classes[find_non_topics(words, self._labels)].tolist(),
        )

    def _training(self, pages: Views, rows: Array | slice) -> TrainingSet:
        labels, rejections = self._labels[rows], self._rejections[rows]
        return TrainingSet(pages, labels, rejections, self._names, self._classes, self._taxonomy)

    def _base_scores(self, held: Array, kept: Array) -> list[BaseScores]:
        training = self._training(
            {view: vectors[kept] for view, vectors in self._pages.items()}, kept
        )
        base_models = BaseModels.fit(training, self.scorers)
        # A new page loses the features that training never saw, so a held-out one must too.
        seen = np.zeros(self._counts.shape[1], bool)
        seen[self._counts[kept].indices] = seen[self._name_counts.indices] = True
        counts = self._counts[held]
        counts = keep_values(counts, seen[counts.indices])
        pages, known_share = (
            self._space.views(counts),
            self._space.word_counts(counts) / self._word_counts[held],
        )
        ways = [pages]
        if View.MEANING in self._pages:
            ways.append({**pages, View.MEANING: self._pages[View.MEANING][held]})
        return [base_models.score(each, known_share) for each in ways]


def _last_is_better(held_outs: Sequence[HeldOut], meta_models: Sequence[MetaModel]) -> bool:
    """By more than a standard error, so that embeddings that only add noise are left out."""
    right = [
        values_at(held_out.chosen, rank(held_out.base_scores, meta_model.blend).classes[:, :1]) > 0
        for held_out, meta_model in zip(held_outs, meta_models, strict=True)
    ]
    return bool(right[-1].sum() - right[0].sum() > np.sqrt((right[0] != right[-1]).sum()))
