"""A folder of documents, whose subfolders are the classes; and one document by itself."""

import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from acird import limits
from acird.errors import InputError
from acird.formats import cap, file_types
from acird.formats.annif import SUBJECT_SUFFIXES, read_json_document, read_subjects, subject_file_of
from acird.formats.documents import Document, decode, read_document, read_text
from acird.formats.file_types import OFFICE_MAGIC, PDF_MAGIC, unknown_type
from acird.formats.input_file import InputFile
from acird.formats.items import Item, Skip, page_item, unread_item
from acird.formats.products import OMNIVORE_LISTS
from acird.formats.titles import first_line
from acird.messages import Foreign, Message
from acird.method.knowledge.paths import format_path

_PLAIN = (*file_types.TEXT, *file_types.MARKDOWN, *file_types.TABLES)
# Hidden files, and the locks that Office leaves beside open ones.
_HIDDEN = (".", "~$")


def read_folder(file: InputFile) -> Iterator[Item]:
    """Read each file under the cap, so that one past it costs only itself."""
    root = file.path
    if any(root.glob(OMNIVORE_LISTS)):
        raise InputError("this is an unpacked Omnivore export; import it as a zip archive")
    unreadable: list[OSError] = []
    for path, item in cap.each(partial(read_item, root), files_in(root, unreadable)):
        if isinstance(item, InputError):
            yield unread_item(str(path.relative_to(root)), path.as_uri(), item)
        else:
            yield item
    yield from (
        Skip(None, Message("{0}: {1}", error.filename, Foreign(error.strerror)))
        for error in unreadable
    )


def read_file(file: InputFile) -> Iterator[Item]:
    """Read one document by itself."""
    try:
        yield document_item(file)
    except InputError as error:
        yield unread_item("", "" if file.is_upload else file.path.as_uri(), error)


def document_item(
    file: InputFile, folders: Sequence[str] = (), subjects: Sequence[str] = ()
) -> Item:
    """Make a page of a document, which is filed in the class of its folders and by its subjects."""
    fields, url = _content(file), file.path.as_uri()
    if file.is_upload:
        # Unrelated uploads share names such as index.html.
        url = f"urn:upload:{hashlib.sha256(repr(fields).encode()).hexdigest()[:12]}:{file.name}"
    return page_item(None, {"url": url, "classes": format_path(folders), **fields}, subjects)


def is_hidden(name: str) -> bool:
    return name.startswith(_HIDDEN)


def document_fields(document: Document, untitled: str = "") -> dict[str, str | None]:
    """Return a document as the fields of a record."""
    if document.html is not None:
        return {"html": document.html}
    return {"title": first_line(document.text or "") or untitled, "text": document.text}


def files_in(root: Path, unreadable: list[OSError]) -> Iterator[Path]:
    for parent, folders, files in os.walk(root, onerror=unreadable.append):
        linked = [name for name in folders if Path(parent, name).is_symlink()]
        folders[:] = sorted(
            n for n in folders if not n.startswith(".") and not belongs_to_page(n, files)
        )
        names = {name for name in files + linked if not is_hidden(name)}
        beside = (Path(parent, each) for name in names if (each := subject_file_of(name, names)))
        subject_files = {path.name for path in beside if _subjects_in(path) is not None}
        yield from (Path(parent, name) for name in sorted(names - subject_files))


def _subjects_in(path: Path) -> list[str] | None:
    """Read the subjects that a file of an Annif corpus gives to the text beside it."""
    with suppress(InputError):
        if path.is_file() and not path.is_symlink():
            return read_subjects(InputFile(path))
    return None


def belongs_to_page(folder: str, files: Collection[str]) -> bool:
    """Tell whether this is the `<name>_files` in which a browser keeps a saved page's pictures."""
    page = folder.removesuffix("_files")
    return page != folder and any(page + suffix in files for suffix in file_types.HTML)


def read_item(root: Path, path: Path) -> Item:
    file, relative, url = InputFile(path), path.relative_to(root), path.as_uri()
    if path.is_symlink() or not path.is_file():
        return Skip(
            None, Message("{0}: links and special files are not followed", relative), is_error=False
        )
    if file.suffix == ".json" and (document := read_json_document(file)):
        return document
    if file.suffix not in file_types.DOCUMENTS:
        return unread_item(str(relative), url, unknown_type(file.suffix), is_error=False)
    beside = [path.with_suffix(suffix) for suffix in SUBJECT_SUFFIXES if path.suffix == ".txt"]
    subjects = next(filter(None, map(_subjects_in, beside)), [])
    return document_item(file, relative.parent.parts, subjects)


def _content(file: InputFile) -> dict[str, str | None]:
    content, name = file.read_whole(limits.PAGE_BYTES), Path(file.name).name
    is_binary = content.startswith((PDF_MAGIC, *OFFICE_MAGIC))
    if is_binary or file.suffix in file_types.BINARY:
        document = read_document(content, url=quote(name, errors="replace"))
    elif file.suffix in _PLAIN:
        with file.open_text() as stream:
            document = read_text(stream.read(), name)
    else:
        document = Document(html=decode(content))
    return document_fields(document, untitled=Path(name).stem)
