"""Small binary files, built here."""

import io
import zipfile
import zlib
from pathlib import Path

import openpyxl
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

# Saved by LibreOffice, apart from the two PDFs that are named for their faults.
FILES = Path(__file__).with_name("files")
# 80 kB, whose tree takes gigabytes: every paragraph opens all the fonts before it again.
UNCLOSED_FONTS = "<body>" + "".join(f"<p><font color=#{n:06x}>line {n}" for n in range(2_500))
# Parsing takes minutes, and a count of its tags finds no depth.
HIDDEN_NESTING = "<div><!--</div>-->" * 400_000


def saved(name):
    return (FILES / name).read_bytes()


def with_part(archive, part, change):
    """A zip archive, such as an Office file, with one of its parts changed."""
    source = zipfile.ZipFile(io.BytesIO(archive))
    with zipfile.ZipFile(
        buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as copy:
        for name in source.namelist():
            copy.writestr(name, change(source.read(name)) if name == part else source.read(name))
    return buffer.getvalue()


def pdf_of(*lines, title=""):
    shown = " T* ".join(f"({line}) Tj" for line in lines)
    return pdf_drawing(f"BT /F1 12 Tf 14 TL 20 150 Td {shown} ET".encode(), title)


def inflating_pdf():
    """110 kB, which draws four million lines."""
    return pdf_drawing(b"1 1 m 2 2 l S\n" * 4_000_000)


def pdf_drawing(commands, title=""):
    content = zlib.compress(commands).decode("latin-1")
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(content)}/Filter/FlateDecode>>stream\n{content}\nendstream",
        f"<</Title({title})>>",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 5 0 R>>\n%%EOF".encode("latin-1")


def workbook_of(rows, *further_sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for further in further_sheets:
        sheet = book.create_sheet()
        for row in further:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def warc_of(responses):
    """From (address, status line, content type, body)."""
    writer = WARCWriter(buffer := io.BytesIO(), gzip=True)
    for url, status, content_type, body in responses:
        headers = StatusAndHeaders(status, [("Content-Type", content_type)], protocol="HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), http_headers=headers)
        )
    return buffer.getvalue()


# A picture and no text.
SCAN = pdf_drawing(b"q 9 0 0 9 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q")
