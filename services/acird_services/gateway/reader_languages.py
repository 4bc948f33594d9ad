"""The languages that a request asks for, and its classes in them."""

import re
from functools import lru_cache
from typing import Annotated

from fastapi import Depends, Query, Request, Response

from acird.method.knowledge.labels import Languages, language_tags
from acird.stages.retrieve.class_names import ClassTranslator

_PREFERENCE = re.compile(r"([a-z0-9_-]+)\s*(?:;\s*q\s*=\s*([01](?:\.\d{0,3})?))?")
_MOST_LANGUAGES = 10
Language = Annotated[
    str | None,
    Query(description="Of classes' names; by default, Accept-Language. Empty for their own"),
]


@lru_cache(maxsize=100)
def accepted_languages(header: str) -> Languages:
    """Read an Accept-Language header."""
    wishes = [(float(quality or 1), tag) for tag, quality in _PREFERENCE.findall(header.lower())]
    best_first = sorted(wishes, key=lambda wish: -wish[0])
    return language_tags(tag for quality, tag in best_first if quality)[:_MOST_LANGUAGES]


def asked_languages(request: Request) -> Languages:
    asked = request.query_params.get("language", request.headers.get("accept-language", ""))
    return accepted_languages(asked)


def class_translator(request: Request) -> ClassTranslator:
    return ClassTranslator(request.app.state.system.catalog, asked_languages(request))


async def _in_language(
    request: Request, response: Response, language: Language = None
) -> ClassTranslator:
    """`language` is declared only so that the API's reference lists it."""
    response.headers.append("Vary", "Accept-Language")
    return class_translator(request)


InLanguage = Annotated[ClassTranslator, Depends(_in_language)]
