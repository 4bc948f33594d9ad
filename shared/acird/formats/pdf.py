"""The text of a PDF."""

import re
from itertools import groupby
from typing import Any

import pypdfium2

from acird.errors import InputError
from acird.formats.file_types import ENCRYPTED, refuse_oversized
from acird.formats.titles import first_line, real_title

# PDFium marks most hyphens at a line's end itself, but not at a sheet's end, nor U+2010.
_MARK = "\x02"
_LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d])(?:[-\u2010\xad] *\n+|\ufffe)(?=[^\W\d])")
_BROKEN_WORD = re.compile(rf"\b(\w*+){_MARK}\n*(?=(\w*))")
_COMPOUND = re.compile(r"\b(\w++)-(?=(\w+))")
# A heading is looked for among the first sheet's first characters, and is this much taller than most.
_HEADING_WITHIN = 1_000
_HEADING_SCALE = 1.15


def read_pdf(content: bytes) -> str:
    """Return the text, with the document's title as its first line."""
    sheets: list[str] = []
    heading, size = "", 0
    try:
        with pypdfium2.PdfDocument(content) as document:
            stated = document.get_metadata_value("Title")
            for sheet in document:
                characters = sheet.get_textpage()
                if text := characters.get_text_bounded().strip():
                    if not sheets:
                        heading = _tallest_line(characters)
                    sheets.append(text)
                size += len(text)
                refuse_oversized(size)
                sheet.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(ENCRYPTED) from None
        raise InputError("the PDF cannot be read: {0}", error) from None
    text = _join_broken_words("\n\n".join(sheets).replace("\r\n", "\n"))
    if not any(map(str.isalnum, text)):
        raise InputError("the PDF has no text; if it is a scan, it needs OCR first")
    title = real_title([stated, _join_broken_words(heading)])
    return text if title in ("", first_line(text)) else f"{title}\n\n{text}"


def _join_broken_words(text: str) -> str:
    """Join "migra-tion". Keep the hyphen of "anti-Nazi", and of a word that has one elsewhere."""
    text = _LINE_END_HYPHEN.sub(_MARK, text)
    if _MARK not in text:
        return text
    compounds = set(_COMPOUND.findall(text.lower()))

    def mended(found: re.Match[str]) -> str:
        start, rest = found.groups()
        is_compound = (start.lower(), rest.lower()) in compounds or rest.istitle()
        return f"{start}-" if is_compound else start

    return _BROKEN_WORD.sub(mended, text).replace(_MARK, "")


def _tallest_line(characters: Any) -> str:
    """Return the first line in the largest type, with the lines that continue it, if it stands out."""
    lines: list[tuple[int, str]] = []
    heights: list[int] = []
    start = 0
    for line in characters.get_text_range()[:_HEADING_WITHIN].split("\r\n"):
        letters = [start + at for at, each in enumerate(line) if each.isalpha()]
        start += len(line) + 2
        # A drop capital is no heading, and the middle letter is never one.
        if len(letters) > 1 and letters[-1] < characters.count_chars():
            _, bottom, _, top = characters.get_charbox(letters[len(letters) // 2], loose=True)
            lines.append((round(top - bottom), line))
            heights += [lines[-1][0]] * len(letters)
    if not lines or max(heights) < _HEADING_SCALE * sorted(heights)[len(heights) // 2]:
        return ""
    runs, greatest = groupby(lines, key=lambda line: line[0]), max(heights)
    tallest = next(run for height, run in runs if height == greatest)
    return "\n".join(text for _, text in tallest)
