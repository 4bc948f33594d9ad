"""Files coming in and going out over HTTP."""

import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from fastapi import UploadFile
from fastapi.responses import FileResponse, StreamingResponse
from starlette.background import BackgroundTask

from acird.formats.input_file import InputFile
from acird.formats.readers import read_items
from acird.runtime.system import System
from acird.stages.ingest.imports import Importer, ImportOptions, ImportReport
from acird.stages.operate.backup import back_up
from acird.stages.operate.exports import ExportFormat, export
from acird.storage.catalog.database import Catalog

_DOWNLOADS = {
    ExportFormat.JSONL: ("acird.jsonl", "application/jsonl"),
    ExportFormat.CSV: ("acird.csv", "text/csv"),
    ExportFormat.BOOKMARKS: ("acird-bookmarks.html", "application/octet-stream"),
    ExportFormat.SKOS: ("acird.ttl", "text/turtle"),
    ExportFormat.ANNIF: ("acird-corpus.tsv", "text/tab-separated-values"),
    ExportFormat.ANNIF_VOCABULARY: ("acird-vocabulary.tsv", "text/tab-separated-values"),
}


def name_of(file: UploadFile) -> str:
    return "".join(filter(str.isprintable, Path(file.filename or "").name))[:200] or "upload"


def import_upload(system: System, file: UploadFile, options: ImportOptions) -> ImportReport:
    importer = Importer(system, options)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        with path.open("wb") as saved:
            shutil.copyfileobj(file.file, saved)
        importer.read(name_of(file), read_items(InputFile(path, name_of(file))))
    return importer.report


def download(catalog: Catalog, form: ExportFormat, *, with_passwords: bool) -> StreamingResponse:
    """Send the directory as a file.

    It is written out first, so that a slow reader holds no transaction open, and a failure is a 503.
    """
    name, media_type = _DOWNLOADS[form]
    spool = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    spool.writelines(
        piece.encode() for piece in export(catalog, form, with_passwords=with_passwords)
    )
    spool.seek(0)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    chunks = iter(lambda: spool.read(2**20), b"")
    return StreamingResponse(
        chunks, headers=headers, media_type=media_type, background=BackgroundTask(spool.close)
    )


def download_backup(catalog: Catalog) -> FileResponse:
    folder = tempfile.TemporaryDirectory()
    back_up(catalog, path := Path(folder.name, f"acird-{datetime.now(UTC):%Y-%m-%d}.backup"))
    return FileResponse(
        path,
        headers={"Cache-Control": "no-store"},
        media_type="application/gzip",
        filename=path.name,
        background=BackgroundTask(folder.cleanup),
    )
