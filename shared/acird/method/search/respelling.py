"""Complete or correct the words of a query that are on no page.

The lexicon makes a guess, and the index is asked along with the search itself whether it holds.
The lexicon lags the index, so where it has no guess the pages with the nearest words are read.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from acird.method.search.engine import AnyOf, Condition, Matches, Near, Phrase, Prefix, Search
from acird.method.search.lexicon import Lexicon
from acird.method.search.query import Query
from acird.method.search.vocabulary import Vocabulary
from acird.method.text.analyser import Analyser
from acird.method.text.chinese import HAN, in_script_of, simplify
from acird.method.text.words import fold_spelling, is_unspaced, term_of

# Chosen bounds: a long query is mostly pasted text, which its other words serve well enough.
_MOST_DOUBTS, _MOST_WORDS, _NEAR_PAGES = 3, 30, 5
_SHORTEST_COMPLETED, _LONGEST_ENDING = 2, 4
_HAN_RUN = re.compile(f"(?<![^\\s(])[{HAN}]{{3,10}}(?![^\\s)])")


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
    for word in dict.fromkeys(query.words):
        is_unknown = term_of(word) not in lexicon.pages_with and not is_unspaced(word)
        if is_unknown and word.isalpha() and _alone(word).search(text):
            doubts.append(_doubt_word(word, text.rstrip().endswith(word), query, lexicon))
        if len(doubts) == _MOST_DOUBTS:
            return doubts
    runs = [] if text.isascii() else dict.fromkeys(_HAN_RUN.findall(text))
    doubts += filter(None, (_doubt_han(run, lexicon, analyser) for run in runs))
    return doubts[:_MOST_DOUBTS]


def mended(text: str, mends: Iterable[Mend], *, keep_starts: bool = False) -> str:
    """The query with its words mended. With `keep_starts`, other completions are sought too."""
    for typed, word, how in mends:
        others = f" {typed}*" if keep_starts and how == "completed" else ""
        # In a query with operators, words side by side would both be required.
        is_loose = not re.search(r"[():]|\b(?:AND|OR)\b", text)
        text = _alone(typed).sub(word + others if is_loose else word, text)
    return text


def _alone(word: str) -> re.Pattern[str]:
    """The word where it is no part of an address, a filter, a flag or a prefix."""
    return re.compile(rf"(?:(?<![^\s(\"“])|(?<=title:)){re.escape(word)}(?![^\s)\"”,?!])")


def _doubt_word(word: str, is_last: bool, query: Query, lexicon: Lexicon) -> Doubt:
    may_complete = is_last and len(word) >= _SHORTEST_COMPLETED

    def mend_from(vocabulary: Vocabulary) -> Mend | None:
        if may_complete and (completions := vocabulary.starting_with(word, 1)):
            return Mend(word, next(iter(completions)), "completed")
        better = vocabulary.nearest(word)
        return Mend(word, better, "corrected") if better else None

    def find_in(text: str) -> Mend | None:
        return mend_from(Vocabulary(Counter(re.findall(r"[^\W\d_]+", text.lower()))))

    any_form = query.languages.phrase([word], or_compounds=True)
    if guess := mend_from(lexicon.vocabulary):
        guessed = Phrase((term_of(guess.word),))
        return Doubt(guess, [_presence(any_form), _presence(guessed)], find_in)
    start = fold_spelling(word)
    near: dict[Condition, float] = {Near(term_of(word)): 2}
    if may_complete and start.isalnum():
        near[Prefix(start)] = 4
        # The index holds stems, and the typed letters may go past the end of one.
        ends = range(max(_LONGEST_ENDING, len(start) - _LONGEST_ENDING), len(start))
        near[AnyOf(tuple(Phrase((start[:end],)) for end in ends))] = 1
    nearest = Search(AnyOf(tuple(near)), near, _NEAR_PAGES)
    return Doubt(None, [_presence(any_form, nearest)], find_in)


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
        for found, _ in Counter(re.findall(others, simplify(text))).most_common():
            # A mend makes a word whole again, so fewer characters are left by themselves.
            if _lone_characters(found, analyser) < max(1, _lone_characters(simple, analyser)):
                pairs = zip(run, simple, found, in_script_of(run, found), strict=True)
                word = "".join(typed if old == new else shown for typed, old, new, shown in pairs)
                return Mend(run, word, "corrected")
        return None

    near: dict[Condition, float] = {
        Phrase(tuple(simple[:at] + simple[at + 1 :]), gaps=1): 1 for at in suspects
    }
    nearest = Search(AnyOf(tuple(near)), near, 2 * _NEAR_PAGES)
    return Doubt(None, [_presence(Phrase(tuple(simple)), nearest)], find_in)


def _lone_characters(run: str, analyser: Analyser) -> int:
    return sum(len(word) == 1 for word in analyser.words(run))


def _presence(condition: Condition, instead: Search | None = None) -> Search:
    return Search(condition, depth=1, instead=instead)
