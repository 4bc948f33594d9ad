"""What a query seeks in the scripts whose spaces do not mark off words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from acird.method.search.engine import Phrase
from acird.method.search.tokens import character_groups
from acird.method.text.chinese import regional_spellings
from acird.method.text.languages import get_language
from acird.method.text.stopwords import STOP_TERMS
from acird.method.text.words import (
    is_han,
    is_hangul,
    is_hiragana,
    is_katakana,
    is_south_east_asian,
    term_of,
)

_LONGEST_REGIONAL_WORD = 6
# A longer stretch of Thai may be several words, which a page need not have side by side.
_THAI_WORD_CHARACTERS = 6
# One longer than this is a sentence, which no page has whole.
_THAI_PHRASE_CHARACTERS = 24
_LONG_VOWEL = "ー"


@dataclass
class Sought:
    """`finders` find pages and `hints` only rank them. `spellings` are to be highlighted."""

    finders: list[Phrase] = field(default_factory=list)
    hints: list[Phrase] = field(default_factory=list)
    spellings: set[str] = field(default_factory=set)


def seek_unspaced(run: Sequence[str], telling: Sequence[str]) -> Sought:
    """Choose the tokens for a `run` of words with nothing between them, some of them `telling`."""
    sought = Sought()
    follows_han = False
    for is_chinese, group in groupby(run, key=lambda word: bool(is_han(word))):
        words = list(group)
        kept = [word for word in words if word in telling]
        if is_chinese:
            _seek_chinese(sought, words, kept)
        else:
            for word in kept:
                # Hiragana after kanji are endings and particles.
                if not (follows_han and word is words[0] and is_hiragana(word)):
                    _seek_word(sought, term_of(word))
        follows_han = is_chinese and bool(kept)
    finders = set(sought.finders)
    groups = _single_tokens(character_groups(" ".join(map(term_of, run))))
    sought.hints += [group for group in groups if group not in finders]
    return sought


def unspaced_stem(word: str) -> str:
    """The word's term, without the particle that Korean joins to it."""
    return get_language("ko").stem(term_of(word)) if is_hangul(word) else term_of(word)


def regional_variants(term: str) -> set[str]:
    if is_han(term) and 1 < len(term) <= _LONGEST_REGIONAL_WORD:
        return regional_spellings(term)
    return set()


def _seek_chinese(sought: Sought, words: Sequence[str], telling: Sequence[str]) -> None:
    terms = list(map(term_of, telling))
    if not terms:
        return
    # A lone character left over by the segmenter would find half the directory.
    whole = [term for term in terms if len(term) > 1 or len(terms) == 1]
    pairs = character_groups(" ".join(map(term_of, words)))
    pairs = [pair for pair in pairs if pair not in STOP_TERMS]
    variants = {each for text in {*terms, "".join(terms)} for each in regional_variants(text)}
    sought.finders += [Phrase((token,)) for token in dict.fromkeys(whole + pairs)]
    sought.finders += map(_substring, sorted(variants))
    sought.hints += _single_tokens(list("".join(terms)))
    sought.spellings |= {*variants, *pairs}


def _seek_word(sought: Sought, term: str) -> None:
    if is_south_east_asian(term):
        triples = character_groups(term)
        if len(term) <= _THAI_PHRASE_CHARACTERS:
            sought.finders.append(Phrase(tuple(term)))
        if len(term) > _THAI_WORD_CHARACTERS:
            sought.finders += _single_tokens(triples)
            sought.spellings.update(triples)
    elif is_katakana(term):
        # サーバー and サーバ are one word.
        word = term.removesuffix(_LONG_VOWEL) if len(term) > 3 else term
        sought.finders.append(_substring(word))
        sought.spellings.add(word)
    else:
        stem = unspaced_stem(term)
        pairs = character_groups(stem)
        sought.finders += [Phrase((token,)) for token in dict.fromkeys([stem, *pairs])]
        sought.spellings.update([stem, *pairs])


def _single_tokens(tokens: Sequence[str]) -> list[Phrase]:
    return [Phrase((token,)) for token in dict.fromkeys(tokens) if token not in STOP_TERMS]


def _substring(text: str) -> Phrase:
    return Phrase((text,) if len(text) <= 2 else tuple(text))
