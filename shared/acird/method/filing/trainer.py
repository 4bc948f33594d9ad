"""Train the default classifier. Every page is held out once, to weigh and calibrate the scorers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from acird.method.arrays import Array, Matrix, indicator, keep_values, largest_per_row
from acird.method.filing.base_models import BaseModels, BaseScores
from acird.method.filing.blend import rank
from acird.method.filing.classifier import Classifier
from acird.method.filing.decision import Choice
from acird.method.filing.diagnosis import Doubt, find_doubts, find_non_topics
from acird.method.filing.examples import Examples, fileable_classes
from acird.method.filing.features import count_features, word_counts
from acird.method.filing.folds import assign_folds, kin_groups
from acird.method.filing.meta_model import HeldOut, MetaModel, fit_meta_model
from acird.method.filing.scorer import LARGE_DIRECTORY, TrainingSet
from acird.method.filing.scorers import all_scorers
from acird.method.filing.views import FeatureSpace, View, Views
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Taxonomy

# More folds train on more of a small directory; a large one can spare a third. Set by judgement.
_FOLDS_WHEN_SMALL = 5
_FOLDS_WHEN_LARGE = 3
# The words kept of each filed page, to find similar ones by. A chosen bound on the model's size.
_EXAMPLE_WORDS = 24
# Fewer held-out pages cannot show whether embeddings help, so they are used. Set by judgement.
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
    """Fits the classifier to people's filings.

    `names` has one page for each of `fileable_classes`, of which there must be some.
    """

    def __init__(self, examples: Examples, names: Corpus, taxonomy: Taxonomy) -> None:
        self._examples = examples
        self._taxonomy = taxonomy
        self._embedder = names.embedder
        self._classes = fileable_classes(examples.labels, taxonomy)
        self._labels = _class_matrix(examples.labels, self._classes)
        self._rejections = _class_matrix(examples.rejections, self._classes)

        hashed = count_features(examples.corpus)
        hashed_names = count_features(names)
        self._space = FeatureSpace.fit(hashed, hashed_names)
        self._word_counts = word_counts(hashed).clip(1)
        self._counts = self._space.project(hashed)
        self._name_counts = self._space.project(hashed_names)

        embeddings = examples.corpus.embeddings
        if names.embeddings is not None and embeddings is None:
            embeddings = names.embeddings[:0]
        self._pages = self._space.views(self._counts, embeddings)
        self._names = self._space.views(self._name_counts, names.embeddings)
        self.scorers = [scorer for scorer in all_scorers() if scorer.needs in self._pages]

    def train(self, target: float) -> Trained:
        """Fit the whole stack, with thresholds for the `target` precision."""
        # One thread gives the same sums on every machine, and these products are small.
        with threadpool_limits(1):
            return self._train(target)

    def hold_out(self) -> tuple[Array, list[HeldOut]]:
        """Score each filed page with base models that were fitted without its fold.

        Returns the pages' rows, and their scores: by words, then with embeddings if there are any.
        """
        is_filed = np.diff(self._labels.indptr) > 0
        strata = _first_columns(self._labels)
        count = _FOLDS_WHEN_LARGE if len(strata) > LARGE_DIRECTORY else _FOLDS_WHEN_SMALL
        folds = assign_folds(kin_groups(self._examples.corpus, strata), strata, count)
        parts = [np.flatnonzero((folds == fold) & is_filed) for fold in range(count)]
        parts = [held for held in parts if 0 < len(held) < is_filed.sum()]
        if not parts:
            # An empty fold still gives arrays of the right shape, and so the priors.
            parts = [np.zeros(0, int)]
        by_fold = []
        for held in parts:
            kept = np.flatnonzero(~np.isin(folds, folds[held]))
            by_fold.append(self._base_scores(held, kept))

        rows = np.concatenate(parts)
        chosen = self._labels[rows]
        labels = [self._examples.labels[row] for row in rows]
        held_outs = []
        for way in range(len(by_fold[0])):
            base_scores = BaseScores.joined([fold[way] for fold in by_fold])
            held_outs.append(HeldOut(base_scores, chosen, labels, np.array(self._classes)))
        return rows, held_outs

    def _train(self, target: float) -> Trained:
        rows, held_outs = self.hold_out()
        held_out = held_outs[0]
        word_scorers = [scorer for scorer in self.scorers if scorer.needs is not View.MEANING]
        by_words = fit_meta_model(held_out, word_scorers, self._taxonomy, target)
        meta_model = by_words
        embedder = ""
        if View.MEANING in self._pages:
            embedded = held_outs[1]
            with_meaning = fit_meta_model(embedded, self.scorers, self._taxonomy, target)
            if len(rows) < _ENOUGH_TO_COMPARE or _is_clearly_better(
                _right_first(embedded, with_meaning), _right_first(held_out, by_words)
            ):
                held_out = embedded
                meta_model = with_meaning
                embedder = self._embedder

        choices, familiar, _ = meta_model.predict(held_out.base_scores, held_out.classes)
        words = sparse.csr_array(self._pages[View.WORDS])
        page_ids = self._examples.page_ids
        filed = np.flatnonzero(np.diff(self._labels.indptr))
        classifier = Classifier(
            classes=held_out.classes,
            space=self._space,
            base_models=BaseModels.fit(self._training(self._pages, slice(None)), self.scorers),
            by_words=by_words,
            by_everything=meta_model,
            embedder=embedder,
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
        """Fit base models to the `kept` pages and score the `held`: by words, then with embeddings."""
        kept_pages = {view: vectors[kept] for view, vectors in self._pages.items()}
        training = self._training(kept_pages, kept)
        base_models = BaseModels.fit(training, self.scorers)
        # A new page loses the features that training never saw, so a held-out one must too.
        seen = np.zeros(self._counts.shape[1], bool)
        seen[self._counts[kept].indices] = True
        seen[self._name_counts.indices] = True
        counts = self._counts[held]
        counts = keep_values(counts, seen[counts.indices])
        pages = self._space.views(counts)
        known_share = self._space.word_counts(counts) / self._word_counts[held]
        ways = [pages]
        if View.MEANING in self._pages:
            ways.append({**pages, View.MEANING: self._pages[View.MEANING][held]})
        return [base_models.score(each, known_share) for each in ways]


def _class_matrix(class_ids: Sequence[Sequence[int]], classes: list[int]) -> Matrix:
    """Pages by `classes`, with 1 at each page's `class_ids`. Other classes are left out."""
    column = {class_id: number for number, class_id in enumerate(classes)}
    rows = [[column[each] for each in own if each in column] for own in class_ids]
    return indicator(rows, len(classes))


def _first_columns(labels: Matrix) -> list[int]:
    """Each page's first class, or -1 if it has none."""
    is_filed = np.diff(labels.indptr) > 0
    first = np.full(labels.shape[0], -1)
    first[is_filed] = labels.indices[labels.indptr[:-1][is_filed]]
    columns: list[int] = first.tolist()
    return columns


def _right_first(held_out: HeldOut, meta_model: MetaModel) -> Array:
    """Whether each held-out page's first choice is right."""
    ranked = rank(held_out.base_scores, meta_model.blend)
    return held_out.is_chosen(ranked.classes[:, :1])


def _is_clearly_better(right: Array, other_right: Array) -> bool:
    """Whether `right` leads by more than a standard error, as in McNemar's test.

    This leaves out embeddings that only add noise.
    """
    lead = right.sum() - other_right.sum()
    disagreements = (right != other_right).sum()
    return bool(lead > np.sqrt(disagreements))
