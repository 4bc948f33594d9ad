"""Long text is stored compressed."""

import threading

import zstandard
from sqlalchemy import (
    Dialect,
    LargeBinary,
    TypeDecorator,
)


class _Codecs(threading.local):
    """Making one costs more than packing a short text, and threads cannot share them."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1)
        self.decompressor = zstandard.ZstdDecompressor()


_CODECS = _Codecs()
# The most that a Zstandard frame's header takes.
HEADER_BYTES = 18


class CompressedText(TypeDecorator[str]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | bytes | None, dialect: Dialect) -> bytes | None:
        # Writers of many rows compress first, so as not to do it under the write lock.
        return compress(value) if isinstance(value, str) else value

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else decompress(value)


def compress(text: str) -> bytes:
    return _CODECS.compressor.compress(text.encode(errors="replace"))


def decompress(packed: bytes) -> str:
    return _CODECS.decompressor.decompress(packed).decode()


def unpacked_size(header: bytes) -> int:
    """How many bytes were compressed, given the first `HEADER_BYTES` of the result."""
    return zstandard.frame_content_size(header)
