import numpy as np
import pytest
from scipy import sparse

from acird.method.arrays import dense_product


@pytest.mark.parametrize("rows", [0, 1, 50, 51])
def test_a_product_is_the_same_for_few_rows_and_for_many(rows):
    left = sparse.random_array((80, 30), density=0.05, dtype=np.float32, rng=1).tocsr()
    right = sparse.random_array((30, 7), density=0.5, dtype=np.float32, rng=2).tocsr()
    product = dense_product(left[:rows], right)
    assert product.dtype == np.float32
    assert np.array_equal(product, dense_product(left, right)[:rows])
    assert np.allclose(product, left[:rows].toarray() @ right.toarray())
