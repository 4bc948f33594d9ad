"""Translate the interface into the browser's language. English text is the key of each translation."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from importlib.resources import files

_PREFERENCE = re.compile(r"([a-z0-9-]+)\s*(?:;\s*q\s*=\s*([01](?:\.\d{0,3})?))?")
_TRADITIONAL = {"hant", "tw", "hk", "mo"}


def choose_language(accepted: str) -> str:
    """Choose a language of the interface from an Accept-Language header."""
    wishes = [
        (float(quality or 1), tag.split("-"))
        for tag, quality in _PREFERENCE.findall(accepted.lower())
    ]
    for quality, parts in sorted(wishes, key=lambda wish: -wish[0]):
        if quality and parts[0] == "zh":
            is_traditional = _TRADITIONAL.intersection(parts) and "hans" not in parts
            return "zh-Hant" if is_traditional else "zh-Hans"
        if quality and parts[0] == "en":
            break
    return "en"


@cache
def translations(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    return tomllib.loads(files(__package__).joinpath(f"locales/{language}.toml").read_text("utf-8"))


def translator(language: str) -> Callable[..., str]:
    """Make the templates' `_`. In English, `page|pages` follows the message's first number."""

    def translate(message: str, *values: object) -> str:
        chosen = translations(language).get(message, message)
        is_one = values[:1] == (1,)
        return re.sub(r"(\w+)\|(\w+)", r"\1" if is_one else r"\2", chosen).format(*values)

    return translate
