"""Complete or correct the words of a query that are on no page.

The lexicon makes a guess, and the index is asked along with the search itself whether it holds.
The lexicon lags the index, so where it has no guess the pages with the nearest words are read.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from acird.method.search.code_tokens import code_tokens
from acird.method.search.engine import (
    AllOf,
    AnyOf,
    Condition,
    Matches,
    Near,
    Phrase,
    Prefix,
    Search,
)
from acird.method.search.lexicon import Lexicon
from acird.method.search.query import Query
from acird.method.search.vocabulary import Vocabulary
from acird.method.text.analyser import Analyser
from acird.method.text.chinese import HAN, in_script_of, simplify
from acird.method.text.words import fold_spelling, is_unspaced, term_of

# Chosen bounds: a long query is mostly pasted text, which its other words serve well enough.
_MOST_DOUBTS, _MOST_WORDS, _NEAR_PAGES = 3, 30, 5
_SHORTEST_COMPLETED, _LONGEST_ENDING, _MOST_NAME_PARTS = 2, 4, 6
_FAR_COMMONER = 10
# What may be mended stands between these, and so is no part of an address, a filter, a flag or a prefix.
_BEFORE = r"(?:(?<![^\s(\"“「『])|(?<=title:))"
_AFTER = r"(?=[\s()\"”」』,;?!]|[.:]?(?:\s|$))"
_PIECE = re.compile(rf"{_BEFORE}\w+(?:-\w+)*{_AFTER}")
# A run that punctuation ends is a part of a sentence, which pages seldom hold whole.
_HAN_RUN = re.compile(f"(?<!\\S)[{HAN}]{{3,10}}(?!\\S)")
_UNDERSCORED = re.compile(r"\b[A-Za-z0-9]*_\w*[A-Za-z0-9]_*\b", re.ASCII)
_has_inner_capital = re.compile("[a-z][A-Z]{2}").search


class Mend(NamedTuple):
    typed: str
    word: str
    how: Literal["completed", "corrected"]


@dataclass(frozen=True)
class Doubt:
    """A word that the lexicon lacks, and what the index is to be asked about it."""

    guess: Mend | None
    searches: Sequence[Search]
    # Finds a mend in the texts of the pages with the nearest words.
    find_in: Callable[[str], Mend | None]

    def settle(
        self, answers: Sequence[Matches], read_pages: Callable[[list[int]], Iterable[str]]
    ) -> Mend | None:
        as_typed, *as_guessed = answers
        if as_typed.hits:
            return None
        if as_guessed:
            return self.guess if as_guessed[0].hits else None
        near = [page_id for page_id, _ in as_typed.instead.hits] if as_typed.instead else []
        return self.find_in("\n".join(read_pages(near))) if near else None


def find_doubts(text: str, query: Query, lexicon: Lexicon, analyser: Analyser) -> list[Doubt]:
    if len(query.words) > _MOST_WORDS:
        return []
    doubts: list[Doubt] = []
    pieces = [part for piece in _PIECE.findall(text) for part in piece.split("-")]
    for piece in dict.fromkeys(pieces):
        if "_" in piece:
            doubt = _doubt_name(piece, text, query, analyser)
        elif is_unspaced(piece):
            is_run = piece in _HAN_RUN.findall(query.gist)
            doubt = _doubt_han(piece, lexicon, analyser) if is_run else None
        elif piece in query.words and piece.isalpha() and term_of(piece) not in lexicon.pages_with:
            doubt = _doubt_word(piece, _is_last(piece, text, query), query, lexicon)
        else:
            continue
        if doubt:
            doubts.append(doubt)
        if len(doubts) == _MOST_DOUBTS:
            break
    return doubts


def mended(text: str, mends: Iterable[Mend], *, keep_starts: bool = False) -> str:
    """The query with its words mended. With `keep_starts`, other completions are sought too."""
    by_typed = {mend.typed: mend for mend in mends}
    # In a query with operators, words side by side would both be required.
    is_loose = not re.search(r"[():]|\b(?:AND|OR)\b", text)

    def mend_piece(found: re.Match[str]) -> str:
        piece = found[0]
        parts = [by_typed[part].word if part in by_typed else part for part in piece.split("-")]
        is_completed = piece in by_typed and by_typed[piece].how == "completed"
        has_others = keep_starts and is_loose and is_completed and piece.isalpha()
        return "-".join(parts) + (f" {piece}*" if has_others else "")

    return _PIECE.sub(mend_piece, text) if by_typed else text


def _is_last(word: str, text: str, query: Query) -> bool:
    """Filters that follow do not count."""
    return text.rstrip().endswith(word) or query.plain.endswith(word)


def _mend_from(vocabulary: Vocabulary, word: str, *, may_complete: bool) -> Mend | None:
    completion = next(iter(vocabulary.starting_with(word, 1)), None) if may_complete else None
    # "dLNs" is an abbreviation, not a slip.
    better = None if _has_inner_capital(word) else vocabulary.nearest(word)
    if completion and better and len(better) > len(word):
        # "sorce" lacks a letter of "source" far more often than it starts "sorcery".
        is_far_commoner = vocabulary.counts[better] >= _FAR_COMMONER * vocabulary.counts[completion]
        completion = None if is_far_commoner else completion
    if completion:
        return Mend(word, completion, "completed")
    return Mend(word, better, "corrected") if better else None


def _doubt_word(word: str, is_last: bool, query: Query, lexicon: Lexicon) -> Doubt:
    may_complete = is_last and len(word) >= _SHORTEST_COMPLETED

    def find_in(text: str) -> Mend | None:
        words = Vocabulary(Counter(re.findall(r"[^\W\d_]+", text.lower())))
        return _mend_from(words, word, may_complete=may_complete)

    any_form = query.languages.phrase([word], or_compounds=True)
    if guess := _mend_from(lexicon.vocabulary, word, may_complete=may_complete):
        guessed = Phrase((term_of(guess.word),))
        return Doubt(guess, [_presence(any_form), _presence(guessed)], find_in)
    near = _near_tokens(word, may_complete=may_complete)
    nearest = Search(AnyOf(tuple(near)), near, _NEAR_PAGES)
    return Doubt(None, [_presence(any_form, nearest)], find_in)


def _near_tokens(word: str, *, may_complete: bool) -> dict[Condition, float]:
    """What finds the pages that may have the word that was meant, with weights."""
    start = fold_spelling(word)
    near: dict[Condition, float] = {Near(term_of(word)): 2}
    if may_complete and start.isalnum():
        near[Prefix(start)] = 4
        # The index holds stems, and the typed letters may go past the end of one.
        ends = range(max(_LONGEST_ENDING, len(start) - _LONGEST_ENDING), len(start))
        near[AnyOf(tuple(Phrase((start[:end],)) for end in ends))] = 1
    return near


def _doubt_name(name: str, text: str, query: Query, analyser: Analyser) -> Doubt | None:
    """Doubt `pg_dum` or `__getatt` as a whole, since its parts may well be words."""
    words = analyser.words(name)
    is_sought = any(word in query.words for word in words)
    if not (is_sought and _UNDERSCORED.fullmatch(name) and len(words) <= _MOST_NAME_PARTS):
        return None
    may_complete = _is_last(name, text, query)

    def find_in(pages: str) -> Mend | None:
        names = Counter(_UNDERSCORED.findall(pages.lower()))
        if name.lower() in names:
            return None
        return _mend_from(Vocabulary(names), name, may_complete=may_complete)

    each_part: list[Condition] = []
    weights: dict[Condition, float] = {}
    for word in words:
        is_open = may_complete and word == words[-1] and len(word) >= _SHORTEST_COMPLETED
        near = _near_tokens(word, may_complete=is_open)
        each_part.append(AnyOf(tuple(near)))
        weights |= {**near, Phrase((term_of(word),)): 1}
    nearest = Search(AllOf(tuple(each_part)), weights, 2 * _NEAR_PAGES)
    # A search for the name also finds it written solid.
    spelled = AnyOf((query.languages.phrase(words), Phrase((term_of("".join(words)),))))
    as_typed = AllOf((spelled, *(Phrase((token,)) for token in code_tokens(name))))
    return Doubt(None, [_presence(as_typed, nearest)], find_in)


def _doubt_han(run: str, lexicon: Lexicon, analyser: Analyser) -> Doubt | None:
    """Doubt the characters that are part of no known word, since a wrong one breaks its word up."""
    simple, start = simplify(run), 0
    suspects: list[int] = []
    words = analyser.words(run)
    # A run that is one word to the dictionary is spelled rightly.
    for word in words if len(words) > 1 else ():
        if len(word) == 1 or term_of(word) not in lexicon.pages_with:
            suspects += range(start, start + len(word))
        start += len(word)
    if not suspects:
        return None

    def find_in(text: str) -> Mend | None:
        others = "|".join(f"{simple[:at]}[{HAN}]{simple[at + 1 :]}" for at in suspects)
        written = [text[slice(*each.span())] for each in re.finditer(others, simplify(text))]
        for as_written, _ in Counter(written).most_common():
            found = simplify(as_written)
            # A mend makes a word whole again, so fewer characters are left by themselves.
            if _lone_characters(found, analyser) < max(1, _lone_characters(simple, analyser)):
                pairs = zip(run, simple, found, in_script_of(run, as_written), strict=True)
                word = "".join(typed if old == new else shown for typed, old, new, shown in pairs)
                return Mend(run, word, "corrected")
        return None

    # The one gap may be counted for each token but the first.
    gaps = len(simple) - 2
    near: dict[Condition, float] = {
        Phrase(tuple(simple[:at] + simple[at + 1 :]), gaps=gaps): 1 for at in suspects
    }
    nearest = Search(AnyOf(tuple(near)), near, 2 * _NEAR_PAGES)
    return Doubt(None, [_presence(Phrase(tuple(simple)), nearest)], find_in)


def _lone_characters(run: str, analyser: Analyser) -> int:
    return sum(len(word) == 1 for word in analyser.words(run))


def _presence(condition: Condition, instead: Search | None = None) -> Search:
    return Search(condition, depth=1, instead=instead)
