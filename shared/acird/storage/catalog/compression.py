"""Long text is stored compressed."""

import threading

import zstandard


class _Codecs(threading.local):
    """Making one costs more than packing a short text, and threads cannot share them."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1)
        self.decompressor = zstandard.ZstdDecompressor()


_CODECS = _Codecs()
# The most that a Zstandard frame's header takes.
HEADER_BYTES = 18


def compress(text: str) -> bytes:
    return _CODECS.compressor.compress(text.encode(errors="replace"))


def decompress(packed: bytes) -> str:
    return _CODECS.decompressor.decompress(packed).decode()


def unpacked_size(header: bytes) -> int:
    """How many bytes were compressed, given the first `HEADER_BYTES` of the result."""
    return zstandard.frame_content_size(header)
