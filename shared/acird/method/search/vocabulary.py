"""Words as people spell them, to complete and correct others by."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from heapq import nlargest

from acird.method.text.words import fold_spelling

_SHORTEST_CORRECTED, _SHORTEST_WITH_TWO_EDITS = 4, 7
_AFTER_ALL_LETTERS = "\U0010ffff"


class Vocabulary:
    """`counts` says how common each word is."""

    def __init__(self, counts: Mapping[str, float]) -> None:
        self.counts = counts

    def starting_with(self, start: str, limit: int) -> dict[str, float]:
        """The commonest words that start so, with their counts."""
        folded = fold_spelling(start)
        first = bisect_left(self._sorted, folded)
        end = bisect_left(self._sorted, folded + _AFTER_ALL_LETTERS)
        words = map(self._words.__getitem__, self._sorted[first:end])
        return {word: self.counts[word] for word in nlargest(limit, words, self.counts.__getitem__)}

    def nearest(self, typed: str) -> str | None:
        """The commonest of the words that are fewest edits away."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        folded = fold_spelling(typed)
        if len(folded) < _SHORTEST_CORRECTED:
            return None
        most_edits = 1 if len(folded) < _SHORTEST_WITH_TWO_EDITS else 2
        near = []
        for length in range(len(folded) - most_edits, len(folded) + most_edits + 1):
            words = self._by_length.get(length, ())
            if best := process.extractOne(
                folded, words, scorer=OSA.distance, score_cutoff=most_edits
            ):
                word = self._words[best[0]]
                near.append((best[1], -self.counts[word], word))
        return min(near)[2] if near else None

    @cached_property
    def _words(self) -> dict[str, str]:
        """The commonest word for each folded spelling, commonest first."""
        words: dict[str, str] = {}
        for word in sorted(self.counts, key=self.counts.__getitem__, reverse=True):
            words.setdefault(fold_spelling(word), word)
        return words

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._words)

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        by_length = defaultdict(list)
        for folded in self._words:
            if folded.isalpha() or "_" in folded:
                by_length[len(folded)].append(folded)
        return by_length
