"""The second phase: raise the engine's best pages by their classes and by each other."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import mul
from statistics import median

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.class_phase import ClassMatch
from acird.method.search.lexicon import Lexicon
from acird.method.text.signature import decode_signature

# Only this many of the engine's best pages are reordered, so paging is stable.
POOL = 100
_VOTERS = 10
_KEYWORD_WEIGHT = 0.1
_VOTE_WEIGHT = 0.4
_FEEDBACK_WEIGHT = 0.8
_FEEDBACK_PAGES = 25
_MEANING_WEIGHT = 1.5
# Keeps a page with only faint likenesses from gaining as much as one with strong ones.
_WEAK_TIES = 0.3
# A page's say falls off with this power of its score.
_SHARPNESS = 3


@dataclass
class Candidate:
    """`text` is BM25 over the best page's. The raises are added to it."""

    id: int
    text: float
    classes: tuple[int, ...] = ()
    soft_labels: Mapping[int, float] = field(default_factory=dict)
    signature: str = ""
    keywords: float = 0.0
    votes: float = 0.0
    feedback: float = 0.0
    meaning: float = 0.0
    found_by_class: bool = False

    @property
    def score(self) -> float:
        return self.text + self.keywords + self.votes + self.feedback + self.meaning


def raise_by_keywords(
    pool: Sequence[Candidate], matches: Sequence[ClassMatch], taxonomy: Taxonomy
) -> None:
    scores = {match.class_id: match.score for match in matches}
    inherited: dict[int, float] = {}
    for page in pool if scores else ():
        for class_id in page.soft_labels.keys() - inherited.keys():
            inherited[class_id] = max(
                (scores.get(up, 0) for up in taxonomy.lineage(class_id)), default=0
            )
        best = max(
            (weight * inherited[each] for each, weight in page.soft_labels.items()), default=0
        )
        page.keywords = _KEYWORD_WEIGHT * best * page.text


def raise_by_votes(pool: Sequence[Candidate], taxonomy: Taxonomy) -> None:
    """The best pages vote for their classes. A page gains from the votes of others only."""
    shares = _shares(pool[:_VOTERS])
    votes: dict[int, float] = defaultdict(float)
    for page in pool[:_VOTERS]:
        for class_id, weight in page.soft_labels.items():
            votes[class_id] += shares[page.id] * weight
    for page in pool:
        own = shares.get(page.id, 0)
        others = [
            weight * (votes.get(each, 0) - own * weight)
            for each, weight in page.soft_labels.items()
            if taxonomy.is_learned(each)
        ]
        page.votes = _VOTE_WEIGHT * math.sqrt(max([0, *others])) * page.text


def raise_by_feedback(pool: Sequence[Candidate], lexicon: Lexicon) -> None:
    """Each of the best pages gains from the scores of the others that resemble it."""
    best = pool[:_FEEDBACK_PAGES]
    holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
    likeness = [[0.0] * len(best) for _ in best]
    for number, page in enumerate(best):
        row = likeness[number]
        for term, weight in page_vector(page.signature, lexicon).items():
            for other, other_weight in holders[term]:
                row[other] += weight * other_weight
            holders[term].append((number, weight))
    strengths = [page.text**2 for page in best]
    for page, row, column in zip(best, likeness, zip(*likeness, strict=True), strict=True):
        ties = [(one + other) ** 2 for one, other in zip(row, column, strict=True)]
        page.feedback = _FEEDBACK_WEIGHT * sum(map(mul, ties, strengths)) / (sum(ties) + _WEAK_TIES)


def raise_by_meaning(pool: Sequence[Candidate], cosines: Mapping[int, float]) -> None:
    """`cosines` are between the embeddings of the query and of each page."""
    lowest, typical = min(cosines.values(), default=0), median(cosines.values() or [0])
    for page in pool:
        page.meaning = _MEANING_WEIGHT * (cosines.get(page.id, typical) - lowest)


def page_vector(signature: str, lexicon: Lexicon) -> dict[str, float]:
    weights = {t: weight * lexicon.rarity(t) for t, weight in decode_signature(signature).items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def _shares(best: Sequence[Candidate]) -> dict[int, float]:
    strengths = {page.id: page.text**_SHARPNESS for page in best}
    total = sum(strengths.values()) or 1
    return {page_id: strength / total for page_id, strength in strengths.items()}
