"""The tokens that stand for a page in the index.

One field serves both matching and ranking. It starts with the page's common terms in order, unspaced
scripts character by character, so that any phrase or part of a word can be found. A page in a
language with its own stems has them next, also in order. After that come tokens that only add to the
counts: weighted text again, whole words, groups of characters, exact spellings, and code.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, filterfalse, groupby
from operator import add, attrgetter

from acird.method.search.code_tokens import code_tokens
from acird.method.search.word_parts import word_grams
from acird.method.text.analyser import Run
from acird.method.text.languages import COMMON, Language, exact_spelling, get_language
from acird.method.text.words import (
    BLOCK_BREAK,
    BREAKS,
    CLAUSE_BREAK,
    SOUTH_EAST_ASIAN,
    UNSPACED,
    fold_spelling,
    is_unspaced,
    term_of,
)

# The engines keep these in a token, and no term starts with them.
_SPELLING_MARK, _TITLE_MARK = "+", "++"
_REPEATED_WEIGHT = 1.5
# Weights, own stems, grams and spellings count within a page's head, which holds a book of some 400 pages.
_HEAD_BYTES = 1_000_000
_SHORT_RUN_WORDS = 10_000
_has_accented_letter = re.compile("[\u00c0-\u052f\u1e00-\u1fff]").search
_UNSPACED_WORD = re.compile(f"([{UNSPACED}][{UNSPACED}]+)")
_SOUTH_EAST_ASIAN_STRETCH = re.compile(f"[{SOUTH_EAST_ASIAN}][{SOUTH_EAST_ASIAN}]*")
_UNSPACED_STRETCH = re.compile(f"[{UNSPACED}][{UNSPACED} ]*")
_BREAK_IN_UNSPACED = re.compile(
    f" {CLAUSE_BREAK}(?<=[{UNSPACED}]..)(?: {CLAUSE_BREAK})*(?= [{UNSPACED}])"
)
_BLOCK_BREAKS = re.compile(f"{BLOCK_BREAK} {BLOCK_BREAK}(?: {BLOCK_BREAK})*")


def page_tokens(runs: Sequence[Run], address: Sequence[str], text: str) -> tuple[str, str]:
    """The text field and the title field. `text` is the title and the main text as written."""
    runs, tail = _split_off_tail(runs)
    folded = [" ".join(map(get_language(run.language).common_term, run.words)) for run in runs]
    by_repeats = defaultdict(list)
    for number, run in enumerate(runs):
        if run.weight >= _REPEATED_WEIGHT and not run.is_side:
            by_repeats[int(run.weight - 0.5)].append(number)
    parts = _with_extras(" ".join([*folded, BLOCK_BREAK, *map(term_of, address)]))
    parts += [*_own_tokens(runs), _accented_spellings(runs)]
    for repeats, numbers in by_repeats.items():
        again = _with_extras(f" {BLOCK_BREAK} ".join([folded[number] for number in numbers]))
        again += _own_tokens([runs[number] for number in numbers], between=BLOCK_BREAK)
        parts += again * repeats
    title = runs[0]
    in_title = map(title_token, language_tokens(title.words, get_language(title.language)))
    parts += [" ".join(in_title)] * round(title.weight)
    parts += [*_tail_tokens(tail), " ".join(code_tokens(text))]
    return _joined(parts), _joined([*_with_extras(folded[0]), *_own_tokens([title])])


def phrase_tokens(words: Sequence[str]) -> tuple[str, ...]:
    """The common terms that find `words` side by side."""
    return tuple(_in_order(" ".join(map(term_of, words))).strip(BLOCK_BREAK + " ").split())


def language_tokens(words: Sequence[str], language: Language) -> tuple[str, ...]:
    """The language's own tokens for `words` side by side, if it has any."""
    if language is COMMON:
        return ()
    return tuple([token for token in map(language.token, words) if token != CLAUSE_BREAK])


def title_token(token: str) -> str:
    """A language's token as it stands in a title.

    It is scored by itself, because grams and repeats can make a page that only mentions a query's
    words outweigh the page that is about one of them.
    """
    return token if token in BREAKS else _TITLE_MARK + token


@lru_cache(maxsize=100_000)
def spelling_token(word: str, language: Language = COMMON) -> str:
    """What ranks "sää" apart from "saa". Empty where the word's other tokens say as much."""
    if is_unspaced(word) or not word.isalpha():
        return ""
    spelling = exact_spelling(word)
    has_accents = spelling != fold_spelling(word)
    # Some stemmers drop accents too, so in their languages it also counts that a word has none.
    lacks_accents = language is not COMMON and word.isascii() and not language.is_stop_word(word)
    return _SPELLING_MARK + spelling if has_accents or lacks_accents else ""


