"""Train the default classifier. Every page is held out once, to weigh and calibrate the scorers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from acird.filing.blend import Opinions, Panel, fit_blend, rank
from acird.filing.calibration import Calibration
from acird.filing.classifier import Classifier, choices_of
from acird.filing.decision import Choice, Thresholds
from acird.filing.diagnosis import Doubt, find_doubts, find_non_topics
from acird.filing.examples import Examples, fileable_classes
from acird.filing.features import count_features, word_counts
from acird.filing.folds import assign_folds, kin_groups
from acird.filing.scorers import all_scorers
from acird.filing.scoring import CANDIDATES, Training
from acird.filing.views import FeatureSpace, View
from acird.knowledge.arrays import Array, indicator, keep_values, largest_per_row
from acird.knowledge.corpus import Corpus
from acird.knowledge.taxonomy import Taxonomy

# More folds train on more of a small directory; a large one can spare a third.
_FOLDS_WHEN_SMALL, _FOLDS_WHEN_LARGE, _LARGE = 5, 3, 2_000
_EXAMPLE_WORDS = 24


@dataclass(frozen=True)
class Trained:
    """The classifier, and what it made of each filed page while that page was held out."""

    classifier: Classifier
    held_out_labels: list[Sequence[int]]
    held_out: list[list[Choice]]
    held_out_filings: list[list[Choice]]
    doubts: list[Doubt]
    non_topics: list[int]


class Trainer:
    """`names` has one page for each of `fileable_classes`, of which there must be some."""

    def __init__(self, examples: Examples, names: Corpus, taxonomy: Taxonomy) -> None:
        self._examples, self._taxonomy = examples, taxonomy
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
        self._pages = self._space.views(self._counts, examples.corpus.embeddings)
        self._names = self._space.views(self._name_counts, names.embeddings)
        self.scorers = [scorer for scorer in all_scorers() if scorer.needs in self._pages]

    def train(self, target: float) -> Trained:
        # One thread gives the same sums on every machine, and these products are small.
        with threadpool_limits(1):
            return self._train(target)

    def hold_out(self) -> tuple[Array, Opinions]:
        """The pages that could be held out, and the scorers' opinions of them."""
        strata = [
            int(self._labels.indices[start]) if end > start else -1
            for start, end in zip(self._labels.indptr, self._labels.indptr[1:], strict=False)
        ]
        count = _FOLDS_WHEN_LARGE if len(strata) > _LARGE else _FOLDS_WHEN_SMALL
        folds = assign_folds(kin_groups(self._examples.corpus, strata), strata, count)
        is_filed = np.array(strata) >= 0
        width = min(CANDIDATES, len(self._classes))
        nothing = np.zeros((0, width), np.int64)
        rows = [np.zeros(0, np.int64)]
        opinions = [Opinions(nothing, np.zeros((0, width, len(self.scorers))), nothing)]
        for fold in range(count):
            held = np.flatnonzero((folds == fold) & is_filed)
            if 0 < len(held) < is_filed.sum():
                rows.append(held)
                opinions.append(self._opinions(held, np.flatnonzero(folds != fold)))
        return np.concatenate(rows), Opinions(*map(np.concatenate, zip(*opinions, strict=True)))

    def truth(self, rows: Array, candidates: Array) -> Array:
        """Marks the candidates that people chose."""
        if not len(rows):
            return np.zeros(candidates.shape, bool)
        chosen = self._labels[np.repeat(rows, candidates.shape[1]), candidates.ravel()]
        return np.asarray(chosen).reshape(candidates.shape) > 0

    def _train(self, target: float) -> Trained:
        rows, opinions = self.hold_out()
        blend = fit_blend(opinions, self.truth(rows, opinions.candidates), self.scorers)
        ranking = rank(opinions, blend)
        calibration = Calibration.fit(ranking, self.truth(rows, ranking.classes))
        classes = np.array(self._classes)
        held_out = choices_of(classes[ranking.classes], calibration.confidences(ranking))
        labels = [self._examples.labels[row] for row in rows]
        # With pages in one class only, being right proves nothing.
        can_contrast = np.count_nonzero(self._labels.sum(axis=0)) > 1
        thresholds = (
            Thresholds.fit(held_out, labels, self._taxonomy, target)
            if can_contrast
            else Thresholds()
        )
        words = sparse.csr_array(self._pages[View.WORDS])
        filed = np.flatnonzero(np.diff(self._labels.indptr))
        classifier = Classifier(
            classes=classes,
            space=self._space,
            panel=Panel.fit(self._training(np.arange(words.shape[0])), self.scorers),
            blend=blend,
            calibration=calibration,
            thresholds=thresholds,
            examples=largest_per_row(words[filed], _EXAMPLE_WORDS).T.tocsr(),
            example_ids=self._examples.page_ids[filed],
        )
        return Trained(
            classifier=classifier,
            held_out_labels=labels,
            held_out=held_out,
            held_out_filings=[
                thresholds.decide(ranked, self._taxonomy) if familiar else []
                for ranked, familiar in zip(held_out, calibration.is_familiar(ranking), strict=True)
            ],
            doubts=find_doubts(self._examples.page_ids[rows], held_out, labels, self._taxonomy),
            non_topics=classes[find_non_topics(words, self._labels)].tolist(),
        )

    def _training(self, rows: Array) -> Training:
        return Training(
            pages={view: vectors[rows] for view, vectors in self._pages.items()},
            labels=self._labels[rows],
            rejections=self._rejections[rows],
            names=self._names,
            classes=self._classes,
            taxonomy=self._taxonomy,
        )

    def _opinions(self, held: Array, kept: Array) -> Opinions:
        panel = Panel.fit(self._training(kept), self.scorers)
        # A new page loses the features that training never saw, so a held-out one must too.
        seen = np.zeros(self._counts.shape[1], bool)
        seen[self._counts[kept].indices] = seen[self._name_counts.indices] = True
        counts = self._counts[held]
        counts = keep_values(counts, seen[counts.indices])
        embeddings = self._examples.corpus.embeddings
        pages = self._space.views(counts, None if embeddings is None else embeddings[held])
        return panel.opinions(pages, self._space.word_counts(counts) / self._word_counts[held])
