"""One JSON document: an array of records, or an export that keeps them in lists and folders."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from acird.errors import InputError
from acird.formats.class_cells import written_path
from acird.formats.input_file import InputFile
from acird.formats.items import Folder, Item, UnreadFields, check_levels, folder_items
from acird.formats.json_records import SAMPLE_RECORDS, Json, JsonRecords, flattened
from acird.formats.own_folders import is_own_top_folder
from acird.messages import Foreign, Message
from acird.urls import is_web

NO_PAGES = Message('it lists no pages: its records have no "url" or "text"')
# The keys under which exports keep their records and their folders.
_CONTAINERS = frozenset(
    "_embedded articles bookmarks children collections data documents entries folders items "
    "links list lists pages posts records results roots".split()
)
_RECORD_KEYS = frozenset({"url", "uri", "href", "link", "text", "html", "itemtype"})
_POCKET_COLLECTION = frozenset({"slug", "title", "items"})
_FOLDER_TABLES = ("lists", "collections", "folders")
_FIREFOX_FOLDER, _FIREFOX_LINE = "text/x-moz-place-container", "text/x-moz-place-separator"


def read_json(file: InputFile) -> Iterator[Item]:
    yield from read_export(load_json(file))


def load_json(file: InputFile) -> object:
    try:
        return json.loads(file.read_whole())
    except json.JSONDecodeError as error:
        raise InputError(
            "not valid JSON at line {0}: {1}", error.lineno, Foreign(error.msg)
        ) from None
    except (ValueError, RecursionError):
        raise InputError("not valid JSON in UTF-8") from None


def is_container(value: object) -> bool:
    """Tell whether a JSON object holds records, and is none itself."""
    if not isinstance(value, dict) or not (value.keys() & _CONTAINERS or _is_firefoxs(value)):
        return False
    if not _RECORD_KEYS.isdisjoint(map(str.lower, flattened(value))):
        return False
    may_be_empty = _is_firefoxs(value) or value.keys() & {"children", "bookmarks"}
    return bool(may_be_empty or value.get("links") == []) or any(
        _holds_objects(value[key]) for key in value.keys() & _CONTAINERS
    )


def _is_firefoxs(folder: Json) -> bool:
    return folder.get("type") == _FIREFOX_FOLDER


def _holds_objects(value: object) -> bool:
    if isinstance(value, dict):
        values = list(value.values())
        is_keyed_list = all(isinstance(each, dict) for each in values)
        return bool(values) and (is_keyed_list or is_container(value))
    return isinstance(value, list) and any(isinstance(each, dict) for each in value)


def read_export(document: object) -> Iterator[Item]:
    export = _Export(document)
    records = export.records
    reader = JsonRecords(records[:SAMPLE_RECORDS], lambda: records, is_export=True)
    is_empty = document in ([], {})
    if not (reader.lists_pages or export.folders or is_empty):
        raise InputError(NO_PAGES)
    yield from folder_items(export.folders)
    for record in records:
        yield from reader.items(None, record)
    yield from reader.remarks()
    yield UnreadFields(sorted(export.unread))


class _Export:
    """A document's records, each with the folders that it is in as its `folder`."""

    def __init__(self, document: object) -> None:
        self.records: list[object] = []
        self.folders: list[Folder] = []
        self.unread: set[str] = set()
        self._paths = _folder_table(document) if isinstance(document, dict) else {}
        if is_container(document):
            self._open(document, self._own_folder(document))
        else:
            self._walk(document if isinstance(document, list) else [document], ())
        if self.folders and self.records and isinstance(first := self.records[0], dict):
            # The first records show the file's fields, and may all be outside the folders.
            first.setdefault("folder", [])

    def _own_folder(self, document: Any) -> Folder:
        """Pocket gives each collection a file. Any other file's title is no class."""
        return self._folder_of(document, ()) if _POCKET_COLLECTION.issubset(document) else ()

    def _walk(self, entries: Iterable[Any], folder: Folder, *, are_roots: bool = False) -> None:
        for entry in entries:
            if isinstance(entry, str) and is_web(entry):
                self._add({"url": entry}, folder)
            elif not isinstance(entry, dict):
                self.records.append(entry)
            elif is_container(entry):
                self._open(entry, folder if are_roots else self._folder_of(entry, folder))
            elif entry.get("type") != _FIREFOX_LINE:
                self._add(entry, folder)

    def _open(self, container: Any, folder: Folder) -> None:
        for key, held in container.items():
            if key not in _CONTAINERS or (key in _FOLDER_TABLES and isinstance(held, dict)):
                if held and isinstance(held, list | dict):
                    self.unread.add(key)
            elif isinstance(held, dict) and is_container(held):
                self._open(held, folder)
            elif isinstance(held, dict):
                # Chrome's roots are its own folders.
                entries = [each for each in held.values() if isinstance(each, dict)]
                self._walk(entries, folder, are_roots=key == "roots")
            elif isinstance(held, list) and key in _FOLDER_TABLES:
                for entry in filter(_is_folder, held):
                    self._open(entry, self._folder_of(entry, folder))
            elif isinstance(held, list):
                self._walk(held, folder)

    def _folder_of(self, entry: Json, above: Folder) -> Folder:
        name = _name(entry)
        # Firefox marks its own folders as roots, and pads their ids.
        is_root = "root" in entry or str(entry.get("guid")).endswith("____")
        if not name or is_root or (not above and is_own_top_folder(name, "linkwarden")):
            return above
        folder = self._paths.get(str(entry.get("id"))) or (*above, name)
        check_levels(folder)
        self.folders.append(folder)
        return folder

    def _add(self, record: Json, folder: Folder) -> None:
        folders = [folder] if folder else []
        for key in _FOLDER_TABLES:
            if isinstance(record.get(key), list) and (self._paths or not record[key]):
                folders += filter(None, (self._paths.get(str(each)) for each in record.pop(key)))
        if folders:
            record["folder"] = list(map(written_path, folders))
        self.records.append(record)


def _name(folder: Json) -> str:
    return str(folder.get("name") or folder.get("title") or "").strip()


def _is_folder(entry: object) -> bool:
    """Tell a folder from one of Karakeep's saved searches."""
    return isinstance(entry, dict) and entry.get("type") != "smart"


def _folder_table(document: Json) -> dict[str, Folder]:
    """Read the folders that an export lists with ids and parents. Gives their paths, by id."""
    tables = (document[key] for key in _FOLDER_TABLES if isinstance(document.get(key), list))
    listed = (entry for table in tables for entry in table if _is_folder(entry))
    by_id = {str(entry["id"]): entry for entry in listed if "id" in entry and _name(entry)}
    paths = {}
    for folder_id, entry in by_id.items():
        line = {folder_id: entry}
        while (parent := str(entry.get("parentId"))) in by_id and parent not in line:
            entry = line[parent] = by_id[parent]
        paths[folder_id] = tuple(map(_name, reversed(line.values())))
    return paths
