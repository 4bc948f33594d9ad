"""A page's language: what its script shows, or else what it declares."""

import re
from operator import ne
from string import ascii_letters

from acird.method.text.chinese import HAN, simplify

_SAMPLE_CHARACTERS, _JUDGED_LETTERS = 2_000, 300
_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]+"),
    "ko": re.compile("[\uac00-\ud7a3]+"),
    "th": re.compile("[\u0e01-\u0e5b]+"),
    "zh": re.compile(f"[{HAN}]+"),
}
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_ASCII = bytes(range(128))
_LATIN = ascii_letters.encode()
_PRIMARY_TAG = re.compile("[a-z]{2,3}(?![a-z])")


def language_of(text: str, declared: str = "") -> str:
    sample = text[:_SAMPLE_CHARACTERS]
    plain = sample.encode("ascii", "ignore")
    latin = len(plain) - len(plain.translate(None, _LATIN))
    others = sample.encode(errors="replace").translate(None, _ASCII).decode()
    # Templates often declare English whatever they hold, so a telling script comes first.
    for language, script in _SCRIPTS.items():
        letters = "".join(script.findall(others))
        if len(letters) > max(latin / 8, len(sample) / 20):
            return _chinese_script(letters[:_JUDGED_LETTERS]) if language == "zh" else language
    if tag := _PRIMARY_TAG.match(declared.strip().lower()):
        return tag[0]
    if len(_CYRILLIC.findall(others)) > latin:
        return "ru"
    return "en" if latin else ""


def _chinese_script(characters: str) -> str:
    traditional = sum(map(ne, characters, simplify(characters)))
    return "zh-hant" if traditional > len(characters) / 50 else "zh-hans"
