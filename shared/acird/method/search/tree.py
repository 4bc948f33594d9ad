"""The classes of a result, as a tree with probabilities and true counts."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

import numpy as np

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.page_phase import Candidate
from acird.method.search.placements import Placements

# Chosen bounds on what a result shows.
_LIKELIEST = 40
_PAGES_PER_BRANCH = 3
_REMEMBERED_PLACEMENTS = 200_000
# Pages found with no score, by a filter or by their class, still weigh a little. Not tuned.
_LEAST_WEIGHT = 1e-3


@dataclass(slots=True)
class Branch:
    """A class in the tree. `probability` is the chance that what is sought lies under it."""

    class_id: int
    probability: float
    count: int
    page_ids: list[int]
    children: list["Branch"]


class _Layout:
    """What every search needs of a taxonomy, worked out once."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.parent = {each.id: each.parents[0] if each.parents else None for each in taxonomy}
        self.id_range = 1 + max(self.parent, default=0)
        lineages = list(map(taxonomy.lineage, self.parent))
        # Each class beside itself, and beside each of its ancestors.
        self.lower = np.fromiter(self.parent, np.intp).repeat(list(map(len, lineages)))
        self.upper = np.fromiter(chain.from_iterable(lineages), np.intp)
        self.children = cache(taxonomy.children)
        self.covering = lru_cache(_REMEMBERED_PLACEMENTS)(
            lambda classes: array("q", taxonomy.covering(classes)).tobytes()
        )


_layout_of = lru_cache(maxsize=1)(_Layout)


def class_counts(counted: Collection[Placements], taxonomy: Taxonomy) -> list[int]:
    """Count the pages under each class, by its id: each once, however many descendants hold it."""
    layout = _layout_of(taxonomy)
    size = layout.id_range
    class_ids = np.fromiter(chain(*(each.alone for each in counted)), np.intp)
    pages = np.fromiter(chain(*(each.alone.values() for each in counted)), np.intp)
    own = np.bincount(class_ids, pages, size)
    counts = np.bincount(layout.upper, own[layout.lower], size)
    for several in (each.several for each in counted if each.several):
        packed = list(map(layout.covering, several))
        above = np.frombuffer(b"".join(packed), np.int64)
        lengths = np.fromiter(map(len, packed), np.intp) // above.itemsize
        counts = counts + np.bincount(
            above, np.fromiter(several.values(), float).repeat(lengths), size
        )
    return counts.astype(int).tolist()  # type: ignore[no-any-return]


def build_tree(
    ranked: Sequence[Candidate],
    counts: Sequence[int],
    taxonomy: Taxonomy,
    within: int | None,
    most_siblings: int,
) -> tuple[list[Branch], int]:
    """Arrange the likeliest classes as a tree, and say how many siblings had to be left out.

    So that every class can be reached, it also has the top classes and the children of `within`.
    One with several parents is under its first, or else under `within`.
    """
    layout = _layout_of(taxonomy)
    masses = _masses(ranked, layout)
    weighed = [each for each in masses if counts[each]]
    # Among equals an ancestor comes first, so that no class is listed without it.
    weighed.sort(key=taxonomy.depth)
    likeliest = sorted(weighed, key=masses.__getitem__, reverse=True)[:_LIKELIEST]
    shown = {each: layout.parent[each] for each in likeliest}
    left_out = 0
    for parent in dict.fromkeys([None, within]):
        children = [each for each in layout.children(parent) if counts[each]]
        largest = sorted(children, key=counts.__getitem__, reverse=True)[:most_siblings]
        listed = (shown.keys() & children).union(largest)
        shown |= dict.fromkeys(listed, parent)
        left_out = len(children) - len(listed)
    for up in taxonomy.trail(within) if within and counts[within] else ():
        shown[up] = taxonomy.first_parent(up)

    branches = {each: Branch(each, masses.get(each, 0), counts[each], [], []) for each in shown}
    _add_best_pages(branches, ranked, taxonomy)
    tops: list[Branch] = []
    for branch in sorted(branches.values(), key=lambda b: (-b.probability, -b.count, b.class_id)):
        parent = shown[branch.class_id]
        (tops if parent is None else branches[parent].children).append(branch)
    return tops, left_out


def _add_best_pages(
    branches: dict[int, Branch], ranked: Sequence[Candidate], taxonomy: Taxonomy
) -> None:
    wanting = set(branches)
    for page in ranked:
        classes = page.classes
        # Most pages have one class, whose lineage needs no new set.
        above = taxonomy.lineage(classes[0]) if len(classes) == 1 else taxonomy.covering(classes)
        for class_id in wanting & above:
            page_ids = branches[class_id].page_ids
            page_ids.append(page.id)
            if len(page_ids) == _PAGES_PER_BRANCH:
                wanting.remove(class_id)


def _masses(ranked: Sequence[Candidate], layout: _Layout) -> dict[int, float]:
    """Share each page's weight among its classes, and add it up along their first parents."""
    own: dict[int, float] = defaultdict(float)
    total = 0.0
    for page in ranked:
        weight = page.score**2 + _LEAST_WEIGHT
        total += weight
        if (spread := sum(page.soft_labels.values())) > 1:
            weight /= spread
        for class_id, share in page.soft_labels.items():
            own[class_id] += weight * share
    masses: dict[int, float] = defaultdict(float)
    for class_id, mass in own.items():
        up, share = class_id if class_id in layout.parent else None, mass / total
        while up:
            masses[up] += share
            up = layout.parent[up]
    return masses
