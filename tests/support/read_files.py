"""What the readers make of a file, as plain values."""

import io
import zipfile
from dataclasses import dataclass, field

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.items import ClassItem, PageItem, Remark, Skip, UnreadFields
from acird.formats.recognition import reader_called, reader_name


@dataclass
class ReadFile:
    pages: list[dict] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    refusal: str = ""

    @classmethod
    def of(cls, path):
        read, file = cls(), InputFile(path)
        try:
            for item in reader_called(reader_name(file))(file):
                read._take(item)
        except InputError as error:
            read.refusal = str(error)
        return read

    def _take(self, item):
        match item:
            case PageItem(_, record, references):
                record.classes += references
                page = record.model_dump(exclude_defaults=True)
                saved = {"saved": record.saved.date().isoformat()} if record.saved else {}
                self.pages.append(page | saved)
            case ClassItem(_, record):
                self.classes.append(record.key)
            case Skip():
                self.skips.append(item)
            case Remark(message):
                self.remarks.append(message)
            case UnreadFields(names):
                self.unread += names

    def column(self, key):
        return [page.get(key) for page in self.pages]


def zip_of(files, **options):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, **options) as archive:
        for name, held in files.items():
            archive.writestr(name, held)
    return content.getvalue()
