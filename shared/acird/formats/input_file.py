"""A file to read: plain or gzipped, as bytes or as text."""

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats.codings import GZIP_MAGIC
from acird.messages import Foreign

# The share of NULs past which bytes are not text in a single-byte encoding or UTF-8.
MOST_NULS = 0.05
_HEAD_BYTES = 32_000
_SAMPLE_BYTES = 200_000
_NOT_ASCII = re.compile(rb"[^\x00-\x7f]|\x00.\x00")


class InputFile:
    """A file to read. `name` is what the user calls it, which for an upload is not its path."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.name = name or str(path)
        self.is_upload = self.name != str(path)
        # The process that reads it has another working folder and standard input.
        self.path = Path(os.path.realpath(path))
        # How many of the stored bytes that process has read.
        self.progress = 0
        self._raw: IO[bytes] | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_raw": None}

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def position(self) -> int:
        """How many of the stored bytes have been read."""
        return self._raw.tell() if self._raw and not self._raw.closed else 0

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._open_stored() as raw:
                # A second reading, begun during the first, is not the one whose progress is shown.
                if self._raw is None or self._raw.closed:
                    self._raw = raw
                is_gzip = cast("io.BufferedReader", raw).peek(2).startswith(GZIP_MAGIC)
                yield cast("IO[bytes]", gzip.GzipFile(fileobj=raw)) if is_gzip else raw
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the gzip data is damaged or cut short") from None
        except OSError as error:
            raise InputError("{0}", Foreign(error.strerror or error)) from None

    def _open_stored(self) -> AbstractContextManager[IO[bytes]]:
        return self.path.open("rb")

    @contextmanager
    def open_text(self, encoding: str = "") -> Iterator[IO[str]]:
        encoding = encoding or self.encoding
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding, errors="replace", newline="")

    @cached_property
    def head(self) -> bytes:
        """The first bytes. They are read in steps, so that a file cut short is still recognised."""
        head = b""
        with self.open() as stream, suppress(EOFError):
            buffered = cast("io.BufferedIOBase", stream)
            while len(head) < _HEAD_BYTES and (more := buffered.read1(_HEAD_BYTES)):
                head += more
        return head

    @property
    def head_text(self) -> str:
        """The first characters, by which to know the format. Only Unicode's encodings are read right."""
        return self.head.decode(json.detect_encoding(self.head), "replace").lstrip("\ufeff")

    def read_whole(self, limit: int = limits.WHOLE_FILE_BYTES) -> bytes:
        with self.open() as stream:
            content = stream.read(limit + 1)
        if len(content) > limit:
            raise LimitError("the file is past the limit of {0} MB for its format", limit // 10**6)
        return content

    @cached_property
    def encoding(self) -> str:
        import chardet

        sample = self._sample_past_ascii()
        # A few NULs are dirt in the text. Many are half of UTF-16.
        if sample.count(0) < len(sample) * MOST_NULS:
            sample = sample.replace(b"\0", b"")
        found = chardet.detect(sample, max_bytes=len(sample) + 1, prefer_superset=True)
        return found["encoding"] or "utf-8"

    def _sample_past_ascii(self) -> bytes:
        """Take lines from where the file stops being ASCII, which says nothing of its encoding."""
        with self.open() as stream:
            while chunk := stream.read(_SAMPLE_BYTES):
                if found := _NOT_ASCII.search(chunk):
                    line_start = chunk.rfind(b"\n", 0, found.start()) + 1
                    return chunk[line_start:] + stream.readline(_SAMPLE_BYTES)
        return b""


class HeldFile(InputFile):
    """A file whose bytes are in memory, and which has no path of its own."""

    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(Path(), name)
        self._content = content

    def _open_stored(self) -> AbstractContextManager[IO[bytes]]:
        return io.BufferedReader(io.BytesIO(self._content))


def bounded_lines(stream: IO[str], limit: int) -> Iterator[str]:
    """Yield a stream's lines, and refuse one that is too long before it fills the memory."""
    number = 0
    while line := stream.readline(limit + 1):
        number += 1
        if len(line) > limit:
            raise LimitError(
                "line {0} is past the limit of {1} MB; reading stopped there",
                number,
                limit // 10**6,
            )
        yield line
