"""Lay editors' pins and bans over mined keywords."""

from collections.abc import Collection, Iterable, Sequence

from acird.method.knowledge.keywords import Keyword, keys_in_any_language
from acird.storage.catalog.keyword_advice import KeywordAdvice


def advised_keys(advice: Iterable[KeywordAdvice], languages: Collection[str]) -> set[str]:
    """The keys of the mined keywords that this advice is about, in any of these languages."""
    return {
        key for each in advice for key in {each.key, *keys_in_any_language(each.term, languages)}
    }


def with_advice(
    mined: Sequence[Keyword], advice: Sequence[KeywordAdvice], languages: Collection[str]
) -> list[Keyword]:
    advised = advised_keys(advice, languages)
    pinned = [Keyword(a.term, a.key, 1.0, 1.0, pinned=True) for a in advice if a.pinned]
    return pinned + [each for each in mined if each.key not in advised and not each.pinned]
