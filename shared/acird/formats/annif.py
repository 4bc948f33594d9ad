"""Annif's files: the subjects beside a document in a folder; a corpus and a vocabulary, going out.

Its TSV files are read as lists, and its CSV and JSON Lines as any others are.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.items import Exported, PageItem, Skip
from acird.formats.json_exports import load_json, read_export
from acird.method.knowledge.paths import format_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.spans import parse_html

SUBJECT_SUFFIXES = (".tsv", ".key")
_DOCUMENT_KEYS = {"document_id", "text", "metadata", "subjects"}
_SUBJECT = re.compile(r"<([^<>\s]+)>(?:\t.*)?|([^\t]{1,200})")
_SUBJECT_FILE_BYTES = 30_000
# A key of another kind, or a Keynote file.
_NOT_SUBJECTS = re.compile(r"-----BEGIN|[\x00\ufffd]|[\w+/=]{60}")


def subject_file_of(name: str, names: Collection[str]) -> str | None:
    """Find the file that may hold a text's subjects, among the names beside it."""
    stem = name.removesuffix(".txt")
    beside = (stem + suffix for suffix in SUBJECT_SUFFIXES if stem != name)
    return next((each for each in beside if each in names), None)


def read_subjects(file: InputFile) -> list[str] | None:
    """Read a document's subjects: a URI or a label a line. None if the file is anything else."""
    text = file.head.decode("utf-8-sig", "replace")
    found = [_SUBJECT.fullmatch(line.strip()) for line in text.splitlines() if line.strip()]
    subjects = [each[1] or format_path([each[2]]) for each in found if each]
    is_other = len(file.head) > _SUBJECT_FILE_BYTES or any(map(_NOT_SUBJECTS.match, subjects))
    return None if is_other or "\x00" in text or len(subjects) < len(found) else subjects


def read_json_document(file: InputFile) -> PageItem | Skip | None:
    """Read a JSON file that is one of Annif's documents. None if it is any other."""
    with suppress(InputError):
        record = load_json(file) if b'"text"' in file.head or b'"subjects"' in file.head else None
        if isinstance(record, dict) and record and _DOCUMENT_KEYS.issuperset(record):
            items = read_export(record | {"url": file.path.as_uri()})
            return next(each for each in items if isinstance(each, PageItem | Skip))
    return None


def write_corpus(pages: Iterable[Exported], taxonomy: Taxonomy) -> Iterator[str]:
    """Write the pages that people filed: each one's words, a tab, and its classes' URIs."""
    for page in pages:
        if page.classes and (words := _words_of(page)):
            uris = (taxonomy[taxonomy.resolve(path)].uri for path in page.classes)
            yield f"{words}\t{' '.join(f'<{uri}>' for uri in uris)}\n"


def write_vocabulary(taxonomy: Taxonomy) -> Iterator[str]:
    for each in taxonomy:
        notation = f"\t{' '.join(each.code.split())}" if each.code else ""
        yield f"<{each.uri}>\t{each.name}{notation}\n"


def _words_of(page: Exported) -> str:
    text = page.text or ""
    if page.html:
        tree = parse_html(page.html)
        tree.strip_tags(["script", "style", "nav", "template"])
        text += " " + (tree.body.text(separator=" ") if tree.body else "")
    title = "" if text.strip().startswith(page.shown_title) else page.shown_title
    return " ".join(f"{title} {page.description} {text}".split())