def character_groups(terms: str) -> list[str]:
    """Neighbouring characters of unspaced scripts, in pairs.

    Thai and its neighbours have alphabets, in which a pair says little, so they go in threes.
    """
    groups: list[str] = []
    solid = " ".join([stretch.replace(" ", "") for stretch in _UNSPACED_STRETCH.findall(terms)])
    if thai := " ".join(_SOUTH_EAST_ASIAN_STRETCH.findall(solid)):
        groups += map(add, map(add, thai, thai[1:]), thai[2:])
        solid = _SOUTH_EAST_ASIAN_STRETCH.sub(" ", solid)
    return [group for group in chain(groups, map(add, solid, solid[1:])) if " " not in group]


def _split_off_tail(runs: Sequence[Run]) -> tuple[Sequence[Run], list[Run]]:
    """Part a very long page into its head, and the rest in short runs."""
    if sum([len(run.words) for run in runs]) <= _SHORT_RUN_WORDS:
        return runs, []
    head, tail, size = [runs[0]], [], 0
    for run in runs[1:]:
        for start in range(0, len(run.words), _SHORT_RUN_WORDS):
            words = run.words[start : start + _SHORT_RUN_WORDS]
            short = run if len(words) == len(run.words) else run._replace(words=words)
            if size < _HEAD_BYTES:
                head.append(short)
            else:
                tail.append(short)
            size += len("".join(words).encode(errors="replace"))
    return head, tail


def _tail_tokens(tail: Sequence[Run]) -> list[str]:
    """Just what finds words as written. All of a 10 MB page's tokens would take a gigabyte."""
    common = []
    extras: dict[str, None] = {}
    for run in tail:
        language = get_language(run.language)
        in_order, counted = _with_extras(" ".join(map(language.common_term, run.words)))
        common.append(in_order)
        extras |= dict.fromkeys(counted.split())
    return [" ".join(filter(None, common)), " ".join(extras)]


def _own_tokens(runs: Sequence[Run], between: str = "") -> list[str]:
    """For runs in a language with its own stems: those in order, then exact spellings and grams.

    The last two are given once for each word. For each occurrence, they would swell the index.
    """
    parts = []
    for code, group in groupby([run for run in runs if run.language], attrgetter("language")):
        language, words_by_run = get_language(code), [run.words for run in group]
        in_order = [" ".join(language_tokens(words, language)) for words in words_by_run]
        distinct = dict.fromkeys(chain.from_iterable(words_by_run))
        extras = [spelling_token(word, language) for word in distinct]
        extras += [word_grams(word, language) for word in distinct]
        parts += [f" {between} ".join(in_order), " ".join(dict.fromkeys(filter(None, extras)))]
    return parts


def _accented_spellings(runs: Sequence[Run]) -> str:
    """For the other runs. "Sää" alone is too short to be known for Finnish, but is not "saa"."""
    words = chain.from_iterable([run.words for run in runs if not run.language])
    not_ascii = list(filterfalse(str.isascii, words))
    if not _has_accented_letter("".join(not_ascii)):
        return ""
    return " ".join(filter(None, map(spelling_token, dict.fromkeys(not_ascii))))


def _in_order(terms: str) -> str:
    if _may_be_unspaced(terms):
        # With no spaces between words, punctuation is all that parts two of them.
        terms = _BREAK_IN_UNSPACED.sub(" " + BLOCK_BREAK, terms)
        parts = _UNSPACED_WORD.split(terms)
        parts[1::2] = map(" ".join, parts[1::2])
        terms = "".join(parts)
    return f" {terms}".replace(" " + CLAUSE_BREAK, "")[1:]


def _with_extras(terms: str) -> list[str]:
    extras = []
    if _may_be_unspaced(terms):
        extras = _UNSPACED_WORD.findall(terms) + character_groups(terms)
    if ".js" in terms:
        names = [term[:-3] for term in terms.split() if term.endswith(".js")]
        extras += [token for name in names for token in (BLOCK_BREAK, term_of(name), "js")]
    return [_in_order(terms), " ".join(extras)]


def _may_be_unspaced(terms: str) -> bool:
    return not terms.replace(BLOCK_BREAK, "").isascii()


def _joined(parts: list[str]) -> str:
    return _BLOCK_BREAKS.sub(BLOCK_BREAK, f" {BLOCK_BREAK} ".join(filter(None, parts)))
