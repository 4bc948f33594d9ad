"""Give everything back. People's filings are kept apart from the model's."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from enum import StrEnum

from acird.formats.items import Exported
from acird.formats.statements import Statements
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.filing_rules import out_of_inboxes
from acird.storage.catalog.analyses import sized_batches
from acird.storage.catalog.contents import get_contents
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.filings import FiledBy, get_filings, rejected_in
from acird.storage.catalog.former_uris import Fate, get_former_uris
from acird.storage.catalog.page_parts import Content
from acird.storage.catalog.page_values import Origin
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.selections import exported_ids
from acird.storage.catalog.vocabularies import all_statements
from acird.urls import shown


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    BOOKMARKS = "bookmarks"
    SKOS = "skos"
    ANNIF = "annif"
    ANNIF_VOCABULARY = "annif-vocabulary"


def export(catalog: Catalog, form: ExportFormat, *, with_passwords: bool = True) -> Iterator[str]:
    """Write the directory as it is at one moment, in pieces."""
    with catalog.read(snapshot=True) as db:
        taxonomy = catalog.current(db).taxonomy
        listed = _pages(db, taxonomy, form)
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
            case ExportFormat.ANNIF:
                from acird.formats.annif import write_corpus

                yield from write_corpus(listed, taxonomy)
            case ExportFormat.ANNIF_VOCABULARY:
                from acird.formats.annif import write_vocabulary

                yield from write_vocabulary(taxonomy)
            case ExportFormat.SKOS:
                yield from _skos(db, taxonomy)


def _skos(db: Connection, taxonomy: Taxonomy) -> Iterator[str]:
    from acird.formats.skos_export import write_skos

    statements = Statements()
    for stored in all_statements(db):
        statements.add_all(Statements.from_json(stored))
    by_people = {
        uri: each for uri, each in get_former_uris(db).items() if each.fate != Fate.REPLACED
    }
    merged = {
        uri for uri, each in by_people.items() if each.fate == Fate.MERGED and each.successor_id
    }
    return write_skos(taxonomy, statements, merged, by_people.keys() - merged)


def _pages(db: Connection, taxonomy: Taxonomy, form: ExportFormat) -> Iterator[Exported]:
    for ids in sized_batches(db, exported_ids(db)):
        pages, filings = get_pages(db, ids), get_filings(db, ids)
        contents = {}
        if form in (ExportFormat.JSONL, ExportFormat.ANNIF):
            contents = get_contents(db, {page.content for page in pages.values()})
        for page in map(pages.__getitem__, ids):
            by_model = [each for each in filings[page.id] if each.source == FiledBy.MODEL]
            by_people = [each for each in filings[page.id] if each.source != FiledBy.MODEL]
            # Bookmarks show the model's filings as folders too, so there they also empty an inbox.
            counted = by_people + by_model if form is ExportFormat.BOOKMARKS else by_people
            counted = out_of_inboxes(counted, taxonomy)
            content = contents.get(page.content, Content())
            yield Exported(
                url=page.url,
                title=page.given_title,
                page_title=page.title if page.content and not page.given_title else "",
                description=page.description,
                tags=page.tags,
                saved=None if page.saved_at is None else datetime.fromtimestamp(page.saved_at, UTC),
                text=content.text,
                html=content.html,
                fetched=page.checked_at is not None and not page.supplied,
                found=page.origin == Origin.FOUND,
                classes=taxonomy.paths(each.class_id for each in counted if each.is_by_people),
                rejected=taxonomy.paths(rejected_in(by_people)),
                model_classes=taxonomy.paths(each.class_id for each in by_model),
            )
