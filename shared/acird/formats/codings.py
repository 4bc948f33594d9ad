"""Undo the compression and the wide encodings that a document's bytes may come in."""

import io
import json
import re
import zlib

GZIP_MAGIC = b"\x1f\x8b"
_GZIP_OR_DEFLATE = 32 + zlib.MAX_WBITS
# Small, since zlib copies what is left of a chunk after each member.
_CHUNK_BYTES = 4_096
_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<\?xml\s[^>]*+>")
_WIDE_ENCODING = re.compile(rb"utf-?(?:16|32)", re.IGNORECASE)


def unpack(packed: bytes, most_bytes: int) -> bytes:
    """Unpack deflate, or every member of a gzip, up to `most_bytes`.

    Data that is cut short is read up to the break. Damaged data raises `zlib.error`.
    """
    stream, content = io.BytesIO(packed), io.BytesIO()
    member = zlib.decompressobj(_GZIP_OR_DEFLATE)
    while (room := most_bytes - content.tell()) and (chunk := stream.read(_CHUNK_BYTES)):
        content.write(member.decompress(chunk, room))
        if member.eof:
            end = stream.seek(-len(member.unused_data), io.SEEK_CUR)
            if not packed.startswith(GZIP_MAGIC, end):
                break
            member = zlib.decompressobj(_GZIP_OR_DEFLATE)
    return content.getvalue()


def narrowed(content: bytes) -> bytes:
    """Turn UTF-16 or UTF-32 into UTF-8, so that markup can be looked for in its bytes."""
    encoding = json.detect_encoding(content)
    is_wide = not encoding.startswith("utf-8")
    if is_wide:
        content = content.decode(encoding, "replace").encode()
    declaration = _DECLARATION.match(content)
    # Some programs declare UTF-16 and then write UTF-8.
    if declaration and (is_wide or _WIDE_ENCODING.search(declaration[0])):
        return content[declaration.end() :]
    return content
