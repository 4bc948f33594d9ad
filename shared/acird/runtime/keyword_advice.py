"""Lay editors' pins and bans over mined keywords."""

from collections.abc import Sequence

from acird.method.knowledge.keywords import Keyword
from acird.storage.catalog.keyword_advice import KeywordAdvice


def with_advice(mined: Sequence[Keyword], advice: Sequence[KeywordAdvice]) -> list[Keyword]:
    advised = {given.key for given in advice}
    pinned = [Keyword(a.term, a.key, 1.0, 1.0, pinned=True) for a in advice if a.pinned]
    return pinned + [each for each in mined if each.key not in advised and not each.pinned]
