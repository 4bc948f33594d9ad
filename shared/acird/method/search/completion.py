"""Complete a query from keywords and class names."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import islice, takewhile

from acird.method.text.words import fold_spelling

_MOST_CONSIDERED = 5_000


class Completer:
    def __init__(self, weights: Mapping[str, float]) -> None:
        merged: dict[str, tuple[float, str]] = {}
        for text, weight in sorted(weights.items(), key=lambda item: item[1]):
            key = fold_spelling(text)
            merged[key] = (merged.get(key, (0.0, ""))[0] + weight, text)
        self._entries = sorted((key, weight, text) for key, (weight, text) in merged.items())

    def complete(self, typed: str, limit: int) -> list[str]:
        """Complete as much of the end of what was typed as possible."""
        words = typed.split()
        completions: list[str] = []
        for kept in range(max(0, len(words) - 4), len(words)):
            endings = self._starting_with(fold_spelling(" ".join(words[kept:])))
            completions += [" ".join([*words[:kept], ending]) for ending in endings[:limit]]
        return list(dict.fromkeys(completions))[:limit]

    def _starting_with(self, prefix: str) -> list[str]:
        first = bisect_left(self._entries, (prefix,))
        following = islice(self._entries, first, first + _MOST_CONSIDERED)
        found = takewhile(lambda entry: entry[0].startswith(prefix), following)
        return [text for _, _, text in sorted(found, key=lambda entry: -entry[1])]
