"""The best passage of a page's own text, and where the query's words stand in it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from acird.method.text.words import TOKEN, fold_spelling, is_unspaced, term_of

_WIDTH = 220
_UNSPACED_WIDTH = 110
_MOST_SIGHTINGS = 200
Place = tuple[int, int]


class _SameLengthFolding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = fold_spelling(chr(code))[:1] or chr(code)
        return self[code]


_FOLDING = _SameLengthFolding()


@dataclass(frozen=True)
class Snippet:
    text: str
    highlights: list[Place]


class Highlighter:
    def __init__(self, words: Collection[str]) -> None:
        self._terms = set(map(term_of, words))
        # A stem may differ from its words in the last letter: pony, ponies.
        starts = {t if is_unspaced(t) else t[: max(2, len(t) - 1)] for t in self._terms}
        starts |= {word.translate(_FOLDING) for word in words}
        longest_first = sorted(starts, key=lambda start: (-len(start), start))
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def places(self, text: str) -> list[Place]:
        return _joined([(start, end) for start, end, _ in self._sightings(text)])

    def snippet(self, text: str) -> Snippet:
        sightings = self._sightings(text)
        is_wide = len(text[:_WIDTH].encode()) > 2 * len(text[:_WIDTH])
        width = _UNSPACED_WIDTH if is_wide else _WIDTH
        first = _densest(sightings, width * 3 // 4)
        start = max(0, min(first - width // 4, len(text) - width))
        start = _word_start(text, start, first) if start else 0
        end = _word_end(text, start + width)
        lead = "…" if start else ""
        passage = lead + text[start:end].replace("\n", " ").rstrip() + "…" * (end < len(text))
        shift = len(lead) - start
        inside = [(a + shift, b + shift) for a, b, _ in sightings if a >= start and b <= end]
        return Snippet(passage, _joined(inside))

    def _sightings(self, text: str) -> list[tuple[int, int, str]]:
        folded = text.lower() if text.isascii() else text.translate(_FOLDING)
        found = (self._sighting(text, match) for match in self._pattern.finditer(folded))
        return list(islice(filter(None, found), _MOST_SIGHTINGS))

    def _sighting(self, text: str, match: re.Match[str]) -> tuple[int, int, str] | None:
        start = match.start()
        if is_unspaced(match[0]):
            return start, match.end(), match[0]
        before = text[start - 1 : start]
        if before.isalnum() and not is_unspaced(before) and text[start] != ".":
            return None
        if token := TOKEN.match(text, start):
            term = term_of(token[0])
            if term in self._terms or term.removesuffix(".js") in self._terms:
                return start, token.end(), term
        return None


def _densest(sightings: list[tuple[int, int, str]], width: int) -> int:
    """Where the stretch with the most different terms begins."""
    best, best_count, end = 0, 0, 0
    for number, (start, _, _) in enumerate(sightings):
        while end < len(sightings) and sightings[end][1] <= start + width:
            end += 1
        if (count := len({term for _, _, term in sightings[number:end]})) > best_count:
            best, best_count = start, count
    return best


def _word_start(text: str, start: int, latest: int) -> int:
    block = text.rfind("\n", start, latest)
    space = text.find(" ", start, min(latest, start + 20))
    return block + 1 or space + 1 or start


def _word_end(text: str, end: int) -> int:
    space = text.rfind(" ", end - 20, end)
    return len(text) if end >= len(text) else space if space > 0 else end


def _joined(places: list[Place]) -> list[Place]:
    joined: list[Place] = []
    for start, end in places:
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined
