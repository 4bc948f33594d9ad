"""Write pages to the embedded index, touching only what has changed."""

import json
import sqlite3
import zlib
from collections.abc import Sequence

from acird.method.search.engine import IndexedPage, decode_placement, encode_placement

_STORED = """SELECT id, revision, checksum, stale, placement FROM revisions
             LEFT JOIN pages USING (id) WHERE id IN (SELECT value FROM json_each(?))"""


def write_documents(db: sqlite3.Connection, documents: Sequence[IndexedPage]) -> None:
    latest = {each.id: each for each in sorted(documents, key=lambda d: (d.id, d.revision))}
    stored = {row[0]: row[1:] for row in db.execute(_STORED, [json.dumps(list(latest))])}
    # In the order of their ids, since FTS5 writes a new segment whenever the ids step back.
    written, checksums = [], []
    for each in latest.values():
        revision, old_checksum, is_stale, placement = stored.get(each.id, (0, None, False, None))
        if each.revision < revision and not is_stale:
            continue
        written.append(each)
        checksums.append((each.id, each.revision, checksum := _checksum(each)))
        # Refiling changes only the classes, and then the costly text can stay as it is.
        if checksum is None or checksum != old_checksum:
            _write_text(db, each, is_stored=each.id in stored)
        if placement:
            left = [(class_id, each.id) for class_id in decode_placement(placement)]
            db.executemany("DELETE FROM members WHERE class = ? AND id = ?", left)
    shown = [each for each in written if each.text is not None]
    [(write,)] = db.execute("UPDATE owner SET last_write = last_write + 1 RETURNING last_write")
    facts = [(d.id, encode_placement(d.classes), d.sites, d.language, write) for d in shown]
    db.executemany("DELETE FROM pages WHERE id = ?", [[d.id] for d in written if d.text is None])
    db.executemany("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", facts)
    db.executemany(
        "INSERT INTO members VALUES (?, ?)", [(c, d.id) for d in shown for c in d.classes]
    )
    db.executemany("INSERT OR REPLACE INTO revisions VALUES (?, ?, ?, 0)", checksums)


def _write_text(db: sqlite3.Connection, document: IndexedPage, *, is_stored: bool) -> None:
    if is_stored:
        db.execute("DELETE FROM texts WHERE rowid = ?", [document.id])
    if document.text is not None:
        text = (document.id, document.text, document.title)
        db.execute("INSERT INTO texts (rowid, text, title) VALUES (?, ?, ?)", text)


def _checksum(document: IndexedPage) -> int | None:
    if document.text is None:
        return None
    encoded = f"{document.text}\n{document.title}".encode()
    return zlib.crc32(encoded) << 31 ^ zlib.adler32(encoded)
