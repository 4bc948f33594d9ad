"""Propose classes: groups of pages that no class covers, named by their mined keywords."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from acird.method.arrays import Array, Matrix, indicator, unit_rows
from acird.method.knowledge.clustering import find_groups, likeness, page_vectors
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.mining import SETTINGS, Miner

# Chosen bounds on what a proposal shows.
_KEYWORDS = 10
_NAMING_KEYWORDS = 3
# A group this near to a class, relative to how near its pages are to each other, is that class.
# Set by judgement.
_SAME_SUBJECT = 0.7


@dataclass(frozen=True)
class PageGroup:
    name: str
    keywords: list[str]
    pages: Array


def propose_groups(corpus: Corpus, open_count: int, classes: Sequence[Array]) -> list[PageGroup]:
    """Group the first `open_count` pages. The others are samples of the existing `classes`."""
    miner = Miner(corpus, SETTINGS[Method.DEFAULT])
    vectors = page_vectors(miner.table.term_weights())
    embeddings = None if corpus.embeddings is None else corpus.embeddings[:open_count]
    with threadpool_limits(1):
        found = find_groups(vectors[:open_count], embeddings)
    groups = []
    for pages, is_covered in zip(found, _covered(vectors, found, classes), strict=True):
        if is_covered:
            continue
        network = miner.network(pages)
        best_terms = np.argsort(-network.supports, kind="stable")[:_KEYWORDS]
        keywords = [network.spellings[term] for term in best_terms]
        if keywords:
            groups.append(PageGroup(_name(keywords), keywords, pages))
    return groups


def _covered(vectors: Matrix, groups: Sequence[Array], classes: Sequence[Array]) -> list[bool]:
    """Whether each group has the same subject as the class nearest to it."""
    judged = [pages for pages in classes if len(pages) > 1]
    if not (groups and judged):
        return [False] * len(groups)
    nearness = (_centroids(vectors, groups) @ _centroids(vectors, judged).T).toarray()
    nearest = (judged[place] for place in nearness.argmax(axis=1))
    return [_is_same_subject(vectors, *pair) for pair in zip(groups, nearest, strict=True)]


def _centroids(vectors: Matrix, groups: Sequence[Array]) -> Matrix:
    members = indicator([pages.tolist() for pages in groups], vectors.shape[0])
    return unit_rows(members @ vectors)


def _is_same_subject(vectors: Matrix, group: Array, own: Array) -> bool:
    cohesion = likeness(vectors, group, group)
    # Without the floor, a mixed bag such as "Starred" would be near enough to any group.
    own_cohesion = max(likeness(vectors, own, own), cohesion / 4)
    return bool(likeness(vectors, group, own) >= _SAME_SUBJECT * np.sqrt(own_cohesion * cohesion))


def _name(keywords: list[str]) -> str:
    """Name a group by its best keywords that do not repeat each other, as "ice hockey" would "hockey"."""
    chosen: list[str] = []
    for keyword in keywords:
        folded = keyword.casefold()
        if not any(folded in each.casefold() or each.casefold() in folded for each in chosen):
            chosen.append(keyword)
    name = ", ".join(chosen[:_NAMING_KEYWORDS])
    return name[0].upper() + name[1:]
