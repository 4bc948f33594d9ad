"""The default classifier, as an immutable value. `Trainer` makes one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acird.method.arrays import Array, Matrix, largest_per_row, row_slice
from acird.method.filing.base_models import BaseModels
from acird.method.filing.decision import Choice, Thresholds
from acird.method.filing.explanation import explaining_words
from acird.method.filing.features import chunks, count_features, word_counts
from acird.method.filing.mentions import NameMatcher
from acird.method.filing.meta_model import MetaModel
from acird.method.filing.suggestions import SUGGESTIONS, Suggestion, Verdict
from acird.method.filing.views import FeatureSpace, View, Views
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Taxonomy

# Chosen bounds: on what an explanation lists, and on memory.
_SIMILAR_PAGES = 3
_PAGES_AT_ONCE = 500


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
    ) -> Iterator[Verdict]:
        """One verdict a page, leaving out classes gone from `taxonomy` or rejected for the page."""
        for pages in chunks(corpus, _PAGES_AT_ONCE):
            excluded = [rejected[page] if rejected else () for page in pages.tolist()]
            yield from self._classify(corpus.take(pages), taxonomy, excluded, explain, limit)

    def _classify(
        self,
        corpus: Corpus,
        taxonomy: Taxonomy,
        excluded: list[Collection[int]],
        explain: bool,
        limit: int,
    ) -> list[Verdict]:
        hashed = count_features(corpus)
        counts = self.space.project(hashed)
        embeddings = corpus.embeddings if corpus.embedder == self.embedder else None
        pages = self.space.views(counts, embeddings)
        if self.matcher:
            pages |= self.matcher.views(corpus)
        meta_model = self.by_everything if View.MEANING in pages else self.by_words
        known_share = self.space.word_counts(counts) / word_counts(hashed).clip(1)
        predictions = meta_model.predict(self.base_models.score(pages, known_share), self.classes)
        choices = predictions.choices
        # Each excluded class may let one more into the suggestions.
        wanted = limit + max(map(len, excluded))
        if wanted > predictions.places.shape[1]:
            nearest = self.classes[self.base_models.shortlist.best(pages, wanted)].tolist()
            choices = list(map(_lengthened, choices, nearest))
        is_measured = meta_model.calibration.is_measured
        verdicts = []
        for page, ranked in enumerate(choices):
            allowed = _allowed(ranked, taxonomy, excluded[page])
            thresholds = meta_model.thresholds if predictions.is_familiar[page] else Thresholds()
            verdict = _verdict(allowed, thresholds, taxonomy, limit)
            verdicts.append(replace(verdict, is_measured=is_measured))
        if not explain:
            return verdicts

        shown = predictions.places[:, :wanted]
        scorers = zip(self.base_models.able_to_read(pages), meta_model.blend.tolist(), strict=True)
        words = explaining_words(corpus, self.space, pages, counts, scorers, shown)
        explained = []
        for page, similar in enumerate(self._similar_pages(pages)):
            words_of_class = dict(zip(self.classes[shown[page]].tolist(), words[page], strict=True))
            explained.append(_explained(verdicts[page], words_of_class, similar))
        return explained

    def _similar_pages(self, pages: Views) -> Iterator[list[int]]:
        """The ids of the filed pages nearest to each page."""
        nearest = largest_per_row(pages[View.WORDS] @ self.examples, _SIMILAR_PAGES)
        for page in range(nearest.shape[0]):
            found, nearness = row_slice(nearest, page)
            nearest_first = found[np.lexsort((found, -nearness))]
            yield self.example_ids[nearest_first].tolist()


def _lengthened(ranked: list[Choice], nearest: list[int]) -> list[Choice]:
    """Add the classes that were too far from the page to compete for it, nearest first."""
    competing = {choice.class_id for choice in ranked}
    return ranked + [Choice(each, 0.0) for each in nearest if each not in competing]


def _allowed(ranked: list[Choice], taxonomy: Taxonomy, banned: Collection[int]) -> list[Choice]:
    known = (choice for choice in ranked if taxonomy.is_learned(choice.class_id))
    return [choice for choice in known if taxonomy.lineage(choice.class_id).isdisjoint(banned)]


def _verdict(
    ranked: list[Choice], thresholds: Thresholds, taxonomy: Taxonomy, limit: int
) -> Verdict:
    first = ranked[0].confidence if ranked else 0.0
    second = ranked[1].confidence if len(ranked) > 1 else 0.0
    return Verdict(
        suggestions=[Suggestion(*choice) for choice in ranked[:limit]],
        filed=[Suggestion(*choice) for choice in thresholds.decide(ranked, taxonomy)],
        # An answer teaches most where two classes are hard to tell apart.
        usefulness=1 - (first - second),
    )


def _explained(verdict: Verdict, words: dict[int, list[str]], similar: list[int]) -> Verdict:
    suggestions = [
        replace(each, terms=words.get(each.class_id, [])) for each in verdict.suggestions
    ]
    return replace(verdict, suggestions=suggestions, similar_pages=similar)
