"""The classes of a result, as a tree with probabilities and true counts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import nlargest

import numpy as np

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import Placements
from acird.method.search.page_phase import Candidate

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


class _Layout(dict[tuple[int, ...], bytes]):
    """What every search needs of a taxonomy, worked out once.

    It maps a placement to the ids of all the classes under which it counts, packed for NumPy.
    """

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self.id_range = 1 + max((each.id for each in taxonomy), default=0)
        self.children = cache(taxonomy.children)
        self.trail = cache(
            lambda class_id: taxonomy.trail(class_id) if class_id in taxonomy else []
        )

    def __missing__(self, classes: tuple[int, ...]) -> bytes:
        if len(self) >= _REMEMBERED_PLACEMENTS:
            self.clear()
        packed = self[classes] = np.fromiter(self._taxonomy.covering(classes), np.int32).tobytes()
        return packed


_layout_of = lru_cache(maxsize=1)(_Layout)


def class_counts(placements: Placements, taxonomy: Taxonomy) -> "np.ndarray":
    """Count the pages under each class, by its id: each once, however many descendants hold it."""
    layout = _layout_of(taxonomy)
    packed = list(map(layout.__getitem__, placements))
    class_ids = np.frombuffer(b"".join(packed), np.int32)
    lengths = np.fromiter(map(len, packed), np.intp, len(packed)) // class_ids.itemsize
    pages = np.fromiter(placements.values(), np.intp, len(packed)).repeat(lengths)
    return np.bincount(class_ids, pages, layout.id_range).astype(int)


def subtree_counts(placements: Placements, taxonomy: Taxonomy) -> Counter[int]:
    return Counter(dict(enumerate(class_counts(placements, taxonomy).tolist())))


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
    # A class comes after its ancestors in `masses`, and a stable sort keeps it so among equals.
    likeliest = sorted(weighed, key=masses.__getitem__, reverse=True)[:_LIKELIEST]
    shown = {each: taxonomy.first_parent(each) for each in likeliest}
    left_out = 0
    for parent in dict.fromkeys([None, within]):
        children = [each for each in layout.children(parent) if counts[each]]
        listed = {*nlargest(most_siblings, children, counts.__getitem__)} | shown.keys() & children
        shown |= dict.fromkeys(listed, parent)
        left_out = len(children) - len(listed)
    for up in layout.trail(within) if within and counts[within] else ():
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
        for up in layout.trail(class_id):
            masses[up] += mass / total
    return masses
