"""Cut the start of a page into passages, which a sentence model reads better than a long text."""

import re
import textwrap
from collections.abc import Iterator

# Sizes are in UTF-8 bytes, which follow a model's tokens more evenly across scripts than letters do.
# A passage is about three English sentences. Set by judgement.
_USUAL_BYTES, _LEAST_BYTES, _MOST_BYTES = 450, 120, 600
# A chosen bound on the time and the space that a page takes.
MOST_PASSAGES = 6
LEAD_CHARACTERS = MOST_PASSAGES * _MOST_BYTES
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def passages_of(title: str, text: str) -> list[str]:
    """Whole sentences where it can. The first passage starts with the title."""
    passages: list[str] = []
    for sentence in _sentences(". ".join(filter(None, (title, text)))[:LEAD_CHARACTERS]):
        if passages and _has_room(passages[-1], sentence):
            passages[-1] += f" {sentence}"
        else:
            passages.append(sentence)
    return passages[:MOST_PASSAGES]


def _has_room(passage: str, sentence: str) -> bool:
    return _size(passage) < _LEAST_BYTES or _size(passage + sentence) <= _USUAL_BYTES


def _sentences(text: str) -> Iterator[str]:
    for sentence in filter(str.strip, _SENTENCE_END.split(text)):
        if _size(sentence) <= _MOST_BYTES:
            yield sentence
        else:
            yield from textwrap.wrap(sentence, len(sentence) * _USUAL_BYTES // _size(sentence))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
