"""A page's language: what its script shows, or else what it declares."""

import re

from acird.text.chinese import HAN, simplify

_SAMPLE_CHARACTERS = 2_000
_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]"),
    "ko": re.compile("[\uac00-\ud7a3]"),
    "th": re.compile("[\u0e01-\u0e5b]"),
    "zh": re.compile(f"[{HAN}]"),
}
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_LATIN = re.compile("[a-zA-Z]")
_PRIMARY_TAG = re.compile("[a-z]{2,3}(?![a-z])")


def language_of(text: str, declared: str = "") -> str:
    sample = text[:_SAMPLE_CHARACTERS]
    latin = len(_LATIN.findall(sample))
    # Templates often declare English whatever they hold, so a telling script comes first.
    for language, script in _SCRIPTS.items():
        letters = script.findall(sample)
        if len(letters) > max(latin / 8, len(sample) / 20):
            return _chinese_script("".join(letters)) if language == "zh" else language
    if tag := _PRIMARY_TAG.match(declared.strip().lower()):
        return tag[0]
    if len(_CYRILLIC.findall(sample)) > latin:
        return "ru"
    return "en" if latin else ""


def _chinese_script(characters: str) -> str:
    traditional = sum(map(str.__ne__, characters, simplify(characters)))
    return "zh-hant" if traditional > len(characters) / 50 else "zh-hans"
