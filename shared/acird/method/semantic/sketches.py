"""Find the pages that are probably nearest to a query, from one bit for each dimension.

As in Yamada et al., "Efficient Passage Retrieval with Hashing" (ACL 2021): first by Hamming
distance, and then by the product of the query itself and each page's bits.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Pages are held in shards of this many ids, so that a change copies little and a scan stays in
# the processor's cache. No block may straddle two.
_SHARD_IDS = 16_000
# So many pages go on to the second comparison. A chosen bound.
_BY_HAMMING = 2_000
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32)


class Block(NamedTuple):
    """All pages within a range of ids: their ids, and their sketches joined in the same order."""

    id_range: range
    page_ids: NDArray[np.int64]
    sketches: bytes


class _Shard(NamedTuple):
    page_ids: NDArray[np.int64]
    # A column for each page, since NumPy is quickest along long rows.
    words: NDArray[np.uint64]

    def only(self, chosen: NDArray[np.bool_ | np.intp]) -> "_Shard":
        return _Shard(self.page_ids[chosen], self.words[:, chosen])


@dataclass(frozen=True)
class Sketches:
    """The sketches of a directory's pages. It never changes, so threads can share it."""

    shards: Mapping[int, _Shard] = field(default_factory=dict)

    def with_blocks(self, blocks: Iterable[Block]) -> "Sketches":
        """These sketches, with each block in place of all that they had in its range."""
        by_shard = defaultdict(list)
        for block in blocks:
            by_shard[block.id_range.start // _SHARD_IDS].append(block)
        shards = dict(self.shards)
        for number, own in by_shard.items():
            parts = [_shard_of(block) for block in own if block.sketches]
            if old := shards.pop(number, None):
                parts.append(_outside(old, [block.id_range for block in own]))
            if parts:
                shards[number] = _joined(parts)
        return Sketches(shards)

    def nearest(
        self,
        asked: NDArray[np.float32],
        centre: NDArray[np.float32],
        count: int,
        among: Collection[int] | None = None,
    ) -> list[int]:
        """The `count` pages that seem nearest to an embedding, best first."""
        direction = asked - centre
        shards = list(self.shards.values()) if among is None else self._shards_with(among)
        if not shards:
            return []
        close = _closest_by_hamming(shards, np.packbits(direction > 0))
        products = _products(close, direction)
        best: list[int] = close.page_ids[np.lexsort((close.page_ids, -products))[:count]].tolist()
        return best

    def _shards_with(self, page_ids: Collection[int]) -> list[_Shard]:
        wanted = np.sort(np.fromiter(page_ids, np.int64))
        found = []
        for number, shard in self.shards.items():
            start, end = np.searchsorted(wanted, [number * _SHARD_IDS, (number + 1) * _SHARD_IDS])
            if start < end:
                found.append(shard.only(np.isin(shard.page_ids, wanted[start:end])))
        return found


def _closest_by_hamming(shards: list[_Shard], sketch: NDArray[np.uint8]) -> _Shard:
    asked = _as_words(sketch[None])
    distances = [np.bitwise_count(shard.words ^ asked).sum(0, np.uint16) for shard in shards]
    joined = np.concatenate(distances)
    if len(joined) <= _BY_HAMMING:
        return _joined(shards)
    furthest = np.partition(joined, _BY_HAMMING)[_BY_HAMMING]
    pairs = zip(shards, distances, strict=True)
    return _joined([shard.only(np.flatnonzero(own <= furthest)) for shard, own in pairs])


def _products(shard: _Shard, direction: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each page's bits times the direction, looked up a byte at a time."""
    by_byte = np.pad(direction, (0, -len(direction) % 64)).reshape(-1, 8)
    table = by_byte @ _BITS_OF_BYTE.T
    page_bytes = np.ascontiguousarray(shard.words.T).view(np.uint8)
    products: NDArray[np.float32] = table.take(page_bytes + 256 * np.arange(len(table))).sum(1)
    return products


def _shard_of(block: Block) -> _Shard:
    rows = np.frombuffer(block.sketches, np.uint8).reshape(len(block.page_ids), -1)
    return _Shard(block.page_ids, _as_words(rows))


def _as_words(sketches: NDArray[np.uint8]) -> NDArray[np.uint64]:
    padded = np.pad(sketches, ((0, 0), (0, -sketches.shape[1] % 8)))
    return padded.view(np.uint64).T


def _outside(shard: _Shard, id_ranges: Iterable[range]) -> _Shard:
    is_kept = np.ones(len(shard.page_ids), np.bool_)
    for each in id_ranges:
        is_kept &= (shard.page_ids < each.start) | (shard.page_ids >= each.stop)
    return shard.only(is_kept)


def _joined(shards: list[_Shard]) -> _Shard:
    return _Shard(
        np.concatenate([shard.page_ids for shard in shards]),
        np.ascontiguousarray(np.hstack([shard.words for shard in shards])),
    )
