"""The characters that a reader sees, in place of those that only a program can tell from them."""

import re
import unicodedata

# Soft hyphens, zero-width marks, marks of direction and variation selectors.
_INVISIBLE = (
    "\u00ad\u034f\u061c\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    "\U000e0000-\U000e01ef"
)
# Arabic's stretching stroke, and the vowel points that Arabic and Hebrew mostly leave out.
_OPTIONAL = "\u0640\u064b-\u0652\u0670\u05b0-\u05bd\u05bf\u05c1\u05c2\u05c7"
# Ligatures, circled letters, radicals, doubles of Han characters, and shaped Hebrew and Arabic.
_LOOK_ALIKES = (
    "\u0132\u0133\u02bc\u24b6-\u24e9\u2e80-\u2fd5\uf900-\ufdf9\ufe70-\ufefc\U0002f800-\U0002fa1d"
)
# An accent, or a part of a kana or of a Korean syllable, that is stored apart from its letter.
_LOOSE_PARTS = "\u0300-\u034e\u1161-\u11ff\u3099\u309a\uff9e\uff9f"

_DROPPED = re.compile(f"[{_INVISIBLE}{_OPTIONAL}]")
_has_disguise = re.compile(f"[{_INVISIBLE}{_OPTIONAL}{_LOOK_ALIKES}{_LOOSE_PARTS}]").search
_DISGUISED = re.compile(f".[{_LOOSE_PARTS}]+|[{_INVISIBLE}{_OPTIONAL}{_LOOK_ALIKES}]")
# PDFs give these for the characters that they look like, but Unicode's normal forms do not.
_NOT_NORMALISED = str.maketrans(
    "⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⾭ʼ",
    "民虎西见角贝车長镸长门雨青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀青’",
)


def as_seen(text: str) -> str:
    """Drop what is invisible, and write each look-alike as the ordinary character."""
    if text.isascii() or not _has_disguise(text):
        return text
    return _DISGUISED.sub(_ordinary, text)


def places_as_stored(text: str) -> list[int]:
    """For each place in `as_seen(text)`, and for its end, the place in `text`."""
    places: list[int] = []
    done = 0
    for found in _DISGUISED.finditer(text):
        places += range(done, found.start())
        places += [found.start()] * len(_ordinary(found))
        done = found.end()
    return [*places, *range(done, len(text) + 1)]


def _ordinary(found: re.Match[str]) -> str:
    return _DROPPED.sub("", unicodedata.normalize("NFKC", found[0].translate(_NOT_NORMALISED)))
