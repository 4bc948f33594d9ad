"""How many pages have each set of classes."""

from collections.abc import Mapping
from typing import NamedTuple, Self, TypeVar

Key = TypeVar("Key")
UNFILED = 0


class Placements(NamedTuple):
    """Most pages have one class, and are counted by its id; those with none, under `UNFILED`."""

    alone: Mapping[int, int]
    several: Mapping[tuple[int, ...], int]

    @classmethod
    def of(cls, counts: Mapping[tuple[int, ...], int]) -> Self:
        alone = {(own or (UNFILED,))[0]: n for own, n in counts.items() if len(own) <= 1}
        return cls(alone, {own: n for own, n in counts.items() if len(own) > 1})

    @property
    def total(self) -> int:
        return sum(self.alone.values()) + sum(self.several.values())

    def less(self, other: "Placements") -> "Placements":
        return Placements(_less(self.alone, other.alone), _less(self.several, other.several))


NO_PAGES = Placements({}, {})


def _less(counts: Mapping[Key, int], others: Mapping[Key, int]) -> dict[Key, int]:
    return {key: left for key, count in counts.items() if (left := count - others.get(key, 0)) > 0}
