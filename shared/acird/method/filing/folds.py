"""Part filed pages into folds, so that held-out pages stand in for new ones."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from zlib import crc32

import numpy as np

from acird.method.arrays import Array
from acird.method.knowledge.corpus import Corpus

# A title on more of a class than this is a template's, and tells nothing of kinship.
_TEMPLATE_SHARE = 0.2


def assign_folds(groups: Sequence[Hashable], strata: Sequence[int], count: int) -> Array:
    """Spread each stratum evenly over the folds, keeping every group on one side."""
    members: dict[Hashable, list[int]] = defaultdict(list)
    for page, group in enumerate(groups):
        members[group].append(page)
    loads: dict[int, list[int]] = defaultdict(lambda: [0] * count)
    folds = np.zeros(len(groups), np.int32)
    for group in sorted(
        members, key=lambda each: (-len(members[each]), crc32(repr(each).encode()))
    ):
        load = loads[strata[members[group][0]]]
        folds[members[group]] = fold = load.index(min(load))
        for page in members[group]:
            loads[strata[page]][fold] += 1
    return folds


def kin_groups(corpus: Corpus, strata: Sequence[int]) -> list[Hashable]:
    """Pages with one title, such as copies and replies, would give each other away."""
    titles = []
    for start, length in zip(corpus.starts, corpus.title_lengths, strict=False):
        terms = corpus.term_of_word[corpus.tokens[start : start + length]]
        titles.append(" ".join(corpus.terms[term] for term in terms[~corpus.is_stop_term[terms]]))
    sizes, shared = Counter(strata), Counter(zip(titles, strata, strict=True))
    return [
        title
        if title and shared[title, stratum] <= max(1, _TEMPLATE_SHARE * sizes[stratum])
        else page
        for page, (title, stratum) in enumerate(zip(titles, strata, strict=True))
    ]
