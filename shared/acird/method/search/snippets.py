"""The best passage of a page's own text, and where the query's words stand in it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from acird.method.search.word_parts import holds_part, part_spellings
from acird.method.text.characters import as_seen, places_as_stored
from acird.method.text.languages import COMMON, Language
from acird.method.text.words import LONGEST_WORD, TOKEN, fold_spelling, is_unspaced, term_of

_WIDTH = 220
_UNSPACED_WIDTH = 110
_MOST_SIGHTINGS = 200
# Folding keeps the text's length, so only the first letter of œ, æ and ß is left in it.
_SECOND_HALF = re.compile("(?<=[oa])e|(?<=s)s")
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
    """Finds `words` in text that is in `language`: as written, inflected, or inside compounds."""

    def __init__(self, words: Collection[str], language: Language = COMMON) -> None:
        self._language = language
        self._terms = set(map(term_of, words))
        self._own_terms = set(map(language.term, words))
        self._parts: set[str] = set()
        if language.has_compounds:
            self._parts = {part for word in words for part in part_spellings(word, language)}
        # A stem may differ from its words in the last letter: pony, ponies.
        stems = [stem.translate(_FOLDING) for stem in self._terms | self._own_terms]
        starts = {stem if is_unspaced(stem) else stem[: max(2, len(stem) - 1)] for stem in stems}
        starts |= {word.translate(_FOLDING) for word in [*words, *self._parts]}
        longest_first = sorted(starts, key=lambda start: (-len(start), start))
        patterns = [_SECOND_HALF.sub(r"\g<0>?", re.escape(start)) for start in longest_first]
        if language is not COMMON:
            # Other stemmers change more: Dutch "huizen" has the stem "huis".
            patterns += [rf"\b{re.escape(s[:2])}" for s in longest_first if not is_unspaced(s)]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def places(self, text: str) -> list[Place]:
        """Where the words start and end in the text."""
        return _joined([(start, end) for start, end, _ in self._sightings(text)])

    def snippet(self, text: str) -> Snippet:
        """Cut out the passage that has the most of the words."""
        sightings = self._sightings(text)
        is_wide = len(text[:_WIDTH].encode()) > 2 * len(text[:_WIDTH])
        width = _UNSPACED_WIDTH if is_wide else _WIDTH
        first = _densest(sightings, width * 3 // 4)
        start = max(0, min(first - width // 4, len(text) - width))
        start = _word_start(text, start, first) if start else 0
        end = _word_end(text, start + width)
        lead = "…" if start else ""
        tail = "…" if end < len(text) else ""
        passage = lead + text[start:end].replace("\n", " ").rstrip() + tail
        shift = len(lead) - start
        inside = [(a + shift, b + shift) for a, b, _ in sightings if a >= start and b <= end]
        return Snippet(passage, _joined(inside))

    def _sightings(self, text: str) -> list[tuple[int, int, str]]:
        seen = as_seen(text)
        folded = seen.lower() if seen.isascii() else seen.translate(_FOLDING)
        found = (self._sighting(seen, match) for match in self._pattern.finditer(folded))
        sightings = list(islice(filter(None, found), _MOST_SIGHTINGS))
        if seen == text or not sightings:
            return sightings
        stored = places_as_stored(text)
        return [(stored[start], stored[end], term) for start, end, term in sightings]

    def _sighting(self, text: str, match: re.Match[str]) -> tuple[int, int, str] | None:
        start = match.start()
        if is_unspaced(match[0]):
            return start, match.end(), match[0]
        before = text[start - 1 : start]
        if before.isalnum() and not is_unspaced(before) and text[start] != ".":
            if not self._parts:
                return None
            start = _letters_start(text, start)
        if (token := TOKEN.match(text, start)) and (term := self._sought_term(token[0])):
            return start, token.end(), term
        return None

    def _sought_term(self, word: str) -> str | None:
        term = term_of(word)
        if term in self._terms or term.removesuffix(".js") in self._terms:
            return term
        if (own_term := self._language.term(word)) in self._own_terms:
            return own_term
        return next((part for part in self._parts if holds_part(word, part, self._language)), None)


def _letters_start(text: str, inside: int) -> int:
    start = inside
    while start > max(0, inside - LONGEST_WORD) and text[start - 1].isalpha():
        start -= 1
    return start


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
    if end >= len(text):
        return len(text)
    space = text.rfind(" ", end - 20, end)
    return space if space > 0 else end


def _joined(places: list[Place]) -> list[Place]:
    joined: list[Place] = []
    for start, end in places:
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined
