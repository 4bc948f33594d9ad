"""Complete a query from keywords, class names and the pages' words."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from acird.method.search.vocabulary import Vocabulary
from acird.method.text.chinese import in_script_of

# Keywords have up to this many words.
_MOST_WORDS = 4
# What may stand before a word: a bracket, a minus, a field, and a quotation mark.
_OPENING = re.compile(r"\(*-?(?:title:)?[\"“「]?", re.IGNORECASE)
_FILTER = re.compile(
    r"(.*?(?<![^\s(-])(class|tag|site|is|type):)(?:[\"“]([^\"”]*)|([^\s\"“]*))", re.IGNORECASE
)
_CLOSING = {'"': '"', "“": "”", "「": "」"}


@dataclass(frozen=True)
class Completer:
    """`values_of` gives what may follow a filter's name, such as `class`."""

    keywords: Vocabulary
    values_of: Callable[[str], Vocabulary]
    words: Vocabulary

    def complete(self, typed: str, limit: int) -> list[str]:
        """Complete as much of the end of what was typed as possible."""
        if named := _FILTER.fullmatch(typed):
            values = self.values_of(named[2].lower())
            found = values.starting_with(named[3] or named[4] or "", limit)
            return [named[1] + _as_one_value(each) for each in found]
        words = typed.split()
        last_few = range(max(0, len(words) - _MOST_WORDS), len(words))
        tries = [(self.keywords, kept) for kept in last_few]
        tries += [(self.words, kept) for kept in last_few[-1:]]
        completions: dict[str, str] = {}
        for vocabulary, kept in tries:
            for each in _completions(vocabulary, words[:kept], " ".join(words[kept:]), limit):
                completions.setdefault(each.casefold(), each)
        return list(completions.values())[:limit]


def _completions(vocabulary: Vocabulary, before: list[str], end: str, limit: int) -> list[str]:
    opening = found[0] if (found := _OPENING.match(end)) else ""
    start = end.removeprefix(opening)
    completions = []
    for word in vocabulary.starting_with(start, limit) if start else ():
        text = in_script_of(start, word)
        if " " in text and opening.endswith(("-", ":")):
            text = _as_one_value(text)
        completions.append(_closed(" ".join([*before, opening + text])))
    return completions


def _closed(query: str) -> str:
    for opening, closing in _CLOSING.items():
        opened = query.count(opening)
        closed = opened - opened % 2 if opening == closing else query.count(closing)
        if opened > closed:
            query += closing
    return query


def _as_one_value(text: str) -> str:
    return f'"{text}"' if re.search(r"[\s()]", text) else text
