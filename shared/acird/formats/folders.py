"""A folder of HTML, text, Markdown and PDF files, whose subfolders are the classes."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from acird import limits
from acird.errors import InputError
from acird.formats.documents import Document, decode, first_line, read_document
from acird.formats.input_file import InputFile
from acird.formats.items import Item, Skip, page_item
from acird.method.knowledge.paths import format_path

_HTML = (".html", ".htm", ".xhtml")
_TEXT = (".txt", ".text", ".md", ".markdown", ".rst")


def read_folder(file: InputFile) -> Iterator[Item]:
    root = file.path.resolve()
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(root, onerror=unreadable.append):
        linked = [name for name in folders if Path(parent, name).is_symlink()]
        # Browsers keep a saved page's pictures and frames in `<name>_files`.
        folders[:] = sorted(
            n for n in folders if not n.startswith(".") and not _belongs_to_page(n, files)
        )
        for name in sorted(each for each in files + linked if not each.startswith(".")):
            path = Path(parent, name)
            yield _item(path, path.relative_to(root))
    yield from (Skip(None, f"{error.filename}: {error.strerror}") for error in unreadable)


def read_file(file: InputFile) -> Iterator[Item]:
    """One document by itself."""
    is_upload = file.name != str(file.path)
    fields, url = _content(file), file.path.resolve().as_uri()
    if is_upload:
        # Unrelated uploads share names such as index.html.
        url = f"urn:upload:{hashlib.sha256(repr(fields).encode()).hexdigest()[:12]}:{file.name}"
    yield page_item(None, {"url": url, **fields})


def _belongs_to_page(folder: str, files: list[str]) -> bool:
    return folder.endswith("_files") and any(folder[:-6] + suffix in files for suffix in _HTML)


def _item(path: Path, relative: Path) -> Item:
    file = InputFile(path)
    if path.is_symlink() or not path.is_file():
        return Skip(None, f"{relative}: links and special files are not followed", is_error=False)
    if file.suffix not in (*_HTML, *_TEXT, ".pdf"):
        return Skip(None, f"{relative}: not HTML, text, Markdown or PDF", is_error=False)
    try:
        fields = _content(file)
    except InputError as error:
        return Skip(None, f"{relative}: {error}")
    return page_item(
        None, {"url": path.as_uri(), "classes": format_path(relative.parent.parts), **fields}
    )


def _content(file: InputFile) -> dict[str, str | None]:
    content = file.read_whole(limits.PAGE_BYTES)
    if content.startswith(b"%PDF-") or file.suffix == ".pdf":
        document = read_document(content, "application/pdf")
    elif file.suffix in _TEXT:
        with file.open_text() as stream:
            document = Document(text=stream.read())
    else:
        return {"html": decode(content)}
    return {
        "title": first_line(document.text or "") or Path(file.name).stem,
        "text": document.text,
    }
