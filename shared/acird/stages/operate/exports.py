"""Give everything back. People's filings are kept apart from the model's."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum

from sqlalchemy import Connection, exists

from acird.formats.items import Exported
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.system import System
from acird.storage.catalog.analyses import sized_batches
from acird.storage.catalog.filings import FiledBy, get_filings, rejected_in
from acird.storage.catalog.pages import get_bodies, get_pages, page_ids
from acird.storage.catalog.tables import filings, pages
from acird.urls import shown


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    BOOKMARKS = "bookmarks"
    SKOS = "skos"


def export(system: System, form: ExportFormat, *, with_passwords: bool = True) -> Iterator[str]:
    """The directory at one moment, in pieces."""
    with system.catalog.read(snapshot=True) as db:
        taxonomy = system.current(db).taxonomy
        listed = _pages(db, taxonomy, with_bodies=form is ExportFormat.JSONL)
        if not with_passwords:
            listed = (replace(page, url=shown(page.url)) for page in listed)
        match form:
            case ExportFormat.JSONL:
                from acird.formats.jsonl import write_json_lines

                yield from write_json_lines(listed)
            case ExportFormat.CSV:
                from acird.formats.page_tables import write_csv

                yield from write_csv(listed)
            case ExportFormat.BOOKMARKS:
                from acird.formats.bookmarks import write_bookmarks

                yield from write_bookmarks(listed, taxonomy)
            case ExportFormat.SKOS:
                from acird.formats.skos import write_skos

                yield from write_skos(taxonomy)


def _pages(db: Connection, taxonomy: Taxonomy, *, with_bodies: bool) -> Iterator[Exported]:
    is_filed = exists().where(filings.c.page_id == pages.c.id)
    wanted = page_ids(
        db, pages.c.duplicate_of.is_(None), pages.c.visible | pages.c.listed | is_filed
    )
    for ids in sized_batches(db, wanted):
        rows, stored = get_pages(db, ids), get_filings(db, ids)
        bodies = get_bodies(db, ids) if with_bodies else {}
        for page_id in ids:
            row, own = rows[page_id], stored[page_id]
            text, html = bodies.get(page_id, (None, None))
            yield Exported(
                url=row.url,
                title=row.given_title or row.title,
                description=row.description,
                text=text,
                html=html,
                classes=taxonomy.paths(each.class_id for each in own if each.is_by_people),
                rejected=taxonomy.paths(rejected_in(own)),
                model_classes=taxonomy.paths(
                    each.class_id for each in own if each.source == FiledBy.MODEL
                ),
            )
