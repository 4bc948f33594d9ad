"""The best passage of a page's own text, and where the query's words stand in it."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from acird.method.search.word_parts import holds_part, part_spellings
from acird.method.text.characters import as_seen, places_as_stored
from acird.method.text.languages import COMMON, Language
from acird.method.text.words import (
    ASCII_TOKEN,
    LONGEST_WORD,
    TOKEN,
    fold_spelling,
    is_unspaced,
    term_of,
)

_WIDTH = 220
_UNSPACED_WIDTH = 110
# Chosen bounds, which keep a snippet's cost from growing with its page or its query. A long page is
# read in blocks. After the first few, only those are read in which a quick look finds a word.
_MOST_WORDS, _MOST_TRIES, _ENOUGH_SIGHTINGS = 60, 300, 30
_BLOCK_CHARACTERS, _FIRST_BLOCKS, _MOST_BLOCKS = 20_000, 3, 8
# Folding keeps the text's length, so only the first letter of œ, æ and ß is left in it.
_SECOND_HALF = re.compile("(?<=[oa])e|(?<=s)s")
_has_name_character = re.compile(r"[\w-]", re.ASCII).search
Place = tuple[int, int]
# A start, an end, and which of the sought words stands there.
_Sighting = tuple[int, int, str]


class _SameLengthFolding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = fold_spelling(chr(code))[:1] or chr(code)
        return self[code]


_FOLDING = _SameLengthFolding()


class Snippet(NamedTuple):
    text: str
    highlights: list[Place]


class Highlighter:
    """Finds `words` in text that is in `language`: as written, inflected, or inside compounds.

    It also finds the words that begin with one of the `starts`, and the `literals` letter for letter.
    """

    def __init__(
        self,
        words: Sequence[str],
        language: Language = COMMON,
        starts: Collection[str] = (),
        literals: Sequence[str] = (),
    ) -> None:
        words = list(dict.fromkeys(words))[:_MOST_WORDS]
        self._language, self._starts, self._literals = language, tuple(starts), literals
        self._terms = set(map(term_of, words))
        self._own_terms = set(map(language.term, words))
        self._parts: set[str] = set()
        if language.has_compounds:
            self._parts = {part for word in words for part in part_spellings(word, language)}
        written = {_folded(each) for each in [*words, *self._parts, *starts]}
        stems = set(map(_folded, self._terms | self._own_terms))
        self._unspaced = set(filter(is_unspaced, written | stems))
        # A stem may differ from its words in the last letter: pony, ponies.
        beginnings = {stem[: max(2, len(stem) - 1)] for stem in stems - self._unspaced}
        beginnings |= written - self._unspaced
        beginnings |= {_SECOND_HALF.sub("", each) for each in beginnings}
        self._quick = {*beginnings, *self._unspaced, *filter(is_unspaced, words)}
        if language is not COMMON:
            # Other stemmers change more: Dutch "huizen" has the stem "huis".
            beginnings |= {each[:2] for each in beginnings}
        # One letter cannot stand in for longer beginnings: it would use up their tries.
        telling = tuple(each for each in beginnings if len(each) > 1)
        self._beginnings = [each for each in beginnings if not each[:-1].startswith(telling)]

    def places(self, text: str) -> list[Place]:
        """Where the words start and end in the text."""
        return _joined(self._sightings(text), 0)

    def snippet(self, text: str) -> Snippet:
        """Cut out the passage that has a literal, or else the most of the words."""
        is_wide = not text.isascii() and len(text[:_WIDTH].encode()) > 2 * len(text[:_WIDTH])
        width = _UNSPACED_WIDTH if is_wide else _WIDTH
        if (first := self._first_literal(text)) is None:
            sightings = self._sightings(text)
            first = _densest(sightings, width * 3 // 4)
        else:
            sightings = self._between(text, max(0, first - width), first + width)
        start = max(0, min(first - width // 4, len(text) - width))
        start = _word_start(text, start, first) if start else 0
        end = _word_end(text, start + width)
        lead = "…" if start else ""
        tail = "…" if end < len(text) else ""
        passage = lead + text[start:end].replace("\n", " ").rstrip() + tail
        inside = [each for each in sightings if each[0] >= start and each[1] <= end]
        return Snippet(passage, _joined(inside, len(lead) - start))

    def _first_literal(self, text: str) -> int | None:
        for literal in self._literals:
            for at in _standing_alone(literal, text):
                return at
        return None

    def _between(self, text: str, start: int, end: int) -> list[_Sighting]:
        return [(start + a, start + b, word) for a, b, word in self._in_block(text[start:end])]

    def _sightings(self, text: str) -> list[_Sighting]:
        if len(text) <= _BLOCK_CHARACTERS:
            return self._in_block(text)
        sightings: list[_Sighting] = []
        start = blocks_read = 0
        while start < len(text) and blocks_read < _MOST_BLOCKS:
            end = _word_end(text, start + _BLOCK_CHARACTERS)
            block = text[start:end]
            if blocks_read < _FIRST_BLOCKS or any(map(block.lower().__contains__, self._quick)):
                sightings += self._between(text, start, end)
                blocks_read += 1
            if len(sightings) >= _ENOUGH_SIGHTINGS:
                break
            start = end
        return sightings

    def _in_block(self, text: str) -> list[_Sighting]:
        seen = as_seen(text)
        folded = _folded(seen)
        sightings = self._words_in(seen, folded)
        for part in self._unspaced:
            sightings += [(at, at + len(part), part) for at in _occurrences(part, folded)]
        for literal in self._literals:
            sightings += [(at, at + len(literal), literal) for at in _standing_alone(literal, seen)]
        sightings.sort()
        if seen is text or not sightings:
            return sightings
        stored = places_as_stored(text)
        return [(stored[start], stored[end], word) for start, end, word in sightings]

    def _words_in(self, text: str, folded: str) -> list[_Sighting]:
        sightings = []
        word_at = (ASCII_TOKEN if text.isascii() else TOKEN).match
        for beginning in self._beginnings:
            for start in _occurrences(beginning, folded):
                before = text[start - 1] if start else ""
                if before.isalnum() and not is_unspaced(before) and text[start] != ".":
                    if not self._parts:
                        continue
                    start = _letters_start(text, start)
                if word := word_at(text, start):
                    term = term_of(word[0])
                    if sought := term if term in self._terms else self._sought(word[0], term):
                        sightings.append((start, word.end(), sought))
        return sightings

    def _sought(self, word: str, term: str) -> str:
        """Which of the sought words this is another form of, if any."""
        if term.removesuffix(".js") in self._terms:
            return term
        if (own_term := self._language.term(word)) in self._own_terms:
            return own_term
        if self._starts and fold_spelling(word).startswith(self._starts):
            return "*"
        for part in self._parts:
            if holds_part(word, part, self._language):
                return part
        return ""


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def _occurrences(part: str, text: str) -> list[int]:
    places: list[int] = []
    at = text.find(part)
    while at >= 0 and len(places) < _MOST_TRIES:
        places.append(at)
        at = text.find(part, at + 1)
    return places


def _standing_alone(literal: str, text: str) -> Iterator[int]:
    """Where the literal is no part of a longer name: `-d` is not in "e-d" or "-dry"."""
    at = -1
    for _ in range(_MOST_TRIES):
        if (at := text.find(literal, at + 1)) < 0:
            return
        end = at + len(literal)
        neighbours = text[max(0, at - 1) : at] + text[end : end + 1]
        if is_unspaced(literal) or not _has_name_character(neighbours):
            yield at


def _letters_start(text: str, inside: int) -> int:
    start = inside
    while start > max(0, inside - LONGEST_WORD) and text[start - 1].isalpha():
        start -= 1
    return start


def _densest(sightings: list[_Sighting], width: int) -> int:
    """Where the first stretch with the most different words begins."""
    words = [word for _, _, word in sightings]
    best, best_count, most, end = 0, 0, len(set(words)), 0
    for number, (start, _, _) in enumerate(sightings):
        if best_count == most:
            break
        while end < len(sightings) and sightings[end][1] <= start + width:
            end += 1
        if (count := len(set(words[number:end]))) > best_count:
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


def _joined(sightings: list[_Sighting], shift: int) -> list[Place]:
    joined: list[Place] = []
    for start, end, _ in sightings:
        if joined and start + shift <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end + shift))
        else:
            joined.append((start + shift, end + shift))
    return joined
