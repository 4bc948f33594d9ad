"""Choose the interface's language, and load its gettext catalog."""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

from babel import Locale
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from acird.method.knowledge.labels import is_traditional_chinese
from acird_services.gateway.reader_languages import accepted_languages

_CATALOGS = {
    file.name.removesuffix(".po"): file for file in (files(__package__) / "locales").iterdir()
}


def choose_language(accepted: str) -> str:
    """Choose a language of the interface from an Accept-Language header."""
    for tag in accepted_languages(accepted):
        base = tag.partition("-")[0]
        if base == "zh":
            return "zh-Hant" if is_traditional_chinese(tag) else "zh-Hans"
        if base == "en" or base in _CATALOGS:
            return base
    return "en"


@cache
def translations(language: str) -> NullTranslations:
    """Compile the language's catalog in memory, so that nothing has to be built."""
    if language == "en":
        return NullTranslations()
    compiled = BytesIO()
    with _CATALOGS[language].open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)


def language_name(tag: str, reader: str) -> str:
    """What a reader calls the language with this tag: `Finnish (fi)`."""
    name = Locale.parse(reader, sep="-").languages.get(tag.partition("-")[0].lower())
    return f"{name} ({tag})" if name else tag
