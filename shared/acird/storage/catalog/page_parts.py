"""A page's download, content and analysis as plain values. A parsing child imports this, so it holds no SQL."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from acird.method.text.analyser import Run
from acird.storage.catalog.compression import compress, decompress

_SIDE_MARK = "~"
_LANGUAGE_MARK = ":"
# A header that the crawler adds, so that the parser asks for each page to be rendered only once.
RENDERED = "x-acird-rendered"


@dataclass(frozen=True)
class Download:
    """A response. `url` is where the redirects ended, and `headers` has the few that the parser reads."""

    url: str
    headers: dict[str, str]
    content: bytes
    fetched_at: float


class Content(NamedTuple):
    text: str | None = None
    html: str | None = None


class PackedContent(NamedTuple):
    """A content made ready to store, so that it is not compressed while others wait."""

    digest: str
    text: bytes | None
    html: bytes | None

    @classmethod
    def of(cls, text: str | None, html: str | None) -> Self:
        return cls(
            digest(text, html),
            None if text is None else compress(text),
            None if html is None else compress(html),
        )

    def unpacked(self) -> Content:
        return Content(
            None if self.text is None else decompress(self.text),
            None if self.html is None else decompress(self.html),
        )


def digest(*parts: str | None) -> str:
    joined = "\x00".join(["\x01" if part is None else part for part in parts])
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:24]


def encode_runs(runs: Sequence[Run]) -> str:
    """A line for each run, such as `~0.5:de Start Kontakt`: its weight, and then its words.

    Side text has a mark before the weight, and a language with its own stems follows it.
    """
    lines = []
    for run in runs:
        language = run.language and _LANGUAGE_MARK + run.language
        lines.append(f"{_SIDE_MARK * run.is_side}{run.weight:g}{language} {' '.join(run.words)}")
    return "\n".join(lines)


def decode_runs(encoded: str) -> list[Run]:
    runs = []
    for line in encoded.split("\n"):
        head, *words = line.split(" ")
        weight, _, language = head.removeprefix(_SIDE_MARK).partition(_LANGUAGE_MARK)
        runs.append(Run(float(weight), words, head.startswith(_SIDE_MARK), language))
    return runs


class PackedAnalysis(NamedTuple):
    """An analysis made ready to store, so that it is not compressed while others wait."""

    page_id: int
    tag_counts: dict[str, int]
    text: bytes
    runs: bytes
    # The words of a fetch in doubt, which are searched but not learned.
    doubted_runs: bytes | None
    embedder: str | None = None
    embedding: bytes | None = None
    sketch: bytes | None = None
