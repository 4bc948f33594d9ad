"""The second phase: raise the engine's best pages by their classes and by each other."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.class_phase import ClassMatches
from acird.method.search.lexicon import Floats, Lexicon
from acird.method.text.signature import decode_side_terms, decode_signature

# Only this many of the engine's best pages are reordered, so paging is stable. A chosen bound.
POOL = 50
# What a word counts for on a page that has it only in menus or footers. Not tuned.
_SIDE_TEXT_WEIGHT = 0.25
# More than all the other parts of a score can add up to.
EXACT_RAISE = 10.0

# The rest were tuned on the odd-numbered queries of the search collections in docs/benchmarks.md.
# Only CACM has classes, so those for keywords and votes rest on its 26 queries.
_KEYWORD_WEIGHT = 0.1
_VOTERS = 10
_VOTE_WEIGHT = 0.4
# A voter's say falls off with this power of its score.
_SHARPNESS = 3
_FEEDBACK_WEIGHT = 3.0
_FEEDBACK_PAGES = 25
# Keeps a page with only faint likenesses from gaining as much as one with strong ones.
_WEAK_TIES = 1.0
# Each page is also tied to itself, so that the one right answer does not lose to a crowd of alike ones.
_OWN_TIE = 0.5

# There are few levels, and looking one up is quicker than reading it.
_level_of = {str(level): level for level in range(-100, 1_000)}.__getitem__


@dataclass(slots=True)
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
    exact: float = 0.0
    found_by_class: bool = False
    found_by_meaning: bool = False

    @property
    def score(self) -> float:
        return self.text + self.keywords + self.votes + self.feedback + self.meaning + self.exact


def lower_by_side_text(pool: list[Candidate], words: Sequence[Collection[str]]) -> None:
    """Lower each page by the share of the query's `words` that it has only in side text.

    Each word is given as the tokens that it may have.
    """
    for page in pool:
        if words and "\n" in page.signature:
            side_terms = decode_side_terms(page.signature)
            share = sum(not side_terms.isdisjoint(tokens) for tokens in words) / len(words)
            page.text *= 1 - (1 - _SIDE_TEXT_WEIGHT) * share


def raise_by_keywords(pool: Sequence[Candidate], matches: ClassMatches, taxonomy: Taxonomy) -> None:
    """Raise each page by how well the query matches the keywords of its classes."""
    class_ids = set().union(*[page.soft_labels for page in pool]) - matches.banned
    scores = matches.scores(taxonomy.covering(class_ids))
    matched = set(scores)
    # A class matches as well as the best of itself and its ancestors.
    inherited = {
        class_id: max(map(scores.__getitem__, above))
        for class_id in class_ids
        if (above := matched & taxonomy.lineage(class_id))
    }
    for page in pool:
        best = 0.0
        for class_id, weight in page.soft_labels.items():
            if class_id in inherited and weight * inherited[class_id] > best:
                best = weight * inherited[class_id]
        page.keywords = _KEYWORD_WEIGHT * best * page.text


def raise_by_votes(pool: Sequence[Candidate], taxonomy: Taxonomy) -> None:
    """Raise each page by the votes that the best pages, itself aside, cast for its classes."""
    shares = _shares(pool[:_VOTERS])
    votes: dict[int, float] = defaultdict(float)
    for page in pool[:_VOTERS]:
        for class_id, weight in page.soft_labels.items():
            if taxonomy.is_learned(class_id):
                votes[class_id] += shares[page.id] * weight
    for page in pool:
        best = 0.0
        for class_id, weight in page.soft_labels.items():
            if class_id in votes:
                from_others = votes[class_id] - shares.get(page.id, 0) * weight
                best = max(best, weight * from_others)
        page.votes = _VOTE_WEIGHT * math.sqrt(best) * page.text


def raise_by_feedback(pool: Sequence[Candidate], lexicon: Lexicon) -> None:
    """Raise each of the best pages by the scores of the others that resemble it."""
    best = pool[:_FEEDBACK_PAGES]
    if len(best) < 2:
        return
    ties = page_cosines([page.signature for page in best], lexicon) ** 2
    np.fill_diagonal(ties, 0)
    strengths = np.array([page.text + page.votes for page in best])
    strengths = (strengths / max(1, strengths.max())) ** 2
    pulls = ties @ strengths + _OWN_TIE * strengths
    raises = _FEEDBACK_WEIGHT * pulls / (ties.sum(axis=1) + _WEAK_TIES)
    # Hashes, and so the order of the sums, differ from process to process.
    for page, feedback in zip(best, raises.round(9).tolist(), strict=True):
        page.feedback = feedback


def page_vector(signature: str, lexicon: Lexicon) -> dict[str, float]:
    """A page's heaviest terms as a tf-idf vector of length 1."""
    weights = {t: weight * lexicon.rarity(t) for t, weight in decode_signature(signature).items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def page_cosines(signatures: Sequence[str], lexicon: Lexicon) -> Floats:
    """The cosine of every two pages' `page_vector`, all worked out at once."""
    lines = [signature.partition("\n")[0] for signature in signatures]
    parts = " ".join(lines).split()
    hashes, columns = np.unique(np.fromiter(map(hash, parts[::2]), np.int64), return_inverse=True)
    rows = np.arange(len(lines)).repeat([(line.count(" ") + 1) // 2 for line in lines])
    vectors = np.zeros((len(lines), len(hashes)))
    vectors[rows, columns] = np.fromiter(map(_level_of, parts[1::2]), np.intp)
    vectors *= lexicon.rarities(hashes)
    products = vectors @ vectors.T
    lengths = np.sqrt(products.diagonal()) + 1e-12
    return products / lengths / lengths[:, None]


def _shares(best: Sequence[Candidate]) -> dict[int, float]:
    """Each voter's share of the vote."""
    strengths = {page.id: page.text**_SHARPNESS for page in best}
    total = sum(strengths.values()) or 1
    return {page_id: strength / total for page_id, strength in strengths.items()}
