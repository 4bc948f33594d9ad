import numpy as np
import pytest

from acird.method.arrays import indicator, unit_rows
from acird.method.filing.decision import Choice
from acird.method.filing.diagnosis import find_mixture, find_non_topics
from acird.method.knowledge.taxonomy import taxonomy_of


def test_a_small_class_among_thousands_of_pages_is_not_called_mixed():
    # All pages share word 0. Those of class 0 share word 1 too, and the others nothing more.
    classes = np.repeat([0, 1, 2], [2_000, 12, 60])
    pages = indicator([[0, 1 if own == 0 else 2 + n] for n, own in enumerate(classes)], 3_000)
    assert find_non_topics(unit_rows(pages), indicator(classes[:, None], 3)).tolist() == [2]


@pytest.mark.parametrize(
    ("path", "mistaken_for", "is_mixed"),
    [
        ("Unsorted", ["Food/Tea", "Sport"], True),
        ("Drinks", ["Food/Tea"], False),
        ("Food", ["Food/Tea", "Food/Bread"], False),
    ],
)
def test_a_mixture_is_mistaken_for_several_unrelated_classes(path, mistaken_for, is_mixed):
    taxonomy = taxonomy_of([path, *mistaken_for])
    own = taxonomy.resolve(path)
    held_out = [[Choice(taxonomy.resolve(each), 0.9)] for each in mistaken_for * 10]
    assert find_mixture(held_out, [[own]] * len(held_out), taxonomy) == (own if is_mixed else None)
