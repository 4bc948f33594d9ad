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

_KEYWORDS, _NAMING_KEYWORDS = 10, 3
# A group this near to a class, relative to how near its pages are to each other, is that class.
_SAME_SUBJECT = 0.7


@dataclass(frozen=True)
class PageGroup:
    name: str
    keywords: list[str]
    pages: Array


def propose_groups(corpus: Corpus, open_count: int, classes: Sequence[Array]) -> list[PageGroup]:
    """The first `open_count` pages are grouped. The others are samples of the existing `classes`."""
    miner = Miner(corpus, SETTINGS[Method.DEFAULT])
    vectors = page_vectors(miner.table.term_weights())
    with threadpool_limits(1):
        found = find_groups(
            vectors[:open_count],
            None if corpus.embeddings is None else corpus.embeddings[:open_count],
        )
    covered = _covered(vectors, found, classes)
    groups = []
    for pages in (each for each, is_covered in zip(found, covered, strict=True) if not is_covered):
        network = miner.network(pages)
        if keywords := [
            network.spellings[term]
            for term in np.argsort(-network.supports, kind="stable")[:_KEYWORDS]
        ]:
            groups.append(PageGroup(_name(keywords), keywords, pages))
    return groups


def _covered(vectors: Matrix, groups: Sequence[Array], classes: Sequence[Array]) -> list[bool]:
    judged = [pages for pages in classes if len(pages) > 1]
    if not (groups and judged):
        return [False] * len(groups)
    sums = [
        indicator([pages.tolist() for pages in listed], vectors.shape[0]) @ vectors
        for listed in (groups, judged)
    ]
    nearness = (unit_rows(sums[0]) @ unit_rows(sums[1]).T).toarray()
    nearest = (judged[place] for place in nearness.argmax(axis=1))
    return [_is_same_subject(vectors, *pair) for pair in zip(groups, nearest, strict=True)]


def _is_same_subject(vectors: Matrix, group: Array, own: Array) -> bool:
    cohesion = likeness(vectors, group, group)
    # Without the floor, a mixed bag such as "Starred" would be near enough to any group.
    own_cohesion = max(likeness(vectors, own, own), cohesion / 4)
    return bool(likeness(vectors, group, own) >= _SAME_SUBJECT * np.sqrt(own_cohesion * cohesion))


def _name(keywords: list[str]) -> str:
    """The best keywords that do not repeat each other, as "ice hockey" would "hockey"."""
    chosen: list[str] = []
    for keyword in keywords:
        if not any(
            a.casefold() in b.casefold()
            for each in chosen
            for a, b in ((each, keyword), (keyword, each))
        ):
            chosen.append(keyword)
    name = ", ".join(chosen[:_NAMING_KEYWORDS])
    return name[0].upper() + name[1:]
