"""The links, headings and lists in an exported HTML file, in the order in which they stand.

Exports leave their tags open, and put raw markup in titles and notes: parsed whole, one `<script>`
would hide every later link. So the file is first cut into entries, which also keeps memory flat.
Beautiful Soup reads the titles and notes that hold markup. For every link, it would double the time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from html import escape, unescape
from html.entities import html5
from typing import NamedTuple, cast

from w3lib.encoding import html_body_declared_encoding, html_to_unicode

from acird import limits
from acird.errors import LimitError
from acird.formats.input_file import InputFile

_CHUNK_CHARACTERS = 1_000_000


def _pattern(written: str) -> re.Pattern[str]:
    return re.compile(written, re.IGNORECASE)


_MARK = _pattern(
    r"<(?:(?P<item>dt|li)\b[^<>]*>\s*+(?:<(?:p|b|img)\b[^<>]*>\s*+)*+<)?(?P<tag>a(?=\s)|h[1-3]\b|/?dl\b|dd\b)"
)
_LAST_ITEM = _pattern(r"(?s:.*)(<(?:dt|li)>\s*+<(?:a|h3)[\s>])")
_COMMENTED_OUT = _pattern(r"(?m)^[ \t]*+<!--(?=[^\n]*-->)(?:(?!-->)[^\n])*+-->")
_TITLE_END = _pattern(r"</(?:a|h[1-3])\s*>")
_DATED_LINK = _pattern(r"<a\s[^<>]*(?:add_date|time_added)=")
_NAMES_LIST = _pattern(r"<h3[^<>]*>[^<]*</h3>\s*<dl")
_BORDERS_ENTRIES = _pattern(
    r"</?dl[^<>]*>(?:\s|</?p>|</d[dt]>|<hr>)*+(?:<dt[^<>]*>\s*<(?:a|h3)|</?dl|</html|</body|\Z)"
)
_ATTRIBUTE = _pattern(r"""\s*+([\w:.-]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"'=>][^\s>]*+))?""")
_START_TAG = _pattern(rf"</?\w+((?:{_ATTRIBUTE.pattern})*+)[^>]*+>?")
_AMPERSAND = _pattern(r"&(?!#\d{1,7};|#x[\da-f]{1,6};)(\w{1,32};)?")
_ANGLE = _pattern(r"<(?:/?([a-z]\w*+)(?:\s[^<>]*+)?/?>)?")
_OPENED, _CLOSED = _pattern(r"<(\w+)"), _pattern(r"</(\w+)")
_INLINE = frozenset("a b big code del em font i ins kbd mark s small span strong sub sup u".split())
_BLOCKS = frozenset("blockquote div dl h1 h2 h3 h4 h5 h6 ol pre table td th tr ul".split())
# In a note these need no end tag, or are what closes the entry.
_BREAKS = frozenset("body dd dt hr html li p".split())
_BREAK = "\x00"
_LINE_BREAK = _pattern(r"<br\s*/?>\r?\n?")


class Kind(Enum):
    LINK = auto()
    FOLDER = auto()
    HEADING = auto()
    LIST_START = auto()
    LIST_END = auto()


_KINDS = {"a": Kind.LINK, "h3": Kind.FOLDER, "dl": Kind.LIST_START, "/dl": Kind.LIST_END}


@dataclass
class RawEntry:
    """An entry's markup: from its start tag to its note, and then its note."""

    kind: Kind
    line: int
    head: list[str] = field(default_factory=list)
    note: list[str] | None = None
    is_in_title: bool = False
    has_list_in_note: bool = False

    @property
    def is_in_text(self) -> bool:
        return self.is_in_title or self.note is not None


class Entry(NamedTuple):
    kind: Kind
    line: int
    attributes: dict[str, str]
    title: str
    note: str


def raw_entries(file: InputFile) -> Iterator[RawEntry]:
    """Cut a file into entries. A tag inside a title or a note starts none, unless it clearly does."""
    entry, line = None, 1
    for chunk in _chunks(file):
        marks = list(_MARK.finditer(chunk))
        ends = [mark.start() for mark in marks] + [len(chunk)]
        line += chunk.count("\n", 0, ends[0])
        for mark, end in zip(marks, ends[1:], strict=True):
            tag, piece = mark["tag"].lower(), chunk[mark.start() : end]
            if tag != "dd" and (entry is None or not entry.is_in_text or _starts(mark, entry)):
                if entry:
                    yield entry
                kind = _KINDS.get(tag, Kind.HEADING)
                entry = RawEntry(kind, line, is_in_title=not tag.endswith("dl"))
                _extend(entry, chunk[mark.start("tag") - 1 : end])
            elif entry and tag == "dd" and _starts_note(piece, entry):
                entry.note, entry.is_in_title = [piece.partition(">")[2]], False
            elif entry:
                entry.has_list_in_note |= tag == "dl"
                _extend(entry, piece)
            line += piece.count("\n")
    if entry:
        yield entry


