"""How strongly a term supports a page, and a class (the papers' equations 3.1 and 3.2)."""

import numpy as np

from acird.method.arrays import Array, Matrix, divide_rows, keep_values, row_numbers, with_values


def page_supports(term_weights: Matrix, threshold: float, *, damped: bool = False) -> Matrix:
    """Each term's summed weight over the page's largest sum. Those below `threshold` are dropped."""
    sums = term_weights.data.astype(np.float64)
    weights = with_values(term_weights, 1 + np.log(sums) if damped else sums)
    largest = np.zeros(weights.shape[0])
    np.maximum.at(largest, row_numbers(weights), weights.data)
    supports = divide_rows(weights, largest)
    return keep_values(supports, supports.data >= threshold)


def class_supports(sums: Array) -> Array:
    """Each term's page supports, summed over the class's pages, over the largest sum."""
    largest = sums.max(initial=0)
    return sums / largest if largest else sums
