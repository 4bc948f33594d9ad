"""Measure the stretches of a page: how much text they hold, and how much of it is links."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from acird.method.text.outline import Outline, Stretch

# Text of this size between links is taken for a paragraph, and not for a label.
PARAGRAPH_SIZE = 50


class Layout:
    """Sizes are in characters. Each measure takes one lookup, however large the stretch."""

    def __init__(self, outline: Outline) -> None:
        self.whole = Stretch(0, len(outline.pieces))
        sizes = map(len, map(str.strip, outline.pieces))
        self.size_before = before = list(accumulate(sizes, initial=0))
        self.links = outline.links
        self._link_ends = [end for _, end, _ in self.links]
        link_sizes = [before[end] - before[start] for start, end, _ in self.links]
        self._link_size_before = list(accumulate(link_sizes, initial=0))
        headings = sorted([each for each in outline.headings if before[each[1]] > before[each[0]]])
        self.headings = [Stretch(start, end) for start, end, _ in headings]
        self._h1_starts = [start for start, _, tag in headings if tag == "h1"]

    def size(self, stretch: Stretch) -> int:
        return self.size_before[stretch.end] - self.size_before[stretch.start]

    def links_before(self, place: int) -> int:
        return bisect_right(self._link_ends, place)

    def link_count(self, stretch: Stretch) -> int:
        return self.links_before(stretch.end) - self.links_before(stretch.start)

    def link_size(self, stretch: Stretch) -> int:
        before = self._link_size_before
        return before[self.links_before(stretch.end)] - before[self.links_before(stretch.start)]

    def prose_size(self, stretch: Stretch) -> int:
        """The size of the text outside links."""
        return self.size(stretch) - self.link_size(stretch)

    def has_h1(self, stretch: Stretch) -> bool:
        return any_within(self._h1_starts, stretch)


class Remainder:
    """What is left of a page when some stretches are cut out."""

    def __init__(self, layout: Layout, cuts: Iterable[Stretch]) -> None:
        self._layout = layout
        self.cuts = merged(cuts)
        self._ends = [cut.end for cut in self.cuts]
        self._cut_before = list(accumulate(map(layout.size, self.cuts), initial=0))

    def keeps(self, place: int) -> bool:
        following = bisect_right(self._ends, place)
        return following == len(self.cuts) or place < self.cuts[following].start

    def size(self, start: int, end: int) -> int:
        return self._size_before(end) - self._size_before(start)

    def _size_before(self, place: int) -> int:
        following = bisect_right(self._ends, place)
        if following < len(self.cuts):
            place = min(place, self.cuts[following].start)
        return self._layout.size_before[place] - self._cut_before[following]


def any_within(places: list[int], stretch: Stretch) -> bool:
    """Whether any of these sorted places is in the stretch."""
    return bisect_left(places, stretch.start) < bisect_left(places, stretch.end)


def merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    """The same text, as stretches that are in order and do not overlap."""
    apart: list[Stretch] = []
    for stretch in sorted(stretches):
        if not apart or stretch.start > apart[-1].end:
            apart.append(stretch)
        elif stretch.end > apart[-1].end:
            apart[-1] = Stretch(apart[-1].start, stretch.end)
    return apart


def between(stretches: list[Stretch], length: int) -> list[Stretch]:
    """What is left of `length` pieces without these stretches, which must not overlap."""
    starts = [0, *(each.end for each in stretches)]
    ends = [*(each.start for each in stretches), length]
    return list(map(Stretch, starts, ends))
