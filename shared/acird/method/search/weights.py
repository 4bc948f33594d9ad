"""How much each token that a query seeks counts in the ranking."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import TypeVar

from acird.method.search.engine import Condition, Phrase
from acird.method.search.lexicon import USUAL_REPEATS, Lexicon
from acird.method.search.query_languages import QueryLanguages
from acird.method.search.sought_words import SoughtWords
from acird.method.search.tokens import phrase_tokens
from acird.method.text.words import BREAKS, is_unspaced

Part = TypeVar("Part")

# Engines limit a query's clauses, to as few as 1,024.
_MOST_RANKED, _MOST_HINTS, _MOST_FAINT = 300, 100, 100
# These were tuned on the odd-numbered queries of the search collections in docs/benchmarks.md.
_MOST_REPEATS = 5
_HINT_WEIGHT = 0.4
_PAIR_WEIGHT = 0.4
_TITLE_WEIGHT = 0.1
_SUBJECT_POWER = 0.3
# A rare language's tokens are rare, and at full weight would lift its few pages above all others.
_FAINT_WEIGHT = 0.05
# In a query this short, a stop word may be a part of a name: "with statement", "The Who". Not tuned.
_MOST_NAME_WORDS, _NAME_WEIGHT = 4, 1.0


def loose_finders(sought: SoughtWords) -> tuple[Condition, ...]:
    """Any one of these finds a page."""
    finders = [*_first(sought.finders, _MOST_RANKED), *_first(sought.faint, _MOST_FAINT)]
    return tuple(dict.fromkeys([*finders, *sought.weighted]))


def weigh(
    required: SoughtWords,
    loose: SoughtWords,
    typed: Sequence[str],
    languages: QueryLanguages,
    lexicon: Lexicon,
) -> dict[Condition, float]:
    """`typed` are all the query's words in order, with breaks between those not side by side."""
    weights: dict[Condition, float] = {}
    weights |= dict.fromkeys(_first(loose.faint + required.faint, _MOST_FAINT), _FAINT_WEIGHT)
    weights |= dict.fromkeys(_first(required.hints + loose.hints, _MOST_HINTS), _HINT_WEIGHT)
    weights |= dict.fromkeys(_first(_pairs(typed, languages), _MOST_HINTS), _PAIR_WEIGHT)
    weights |= required.weighted | loose.weighted
    counts = Counter(loose.finders)
    counts.update(dict.fromkeys(required.finders, 1))
    for phrase, count in islice(counts.items(), _MOST_RANKED):
        repeats = USUAL_REPEATS
        if len(counts) > 1:
            # A word that pages dwell on is a subject. One that they use once is a way of speaking.
            repeats = lexicon.repeats.get(" ".join(phrase.tokens), USUAL_REPEATS)
        weights[phrase] = min(count, _MOST_REPEATS) * (repeats / USUAL_REPEATS) ** _SUBJECT_POWER
    # The title is in the text too. One word is left to that, since a second term would slow it down.
    for phrase in islice(counts, _MOST_HINTS) if len(counts) > 1 else ():
        weights[Phrase(phrase.tokens, in_title=True)] = _TITLE_WEIGHT
    if _may_be_name(typed, languages):
        for in_title in (False, True):
            weights[Phrase(phrase_tokens(typed), in_title)] = _NAME_WEIGHT
    return weights


def _pairs(typed: Sequence[str], languages: QueryLanguages) -> list[Phrase]:
    """Each two telling words that were typed side by side."""
    telling = {word for word in typed if languages.is_telling(word) and not is_unspaced(word)}
    return [
        languages.likeliest_phrase(pair) for pair in pairwise(typed) if telling.issuperset(pair)
    ]


def _may_be_name(typed: Sequence[str], languages: QueryLanguages) -> bool:
    is_plain = BREAKS.isdisjoint(typed) and not any(map(is_unspaced, typed))
    has_stop_word = not all(map(languages.is_telling, typed))
    return 1 < len(typed) <= _MOST_NAME_WORDS and is_plain and has_stop_word


def _first(parts: Iterable[Part], most: int) -> list[Part]:
    return list(dict.fromkeys(parts))[:most]
