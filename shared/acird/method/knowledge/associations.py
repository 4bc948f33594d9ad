"""Association rules between pairs of terms, with a class's pages as the transactions."""

import math

import numpy as np

from acird.method.arrays import Array


def pages_needed(page_count: int, share: float, at_least: int) -> int:
    """How many pages make up `share` of `page_count`, and no fewer than `at_least`."""
    # Rounding first keeps 10% of 30 pages at 3, where floats would make it 4.
    return max(at_least, math.ceil(round(page_count * share, 9)))


def mine_confidences(present: Array, least_pages: int, shrinkage: float = 0.0) -> Array:
    """Work out every rule's confidence: `result[u, v]` for u → v, or 0 if too few pages have both.

    `present` is pages by terms, with 1 where the page has the term. `shrinkage` counts that many
    unseen pages against every rule, which matters in small classes.
    """
    together = present.T @ present
    alone = together.diagonal().astype(np.float64)
    together *= together >= least_pages
    np.fill_diagonal(together, 0)
    confidences: Array = together / np.maximum(alone + shrinkage, 1)[:, None]
    return confidences
