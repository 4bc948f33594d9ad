"""A page's language: what its text shows, or else what it declares."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from operator import ne
from string import ascii_letters
from typing import NamedTuple

import pycld2

from acird.errors import InputError
from acird.method.text.chinese import HAN, simplify
from acird.method.text.languages import COMMON, get_language

# About an eighth of a page is read, so that detection stays a small part of the cost of parsing.
_PIECE_CHARACTERS, _PIECE_SPACING, _LEAST_PIECES, _MOST_PIECES = 140, 1_100, 5, 20
_MOST_CHARACTERS, _JUDGED_LETTERS = 30_000, 300
# Chosen on awesome, cacm, 20news, tib-gnd-de and makupalat-fi, without their test pages.
_LEAST_WORDS, _LONG_WORD, _AMPLE_CHARACTERS = 3, 14, 200
_POOR_SCORE, _GOOD_SCORE = 400, 650
# Pages in every language hold much English, so this much of another language decides.
_FAIR_PERCENT = 20
# Less than this is mostly names and code.
_LEAST_PERCENT = 5
_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]+"),
    "ko": re.compile("[\uac00-\ud7a3]+"),
    "th": re.compile("[\u0e01-\u0e5b]+"),
    "zh": re.compile(f"[{HAN}]+"),
}
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_WORD = re.compile(r"[^\W\d_]+")
_ASCII = bytes(range(128))
_LATIN = ascii_letters.encode()
_PRIMARY_TAG = re.compile("[a-z]{2,3}(?![a-z])")
_SYNONYMS = {
    "nb": "no",
    "nn": "no",
    "iw": "he",
    "in": "id",
    "ji": "yi",
    "jw": "jv",
    "zh-tw": "zh-hant",
    "zh-hk": "zh-hant",
    "zh-cn": "zh-hans",
}
_CODES_BY_NAME = {name.lower(): code.lower() for name, code in pycld2.LANGUAGES}


class _Detected(NamedTuple):
    code: str
    percent: int
    score: float


def language_of(text: str, declared: str = "") -> str:
    """The code of the text's language. A few words mostly get the declared one, or else English."""
    sample, declared = _sample(text), language_code(declared).partition("-")[0]
    plain = sample.encode("ascii", "ignore")
    latin = len(plain) - len(plain.translate(None, _LATIN))
    others = sample.encode(errors="replace").translate(None, _ASCII).decode()
    # Templates often declare English whatever they hold, so a telling script comes first.
    for language, script in _SCRIPTS.items() if others else ():
        letters = "".join(script.findall(others))
        if len(letters) > max(latin / 8, len(sample) / 20):
            if language != "zh":
                return language
            is_japanese_title = declared == "ja" and len(sample) < _AMPLE_CHARACTERS
            return "ja" if is_japanese_title else _chinese_script(letters[:_JUDGED_LETTERS])
    usual = "ru" if len(_CYRILLIC.findall(others)) > latin else "en" if latin else ""
    # For the same reason, a declaration of English is no evidence.
    expected = usual if declared in ("", "en") else declared
    parts = _detect(sample)
    if len(parts) > 1 and len(sample) < len(text):
        # A sample tells that a page is mixed, but hardly in what shares.
        sample = text[:_MOST_CHARACTERS]
        parts = _detect(sample)
    fair = [part for part in parts if part.percent >= _FAIR_PERCENT]
    # English comes last, and so wins only where no other language has a fair part.
    for found in sorted(fair, key=lambda part: part.code == "en"):
        if found.code == expected or _is_believed(found, expected, sample):
            return found.code
    return expected or declared


def language_shares(text: str, candidates: Iterable[str]) -> dict[str | None, float]:
    """The share of the text that is in each candidate language. The rest stands under None."""
    percents: Counter[str] = Counter()
    for part in _detect(text[:_MOST_CHARACTERS]):
        percents[part.code.partition("-")[0]] += part.percent
    codes = {candidate: language_code(candidate) for candidate in candidates}
    detectable = {language_code(name) for name in pycld2.DETECTED_LANGUAGES} - {""}
    if unknown := [candidate for candidate, code in codes.items() if code not in detectable]:
        raise InputError("the language {0} cannot be detected", unknown[0])
    shares: dict[str | None, float] = {each: percents[code] / 100 for each, code in codes.items()}
    shares[None] = (100 - sum(percents[code] for code in set(codes.values()))) / 100
    return shares


@lru_cache
def language_code(tag: str) -> str:
    """A language tag as pages are filed under it: `de` for `de-AT` or `German`."""
    tag = tag.strip().lower().replace("_", "-")
    tag = _CODES_BY_NAME.get(tag, tag)
    if tag in _SYNONYMS or tag in _SYNONYMS.values():
        return _SYNONYMS.get(tag, tag)
    primary = _PRIMARY_TAG.match(tag)
    return _SYNONYMS.get(primary[0], primary[0]) if primary else ""


def _sample(text: str) -> str:
    """Pieces from all over a long page, whose start may be a menu or an abstract."""
    if len(text) <= _LEAST_PIECES * _PIECE_CHARACTERS:
        return text
    count = min(max(len(text) // _PIECE_SPACING, _LEAST_PIECES), _MOST_PIECES)
    step = len(text) // count
    return " ".join([text[n * step : n * step + _PIECE_CHARACTERS] for n in range(count)])


def _detect(sample: str) -> list[_Detected]:
    """The languages of the text, the largest first."""
    sample = sample.replace("\n", " ")
    if not sample.isprintable():
        # The detector refuses control characters.
        unprintable = [ord(each) for each in set(sample) if not each.isprintable()]
        sample = sample.translate(dict.fromkeys(unprintable, " "))
    _, _, parts = pycld2.detect(sample, isPlainText=True, bestEffort=True)
    return [
        _Detected(language_code(code), percent, score)
        for _, code, percent, score in parts
        if percent >= _LEAST_PERCENT and code != "un" and not code.startswith("xx")
    ]


def _is_believed(found: _Detected, expected: str, sample: str) -> bool:
    """Whether the text has more signs of the detected language than of the expected one."""
    if not expected:
        return True
    language, rival = get_language(found.code), get_language(expected)
    has_stop_words = language is not COMMON or found.code == "en"
    is_ample = len(sample) * found.percent / 100 >= _AMPLE_CHARACTERS
    words = {word for word in set(_WORD.findall(sample)) if len(word) > 1 and not word.isupper()}
    signs = 0
    if expected == "en":
        signs += sum(not word.isascii() for word in words)
    # One or two short words may be names in any language.
    if len(sample.split()) >= _LEAST_WORDS or any(len(word) >= _LONG_WORD for word in words):
        signs += sum(map(language.lists, words)) if has_stop_words else 0
        signs += (found.score >= _GOOD_SCORE) - (found.score < _POOR_SCORE)
    if is_ample and rival is COMMON:
        # The page may be partly in English as well. Only gibberish has no sign at all.
        return signs > 0
    if not has_stop_words and expected != "en":
        return is_ample or signs > 0
    signs -= sum(map(rival.lists, words))
    # Names are often taken for some rare language, which has no stop words to bear it out.
    return signs > (0 if has_stop_words else 1)


def _chinese_script(characters: str) -> str:
    traditional = sum(map(ne, characters, simplify(characters)))
    return "zh-hant" if traditional > len(characters) / 50 else "zh-hans"
