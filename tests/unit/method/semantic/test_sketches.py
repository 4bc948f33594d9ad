import numpy as np
import pytest

from acird.method.semantic import sketches
from acird.method.semantic.sketches import Block, Sketches

# The width is no whole number of bytes, so that padding is tried too.
WIDTH, BLOCK = 100, 1_000
CENTRE = np.full(WIDTH, 0.3, np.float32)


def made_up(ids, seed=0):
    chance = np.random.default_rng(seed)
    return dict(zip(ids, CENTRE + chance.normal(size=(len(ids), WIDTH)).astype("f4"), strict=True))


def block(number, embeddings):
    ids = [each for each in embeddings if each // BLOCK == number]
    packed = b"".join(np.packbits(embeddings[each] > CENTRE).tobytes() for each in ids)
    return Block(range(number * BLOCK, (number + 1) * BLOCK), np.array(ids, np.int64), packed)


def all_of(embeddings):
    numbers = {each // BLOCK for each in embeddings}
    return Sketches().with_blocks(block(number, embeddings) for number in numbers)


@pytest.mark.parametrize("among", [None, set(range(0, 40_000, 3))])
def test_pages_are_ordered_by_the_product_of_their_bits_and_the_query(among):
    embeddings, [asked] = made_up(range(1, 40_000, 97)), made_up([0], seed=1).values()
    allowed = [each for each in embeddings if among is None or each in among]
    expected = sorted(allowed, key=lambda each: (embeddings[each] > CENTRE) @ (CENTRE - asked))
    assert all_of(embeddings).nearest(asked, CENTRE, 20, among) == expected[:20]


def test_a_page_is_nearest_to_itself_when_most_pages_are_passed_over(monkeypatch):
    monkeypatch.setattr(sketches, "_BY_HAMMING", 5)
    embeddings = made_up(range(1, 40_000, 97))
    held = all_of(embeddings)
    for page_id in list(embeddings)[::40]:
        assert held.nearest(embeddings[page_id], CENTRE, 1) == [page_id]


def test_a_block_replaces_all_that_its_range_had_and_no_more():
    before = all_of(made_up([1, 999, 1_000, 1_999, 2_000, 17_000]))
    after = before.with_blocks([block(1, made_up([1_500])), block(17, {})])
    assert sorted(after.nearest(CENTRE, CENTRE, 10)) == [1, 999, 1_500, 2_000]
    assert len(before.nearest(CENTRE, CENTRE, 10)) == 6
    emptied = after.with_blocks(block(number, {}) for number in range(3))
    assert emptied.nearest(CENTRE, CENTRE, 10) == []
    assert before.nearest(CENTRE, CENTRE, 10, among={5}) == []