def _chunks(file: InputFile) -> Iterator[str]:
    """Yield the file's text in parts that end where a link or a folder begins."""
    is_declared = html_body_declared_encoding(file.head) is not None
    encoding = html_to_unicode("", file.head)[0] if is_declared else file.encoding
    held = ""
    with file.open_text(encoding) as stream:
        while more := stream.read(_CHUNK_CHARACTERS):
            held = _COMMENTED_OUT.sub("", held + more.replace("\x00", " "))
            if last := _LAST_ITEM.match(held):
                yield held[: last.start(1)]
                held = held[last.start(1) :]
            if len(held) > limits.LINE_BYTES:
                raise LimitError("an entry is past the limit of {0} MB", limits.LINE_BYTES // 10**6)
    yield held


def _starts(mark: re.Match[str], entry: RawEntry) -> bool:
    """Tell whether a tag in the middle of an entry's text starts the next entry all the same."""
    text, at, tag = mark.string, mark.start("tag") - 1, mark["tag"].lower()
    if tag == "dl":
        return entry.kind is Kind.FOLDER and bool(_BORDERS_ENTRIES.match(text, at))
    if tag == "/dl":
        ends_own_list = entry.has_list_in_note and text[at : at + 8].lower() != "</dl><p>"
        return not ends_own_list and bool(_BORDERS_ENTRIES.match(text, at))
    item = (mark["item"] or "").lower()
    is_listed = item == "dt" or (item == "li" and entry.note is None)
    return is_listed or bool(_DATED_LINK.match(text, at) or _NAMES_LIST.match(text, at))


def _starts_note(piece: str, entry: RawEntry) -> bool:
    is_part_of_title = entry.is_in_title and _TITLE_END.search(piece)
    return entry.note is None and entry.kind in (Kind.LINK, Kind.FOLDER) and not is_part_of_title


def _extend(entry: RawEntry, piece: str) -> None:
    (entry.head if entry.note is None else entry.note).append(piece)
    entry.is_in_title = entry.is_in_title and not _TITLE_END.search(piece)


def parsed(entry: RawEntry) -> Entry:
    """Read an entry's attributes, and its title and note as text."""
    head = "".join(entry.head)
    start = cast("re.Match[str]", _START_TAG.match(head))
    attributes = {
        name.lower(): unescaped(value[1:-1] if value.startswith(("'", '"')) else value)
        for name, value in _ATTRIBUTE.findall(start[1])
    }
    title = head[start.end() :]
    if ends := list(_TITLE_END.finditer(title)):
        title = title[: ends[-1].start()]
    note = _note_text("".join(entry.note)) if entry.note else ""
    return Entry(entry.kind, entry.line, attributes, _text_and_links(title, is_note=False)[0], note)


def _note_text(markup: str) -> str:
    """Give a note's text, and then the addresses that its links lead to."""
    text, addresses = _text_and_links(markup, is_note=True)
    text = "\n".join(filter(None, map(str.strip, text.split(_BREAK))))
    return "\n".join([text, *(each for each in dict.fromkeys(addresses) if each not in text)])


def _text_and_links(markup: str, *, is_note: bool) -> tuple[str, list[str]]:
    if "<" not in markup:
        return unescaped(markup), []
    # Imported late, since that takes as long as reading 2,000 links.
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(f"<p>{_tidied(markup, is_note=is_note)}</p>", "html.parser")
    return soup.text, [str(link.get("href", "")) for link in soup.find_all("a")]


def unescaped(text: str) -> str:
    """Turn whole character references into their characters."""
    return unescape(_escaped_ampersands(text)) if "&" in text else text


def _escaped_ampersands(markup: str) -> str:
    """Escape all but whole references: in an address, `&copy=2` is a parameter."""
    return _AMPERSAND.sub(lambda found: found[0] if found[1] in html5 else escape(found[0]), markup)


def _tidied(markup: str, *, is_note: bool) -> str:
    """Keep formatting as tags. Any other tag, or one that is never closed, is a word of the text."""
    markup = _escaped_ampersands(markup)
    closed = set(_OPENED.findall(markup.lower())) & set(_CLOSED.findall(markup.lower()))

    def tidy(found: re.Match[str]) -> str:
        name = (found[1] or "").lower()
        if is_note and (name in _BREAKS or name in _BLOCKS & closed):
            return _BREAK
        if name == "a" and is_note and found[0][1] != "/" and name in closed:
            return f"<a {cast('re.Match[str]', _START_TAG.match(found[0]))[1]} ></a>"
        if name in _INLINE & closed:
            return ""
        return found[0].replace("<", "&lt;")

    return _ANGLE.sub(tidy, _LINE_BREAK.sub("\n", markup))
