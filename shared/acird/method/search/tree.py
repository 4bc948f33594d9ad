"""The classes of a result, as a tree with probabilities and true counts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.page_phase import Candidate

# Chosen bounds on what a result shows.
_MOST_BRANCHES = 40
_PAGES_PER_BRANCH = 3
# Pages found with no score, by a filter or by their class, still weigh a little. Not tuned.
_LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class Branch:
    """A class in the tree. `probability` is the chance that what is sought lies under it."""

    class_id: int
    probability: float
    count: int
    page_ids: list[int]
    children: list["Branch"]


def subtree_counts(placements: Mapping[tuple[int, ...], int], taxonomy: Taxonomy) -> Counter[int]:
    """Count the pages under each class: each once, however many descendants hold it."""
    counts: dict[int, int] = defaultdict(int)
    for classes, count in placements.items():
        # Most pages have one class, whose lineage needs no new set.
        above = taxonomy.lineage(classes[0]) if len(classes) == 1 else taxonomy.covering(classes)
        for class_id in above:
            counts[class_id] += count
    return Counter(counts)


def build_tree(
    ranked: Sequence[Candidate], placements: Mapping[tuple[int, ...], int], taxonomy: Taxonomy
) -> list[Branch]:
    """Arrange the likeliest classes as a tree. One with several parents is under its first."""
    counts = subtree_counts(placements, taxonomy)
    masses = _masses(ranked, taxonomy)
    weighed = masses.keys() & counts.keys()
    contenders = weighed if len(weighed) >= _MOST_BRANCHES else counts.keys()
    order = sorted(contenders, key=lambda c: (-masses.get(c, 0), -counts[c], taxonomy.depth(c), c))
    shown = set(order[:_MOST_BRANCHES])
    best_pages: dict[int, list[int]] = defaultdict(list)
    for page in ranked:
        for class_id in shown & taxonomy.covering(page.classes):
            if len(best_pages[class_id]) < _PAGES_PER_BRANCH:
                best_pages[class_id].append(page.id)
    children: dict[int | None, list[int]] = defaultdict(list)
    for class_id in order[:_MOST_BRANCHES]:
        children[taxonomy.first_parent(class_id)].append(class_id)

    def grow(parent: int | None) -> list[Branch]:
        return [
            Branch(each, masses.get(each, 0), counts[each], best_pages[each], grow(each))
            for each in children[parent]
        ]

    return grow(None)


def _masses(ranked: Sequence[Candidate], taxonomy: Taxonomy) -> dict[int, float]:
    """Share each page's weight among its classes, and add it up along their first parents."""
    own: dict[int, float] = defaultdict(float)
    total = 0.0
    for page in ranked:
        weight = max(page.score**2, _LEAST_WEIGHT)
        total += weight
        spread = max(1.0, sum(page.soft_labels.values()))
        for class_id, share in page.soft_labels.items():
            own[class_id] += weight * share / spread
    masses: dict[int, float] = defaultdict(float)
    for class_id, mass in own.items():
        up = class_id if class_id in taxonomy else None
        while up is not None:
            masses[up] += mass / total
            up = taxonomy.first_parent(up)
    return masses
