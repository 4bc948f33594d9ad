"""Patterns of addresses, for scopes and rules. One matches any part, and `*` stands for anything."""

import re
from fnmatch import translate
from functools import lru_cache
from urllib.parse import unquote

from acird.storage.catalog.sources import SourceKind, StoredSource
from acird.storage.catalog.submissions import Scope


def matches(url: str, pattern: str) -> bool:
    """People write `/人事/*` or `/Human Resources/*` for what an address spells with percent signs."""
    match = _compiled(pattern).match
    return bool(match(url) or ("%" in url and match(unquote(url))))


def is_in_scope(url: str, scope: Scope) -> bool:
    if any(matches(url, pattern) for pattern in scope.exclude):
        return False
    return not scope.include or any(matches(url, pattern) for pattern in scope.include)


def matched_part(source: StoredSource, url: str) -> str:
    """What a source's patterns see of an address. Of a file, that is its path inside the folder."""
    return url.removeprefix(source.url) if source.kind is SourceKind.FOLDER else url


@lru_cache(maxsize=10_000)
def _compiled(pattern: str) -> re.Pattern[str]:
    literal = re.sub(r"[?\[]", r"[\g<0>]", pattern)
    return re.compile(translate(f"*{literal}*"))
