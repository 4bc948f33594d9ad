"""The default classifier, as an immutable value. `Trainer` makes one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from acird.method.arrays import Array, Matrix, evenly_spread, row_slice
from acird.method.filing.base_models import BaseModels, BaseScores
from acird.method.filing.baseline import Baseline
from acird.method.filing.blend import rank
from acird.method.filing.corrections import Answer, Corrections, Vote
from acird.method.filing.crowd import ASSUMED_SHARE, SURVEYED_PAGES, Crowd, Sighted, nearest
from acird.method.filing.decision import Thresholds
from acird.method.filing.explanation import explaining_words
from acird.method.filing.features import chunks, count_features, word_counts
from acird.method.filing.mentions import NameMatcher
from acird.method.filing.meta_model import MetaModel, Predictions
from acird.method.filing.neighbours import WordIndex, word_vectors
from acird.method.filing.recent import RecentPages
from acird.method.filing.suggestions import SUGGESTIONS, Verdict
from acird.method.filing.verdicts import Candidates, verdict_on
from acird.method.filing.views import FeatureSpace, Views
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Taxonomy

# Chosen bounds: on what an explanation lists, and on memory.
_SIMILAR_PAGES = 3
_PAGES_AT_ONCE = 500


class Circumstances(NamedTuple):
    """What a verdict depends on besides the model and the page.

    Nothing is filed below `least_confidence`, which editors' audits set.
    """

    crowd: Crowd
    corrections: Corrections | None = None
    least_confidence: float = 0.0


class _Scored(NamedTuple):
    """Some pages, as the classifier has read and scored them."""

    corpus: Corpus
    counts: Matrix
    pages: Views
    meta_model: MetaModel
    base_scores: BaseScores
    predictions: Predictions
    vectors: Matrix
    near_filed: Matrix

    def sighted(self, baseline: Baseline) -> Sighted:
        deviations = baseline.deviations(rank(self.base_scores, self.meta_model.blend))
        confidence = np.array([ranked[0].confidence for ranked in self.predictions.choices])
        return Sighted(deviations, confidence, self.vectors, self.near_filed)


@dataclass(frozen=True)
class Classifier:
    """Suggests classes for pages, and files those that it is sure of.

    `by_words` serves pages that lack this `embedder`'s embeddings, so the target precision still
    holds. `examples` is features by filed pages, whose ids are `example_ids`.
    """

    classes: Array
    space: FeatureSpace
    base_models: BaseModels
    by_words: MetaModel
    by_everything: MetaModel
    embedder: str
    examples: Matrix
    example_ids: Array
    matcher: NameMatcher | None = None

    def classify(
        self,
        corpus: Corpus,
        taxonomy: Taxonomy,
        rejected: Sequence[Collection[int]] = (),
        *,
        explain: bool = False,
        limit: int = SUGGESTIONS,
        circumstances: Circumstances | None = None,
    ) -> Iterator[Verdict]:
        """One verdict a page, leaving out classes gone from `taxonomy` or rejected for the page.

        Without `circumstances`, the pages are judged as the crowd that they are.
        """
        circumstances = circumstances or Circumstances(self.survey(corpus))
        for pages in chunks(corpus, _PAGES_AT_ONCE):
            excluded = [rejected[page] if rejected else () for page in pages.tolist()]
            scored = self._score(corpus.take(pages))
            verdicts = self._verdicts(scored, taxonomy, excluded, limit, circumstances)
            yield from self._explained(scored, verdicts) if explain else verdicts

    def survey(self, corpus: Corpus, assumed_share: float = ASSUMED_SHARE) -> Crowd:
        """Find how many of these pages are strangers. A few pages move `assumed_share` little."""
        baseline = self._meta_model_for(corpus).baseline
        if not (baseline and len(corpus)):
            return Crowd.empty()
        sample = corpus.take(evenly_spread(len(corpus), SURVEYED_PAGES))
        parts = [
            self._score(sample.take(pages)).sighted(baseline)
            for pages in chunks(sample, _PAGES_AT_ONCE)
        ]
        return Crowd.survey(Sighted.joined(parts), baseline, assumed_share)

    def classify_few(
        self,
        recent: RecentPages,
        corpus: Corpus,
        taxonomy: Taxonomy,
        limit: int,
        circumstances: Circumstances,
    ) -> list[Verdict]:
        """Judge and explain pages that are too few for a crowd, and add them to the recent ones.

        Those decide what is filed, but leave the suggestions alone, so that every process gives
        the same ones.
        """
        scored = self._score(corpus)
        excluded: list[Collection[int]] = [()] * len(corpus)
        verdicts = self._verdicts(scored, taxonomy, excluded, limit, circumstances)
        verdicts = list(self._explained(scored, verdicts))
        baseline = scored.meta_model.baseline
        if not baseline:
            return verdicts
        crowd = recent.join(scored.sighted(baseline), baseline, circumstances.crowd.share)
        if not crowd:
            return verdicts
        among_recent = self._verdicts(
            scored, taxonomy, excluded, SUGGESTIONS, circumstances._replace(crowd=crowd)
        )
        return [
            replace(verdict, filed=other.filed, is_stranger=other.is_stranger)
            for verdict, other in zip(verdicts, among_recent, strict=True)
        ]

    def corrections(self, corpus: Corpus, answers: Sequence[Answer]) -> Corrections:
        """Make the answers on these pages ready to vote."""
        return Corrections(answers, WordIndex.of(word_vectors(count_features(corpus), self.space)))

    def _meta_model_for(self, corpus: Corpus) -> MetaModel:
        is_embedded = corpus.embeddings is not None and corpus.embedder == self.embedder
        return self.by_everything if is_embedded else self.by_words

    def _score(self, corpus: Corpus) -> _Scored:
        hashed = count_features(corpus)
        counts = self.space.project(hashed)
        embeddings = corpus.embeddings if corpus.embedder == self.embedder else None
        pages = self.space.views(counts, embeddings)
        if self.matcher:
            pages |= self.matcher.views(corpus)
        meta_model = self._meta_model_for(corpus)
        known_share = self.space.word_counts(counts) / word_counts(hashed).clip(1)
        base_scores = self.base_models.score(pages, known_share)
        vectors = word_vectors(hashed, self.space)
        return _Scored(
            corpus=corpus,
            counts=counts,
            pages=pages,
            meta_model=meta_model,
            base_scores=base_scores,
            predictions=meta_model.predict(base_scores, self.classes),
            vectors=vectors,
            near_filed=nearest(self.space.project(vectors) @ self.examples),
        )

    def _verdicts(
        self,
        scored: _Scored,
        taxonomy: Taxonomy,
        excluded: list[Collection[int]],
        limit: int,
        circumstances: Circumstances,
    ) -> list[Verdict]:
        crowd, corrections, least_confidence = circumstances
        meta_model, predictions, count = scored.meta_model, scored.predictions, len(excluded)
        thresholds = meta_model.thresholds
        chances = np.zeros(count)
        is_stranger = np.zeros(count, bool)
        if baseline := meta_model.baseline:
            thresholds = thresholds.among_strangers(crowd.share, meta_model.target)
            chances = crowd.chances(scored.sighted(baseline), baseline)
            is_stranger = (chances > 0.5) | ~predictions.is_familiar
        thresholds = thresholds.at_least(least_confidence)

        votes: list[list[Vote]] = [[]] * count
        if corrections:
            votes = corrections.votes(scored.vectors, scored.near_filed, self.example_ids)
        farther: list[list[int]] = [[]] * count
        # Each excluded class may let one more into the suggestions.
        wanted = limit + max(map(len, excluded))
        if wanted > predictions.places.shape[1]:
            farther = self.classes[self.base_models.shortlist.best(scored.pages, wanted)].tolist()

        is_measured = meta_model.calibration.is_measured
        verdicts = []
        for page, ranked in enumerate(predictions.choices):
            candidates = Candidates(
                ranked=ranked,
                farther=farther[page],
                rejected=excluded[page],
                stranger_chance=float(chances[page]),
                is_stranger=bool(is_stranger[page]),
                votes=votes[page],
                is_measured=is_measured,
            )
            in_force = thresholds if predictions.is_familiar[page] else Thresholds()
            verdicts.append(verdict_on(candidates, in_force, taxonomy, limit))
        return verdicts

    def _explained(self, scored: _Scored, verdicts: list[Verdict]) -> Iterator[Verdict]:
        """Add the words behind each suggestion that competed, and the most similar filed pages."""
        places = scored.predictions.places
        is_suggested = np.array(
            [
                np.isin(own, [each.class_id for each in verdict.suggestions])
                for own, verdict in zip(self.classes[places], verdicts, strict=True)
            ]
        )
        suggested_first = np.argsort(~is_suggested, axis=1, kind="stable")
        most_suggested = is_suggested.sum(axis=1).max()
        shown = np.take_along_axis(places, suggested_first[:, :most_suggested], 1)
        weights = scored.meta_model.blend.tolist()
        scorers = zip(self.base_models.able_to_read(scored.pages), weights, strict=True)
        words = explaining_words(
            scored.corpus, self.space, scored.pages, scored.counts, scorers, shown
        )
        for page, verdict in enumerate(verdicts):
            terms = dict(zip(self.classes[shown[page]].tolist(), words[page], strict=True))
            found, nearness = row_slice(scored.near_filed, page)
            nearest_first = found[np.lexsort((found, -nearness))]
            similar = self.example_ids[nearest_first[:_SIMILAR_PAGES]]
            suggestions = [
                replace(each, terms=terms.get(each.class_id, [])) for each in verdict.suggestions
            ]
            yield replace(verdict, suggestions=suggestions, similar_pages=similar.tolist())
