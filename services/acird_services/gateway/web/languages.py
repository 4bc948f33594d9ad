"""Translate the interface into the browser's language. English text is the key of each translation."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from acird.method.knowledge.labels import is_traditional_chinese
from acird_services.gateway.reader_languages import accepted_languages


def choose_language(accepted: str) -> str:
    """Choose a language of the interface from an Accept-Language header."""
    for tag in accepted_languages(accepted):
        base = tag.partition("-")[0]
        if base == "zh":
            return "zh-Hant" if is_traditional_chinese(tag) else "zh-Hans"
        if base == "en":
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
