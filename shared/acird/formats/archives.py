"""A zip archive: of an export's files, or of a folder of documents. Nothing is unpacked to disk."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from acird import limits
from acird.errors import InputError, LimitError
from acird.formats import cap, file_types
from acird.formats.annif import read_subjects, subject_file_of
from acird.formats.folders import belongs_to_page, document_item, is_hidden
from acird.formats.input_file import HeldFile, InputFile
from acird.formats.items import ClassItem, Item, Member, PageItem, Skip, is_sound_row, unread_item
from acird.formats.json_exports import NO_PAGES, load_json, read_export
from acird.formats.products import OMNIVORE_LISTS
from acird.formats.recognition import ARCHIVE, DOCUMENT, reader_called, reader_name
from acird.messages import Message, words_of

# For each key of an Omnivore record, the file beside the list that holds its value.
_OMNIVORE_PARTS = {"html": "content/{}.html", "highlights": "highlights/{}.md"}
_LISTS = (*file_types.TABLES, ".xlsx", ".json", ".jsonl", ".ttl", ".nt", ".rdf")
_NO_ROWS = Message("it has no rows")
_OF_OTHER_THINGS = (NO_PAGES, _NO_ROWS, file_types.PASSWORDS)
_NAME_IS_UTF8, _IS_ENCRYPTED = 0x800, 0x1


class _MemberFile(InputFile):
    def __init__(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> None:
        super().__init__(Path(), name)
        self._archive, self._entry = archive, entry

    @contextmanager
    def _open_stored(self) -> Iterator[IO[bytes]]:
        if self._entry.flag_bits & _IS_ENCRYPTED:
            raise InputError(file_types.ENCRYPTED)
        try:
            with self._archive.open(self._entry) as stream:
                yield stream
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError) as e:
            cause = words_of(e) or Message("it is cut short")
            raise InputError("it cannot be unpacked: {0}", cause) from None


_Members = dict[str, InputFile]


class _Document(NamedTuple):
    file: HeldFile
    folders: tuple[str, ...]
    subjects: list[str]


def read_archive(file: InputFile) -> Iterator[Item]:
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        members = _members(archive)
        if not members:
            raise InputError("the archive holds no files")
        yield from _read_members(members)


def _members(archive: zipfile.ZipFile) -> _Members:
    entries = [entry for entry in archive.infolist() if entry.filename[-1:] not in ("/", "")]
    # The zip library reads no more of a file than the size that is stated for it.
    if sum(entry.file_size for entry in entries) > limits.ARCHIVE_BYTES:
        raise LimitError("unpacked, it is past the limit of {0} GB", limits.ARCHIVE_BYTES // 10**9)
    members: _Members = {}
    for name, entry in zip(_names(entries), entries, strict=True):
        parts = [part for part in name.split("/") if part != "."]
        if "__MACOSX" not in parts and not any(map(is_hidden, parts)):
            members[name] = _MemberFile(archive, entry, name)
    return {name: members[name] for name in sorted(members) if not _is_in_saved_page(name, members)}


def _names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Give the files' names. Many programs write them in an encoding that they do not state."""
    unstated = [each for each in entries if not each.flag_bits & _NAME_IS_UTF8]
    raw = {each.filename: each.filename.encode("cp437", "replace") for each in unstated}
    encoding = HeldFile("names", b"\n".join(raw.values())).encoding
    decoded = {name: written.decode(encoding, "replace") for name, written in raw.items()}
    return [decoded.get(each.filename, each.filename).replace("\\", "/") for each in entries]


def _is_in_saved_page(name: str, members: _Members) -> bool:
    return any(belongs_to_page(str(folder), members) for folder in PurePosixPath(name).parents)


def _read_members(members: _Members) -> Iterator[Item]:
    """Read the schemes, then the lists of pages, and then the documents, if it is they that count."""
    subjects = _take_subject_files(members)
    parts = _take_omnivore_parts(members)
    firsts = {name: _first_row(member, len(members)) for name, member in members.items()}
    schemes = [name for name, first in firsts.items() if isinstance(first, ClassItem)]
    lists = [name for name, first in firsts.items() if isinstance(first, PageItem)]
    others = [name for name in members if not isinstance(firsts[name], ClassItem | PageItem)]
    documents = {name for name in others if members[name].suffix in file_types.DOCUMENTS}
    # An export comes with a page that explains it, and with files of other things.
    is_folder = len(documents) > len(lists) and any(firsts[name] is None for name in documents)
    for name in schemes + lists:
        yield Member(name)
        try:
            yield from _read_list(members[name], parts)
        except InputError as error:
            yield Skip(None, str(error), ends_file=True)
    yield Member("")
    gives_nothing = not (schemes or lists or is_folder)
    for name in others:
        first = firsts[name]
        cause = first.reason if isinstance(first, Skip) else Message("it is no list of pages")
        if name not in documents or not is_folder or cause == file_types.PASSWORDS:
            is_faulty = first and cause not in _OF_OTHER_THINGS and members[name].suffix in _LISTS
            yield unread_item(name, "", cause, is_error=gives_nothing or bool(is_faulty))
            documents.discard(name)
    yield from _read_documents({name: members[name] for name in sorted(documents)}, subjects)
    for name in parts:
        yield unread_item(name, "", Message("it belongs to no page in the lists"), is_error=False)


def _first_row(member: InputFile, member_count: int) -> PageItem | ClassItem | Skip | None:
    """Give a list's first sound row, or else why it has none. None if the file is a document."""
    first_skip = None
    try:
        reader = reader_name(member)
        if reader == ARCHIVE:
            return Skip(None, Message("an archive inside an archive is not opened"))
        is_text = member.suffix in file_types.TEXT and member_count > 1
        if reader == DOCUMENT or (is_text and not re.match(rb"\W*http", member.head)):
            return None
        for item in reader_called(reader)(member):
            if is_sound_row(item):
                return item
            first_skip = first_skip or (item if isinstance(item, Skip) else None)
    except InputError as error:
        return Skip(None, str(error))
    return first_skip or Skip(None, _NO_ROWS)


def _read_list(member: InputFile, parts: _Members) -> Iterator[Item]:
    path = PurePosixPath(member.name)
    if not path.match(OMNIVORE_LISTS):
        return reader_called(reader_name(member))(member)
    records = load_json(member)
    listed = records if isinstance(records, list) else []
    for record in (each for each in listed if isinstance(each, dict)):
        for key, pattern in _OMNIVORE_PARTS.items():
            if part := parts.pop(str(path.parent / pattern.format(record.get("slug"))), None):
                record[key] = part.read_whole().decode(errors="replace")
    return read_export(records)


def _take_omnivore_parts(members: _Members) -> _Members:
    """Take out the articles and highlights that Omnivore keeps beside its lists."""
    paths = list(map(PurePosixPath, members))
    homes = {path.parent for path in paths if path.match(OMNIVORE_LISTS)}
    folders = {(home / part).parent for home in homes for part in _OMNIVORE_PARTS.values()}
    names = [name for name, path in zip(members, paths, strict=True) if path.parent in folders]
    return {name: members.pop(name) for name in names}


def _take_subject_files(members: _Members) -> dict[str, list[str]]:
    """Take out the files of an Annif corpus that hold subjects. Gives them by their texts' names."""
    subjects = {}
    for name in list(members):
        beside = subject_file_of(name, members)
        if beside and (listed := read_subjects(members[beside])) is not None:
            subjects[name] = listed
            del members[beside]
    return subjects


def _read_documents(members: _Members, subjects: dict[str, list[str]]) -> Iterator[Item]:
    """Read each under the cap. Subfolders are classes, but for the one that holds everything."""
    folders = {name: PurePosixPath(name).parent.parts for name in members}
    if len({parts[:1] for parts in folders.values()}) == 1:
        folders = {name: parts[1:] for name, parts in folders.items()}
    refused = []

    def documents() -> Iterator[_Document]:
        for name, member in members.items():
            try:
                held = HeldFile(name, member.read_whole(limits.PAGE_BYTES))
                yield _Document(held, folders[name], subjects.get(name, []))
            except InputError as error:
                refused.append(unread_item(name, "", error))

    for document, item in cap.each(_document_item, documents()):
        yield unread_item(document.file.name, "", item) if isinstance(item, InputError) else item
    yield from refused


def _document_item(document: _Document) -> Item:
    return document_item(*document)
