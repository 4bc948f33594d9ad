"""Part filed pages into folds, so that held-out pages stand in for new ones."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from zlib import crc32

import numpy as np

from acird.method.arrays import Array
from acird.method.knowledge.corpus import Corpus

# A title on more of a class than this is a template's, and tells nothing of kinship.
# Set by judgement.
_TEMPLATE_SHARE = 0.2


def assign_folds(groups: Sequence[Hashable], strata: Sequence[int], count: int) -> Array:
    """Spread each stratum evenly over the folds, keeping every group on one side."""
    members: dict[Hashable, list[int]] = defaultdict(list)
    for page, group in enumerate(groups):
        members[group].append(page)
    loads: dict[int, list[int]] = defaultdict(lambda: [0] * count)
    folds = np.zeros(len(groups), np.int32)
    # Large groups go first, while there is room to even them out. The checksum shuffles the rest.
    order = sorted(members, key=lambda each: (-len(members[each]), crc32(repr(each).encode())))
    for group in order:
        first_page = members[group][0]
        load = loads[strata[first_page]]
        fold = load.index(min(load))
        folds[members[group]] = fold
        for page in members[group]:
            loads[strata[page]][fold] += 1
    return folds


def title_terms(corpus: Corpus) -> list[str]:
    """Each page's title, as its terms without the stop words."""
    titles = []
    for start, length in zip(corpus.starts, corpus.title_lengths, strict=False):
        terms = corpus.term_of_word[corpus.tokens[start : start + length]]
        titles.append(" ".join(corpus.terms[term] for term in terms[~corpus.is_stop_term[terms]]))
    return titles


def kin_groups(titles: Sequence[str], strata: Sequence[int]) -> list[Hashable]:
    """Group the pages with one title, such as copies and replies, which give each other away."""
    sizes = Counter(strata)
    sharing = Counter(zip(titles, strata, strict=True))
    groups: list[Hashable] = []
    for page, (title, stratum) in enumerate(zip(titles, strata, strict=True)):
        is_template = sharing[title, stratum] > max(1, _TEMPLATE_SHARE * sizes[stratum])
        groups.append(title if title and not is_template else page)
    return groups
