"""The second phase: raise the engine's best pages by their classes and by each other."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from operator import mul
from statistics import median

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.class_phase import ClassMatch
from acird.method.search.lexicon import Lexicon
from acird.method.text.signature import decode_side_terms, decode_signature

# Only this many of the engine's best pages are reordered, so paging is stable. A chosen bound.
POOL = 100
# What a word counts for on a page that has it only in menus or footers. Not tuned.
_SIDE_TEXT_WEIGHT = 0.25

# The rest were tuned on the odd-numbered queries of the search collections in docs/benchmarks.md.
# Only CACM has classes, so those for keywords and votes rest on its 26 queries.
_KEYWORD_WEIGHT = 0.1
_VOTERS = 10
_VOTE_WEIGHT = 0.4
# A voter's say falls off with this power of its score.
_SHARPNESS = 3
_FEEDBACK_WEIGHT = 0.8
_FEEDBACK_PAGES = 25
# Keeps a page with only faint likenesses from gaining as much as one with strong ones.
_WEAK_TIES = 0.3
_MEANING_WEIGHT = 1.5


@dataclass
class Candidate:
    """A page that was found, with the parts of its score.

    `text` is its BM25 over the best page's, and the raises are added to it. `soft_labels` says how
    strongly it belongs to each class, from 0 to 1.
    """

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


def lower_by_side_text(pool: list[Candidate], words: Sequence[Collection[str]]) -> None:
    """Lower each page by the share of the query's `words` that it has only in side text.

    Each word is given as the tokens that it may have. The pool is put in its new order.
    """
    for page in pool:
        if words and (side_terms := decode_side_terms(page.signature)):
            share = sum(not side_terms.isdisjoint(tokens) for tokens in words) / len(words)
            page.text *= 1 - (1 - _SIDE_TEXT_WEIGHT) * share
    pool.sort(key=lambda page: -page.text)
    best = max((page.text for page in pool), default=0) or 1
    for page in pool:
        page.text /= best


def raise_by_keywords(
    pool: Sequence[Candidate], matches: Sequence[ClassMatch], taxonomy: Taxonomy
) -> None:
    """Raise each page by how well the query matches the keywords of its classes."""
    if not matches:
        return
    scores = {match.class_id: match.score for match in matches}
    # A class matches as well as the best of itself and its ancestors.
    inherited: dict[int, float] = {}
    for page in pool:
        best = 0.0
        for class_id, weight in page.soft_labels.items():
            if class_id not in inherited:
                lineage = taxonomy.lineage(class_id)
                inherited[class_id] = max((scores.get(up, 0) for up in lineage), default=0)
            best = max(best, weight * inherited[class_id])
        page.keywords = _KEYWORD_WEIGHT * best * page.text


def raise_by_votes(pool: Sequence[Candidate], taxonomy: Taxonomy) -> None:
    """Raise each page by the votes that the best pages, itself aside, cast for its classes."""
    shares = _shares(pool[:_VOTERS])
    votes: dict[int, float] = defaultdict(float)
    for page in pool[:_VOTERS]:
        for class_id, weight in page.soft_labels.items():
            votes[class_id] += shares[page.id] * weight
    for page in pool:
        own_share = shares.get(page.id, 0)
        best = 0.0
        for class_id, weight in page.soft_labels.items():
            if taxonomy.is_learned(class_id):
                from_others = votes.get(class_id, 0) - own_share * weight
                best = max(best, weight * from_others)
        page.votes = _VOTE_WEIGHT * math.sqrt(best) * page.text


def raise_by_feedback(pool: Sequence[Candidate], lexicon: Lexicon) -> None:
    """Raise each of the best pages by the scores of the others that resemble it."""
    best = pool[:_FEEDBACK_PAGES]
    cosines = _cosines([page_vector(page.signature, lexicon) for page in best])
    strengths = [page.text**2 for page in best]
    for page, row in zip(best, cosines, strict=True):
        ties = [cosine**2 for cosine in row]
        pull = sum(map(mul, ties, strengths))
        page.feedback = _FEEDBACK_WEIGHT * pull / (sum(ties) + _WEAK_TIES)


def raise_by_meaning(pool: Sequence[Candidate], cosines: Mapping[int, float]) -> None:
    """Raise each page by the cosine between its embedding and the query's.

    A page that has no embedding counts as a typical one.
    """
    if not cosines:
        return
    lowest = min(cosines.values())
    typical = median(cosines.values())
    for page in pool:
        page.meaning = _MEANING_WEIGHT * (cosines.get(page.id, typical) - lowest)


def page_vector(signature: str, lexicon: Lexicon) -> dict[str, float]:
    """A page's heaviest terms as a tf-idf vector of length 1."""
    weights = {t: weight * lexicon.rarity(t) for t, weight in decode_signature(signature).items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def _cosines(vectors: Sequence[Mapping[str, float]]) -> list[list[float]]:
    """The cosine of every two unit vectors, with 0 for a vector and itself."""
    cosines = [[0.0] * len(vectors) for _ in vectors]
    # Few pairs share any one term, so only the earlier holders of each are visited.
    holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for number, vector in enumerate(vectors):
        row = cosines[number]
        for term, weight in vector.items():
            for other, other_weight in holders[term]:
                row[other] += weight * other_weight
            holders[term].append((number, weight))
        for other in range(number):
            cosines[other][number] = row[other]
    return cosines


def _shares(best: Sequence[Candidate]) -> dict[int, float]:
    """Each voter's share of the vote."""
    strengths = {page.id: page.text**_SHARPNESS for page in best}
    total = sum(strengths.values()) or 1
    return {page_id: strength / total for page_id, strength in strengths.items()}
