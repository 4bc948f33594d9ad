"""Dates whose months are named in another language, by the Unicode locale data that Babel has."""

import re
from functools import cache, lru_cache

_WORD = re.compile(r"[^\W\d_]+")
_LANGUAGES = (
    "bg ca cs da de el es et fi fr hr hu id is it lt lv nb nl pl pt ro ru sk sl sr sv tr uk".split()
)
_ENGLISH_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
# A dot ends a shortened word, or makes the day an ordinal.
_WORD_WITH_DOT = re.compile(rf"(?:(?<=\d)\.\s*)?({_WORD.pattern})\.?")
_KEPT = ("am", "pm", "utc", "gmt")


def in_english(written: str) -> str:
    """Name a date's month in English, and drop its other words. It is unchanged if in doubt."""
    words = tuple(word.casefold() for word in _WORD.findall(written))
    if not (english := _translated(words)):
        return written
    replacements = iter(english)
    return _WORD_WITH_DOT.sub(lambda _: f" {next(replacements)} ", written)


@lru_cache(maxsize=1_000)
def _translated(words: tuple[str, ...]) -> tuple[str, ...]:
    """Read the words in each language that has them all. "Listopad" is two different months."""
    readings = set()
    for months, others in map(_words_of, _LANGUAGES):
        knows_all = all(word in months or word in others or word in _KEPT for word in words)
        places = [at for at, word in enumerate(words) if word in months]
        # In "mar, 5 mar", the first is Tuesday.
        if knows_all and places and all(words[at] in others for at in places[:-1]):
            english = [word.upper() if word in _KEPT else "" for word in words]
            english[places[-1]] = months[words[places[-1]]]
            readings.add(tuple(english))
    return readings.pop() if len(readings) == 1 else ()


@cache
def _words_of(language: str) -> tuple[dict[str, str], set[str]]:
    """Give a language's months, and the other words in its dates: weekdays, "de", "um"."""
    from babel import Locale

    locale, months = Locale(language), {}
    # Ordinals such as "1er", and the words for "at", are not in the data.
    others = ["er º um à a las às alle om kl klo в"]
    others += [each.pattern for each in locale.date_formats.values()]
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            others += locale.days[context][width].values()
            for number, name in locale.months[context][width].items():
                if words := _WORD.findall(name.casefold()):
                    months[words[-1]] = _ENGLISH_MONTHS[number - 1]
                    others += words[:-1]
    # Spreadsheets shorten every month to three letters.
    for name, month in list(months.items()):
        if all(other == month for word, other in months.items() if word.startswith(name[:3])):
            months.setdefault(name[:3], month)
    return months, set(_WORD.findall(" ".join(others).casefold()))
