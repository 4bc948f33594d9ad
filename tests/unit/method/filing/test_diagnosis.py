import numpy as np

from acird.method.arrays import indicator, unit_rows
from acird.method.filing.diagnosis import find_non_topics


def test_a_small_class_among_thousands_of_pages_is_not_called_mixed():
    # All pages share word 0. Those of class 0 share word 1 too, and the others nothing more.
    classes = np.repeat([0, 1, 2], [2_000, 12, 60])
    pages = indicator([[0, 1 if own == 0 else 2 + n] for n, own in enumerate(classes)], 3_000)
    assert find_non_topics(unit_rows(pages), indicator(classes[:, None], 3)).tolist() == [2]
