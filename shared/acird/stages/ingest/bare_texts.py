"""Store texts that come with no address."""

from collections.abc import Sequence
from typing import NamedTuple

from acird.errors import UnknownUriError
from acird.formats.records import Page, Record
from acird.logs import log
from acird.runtime.system import System
from acird.stages.ingest.intake import submit_records
from acird.urls import text_address


class FiledText(NamedTuple):
    page: Page
    class_uris: Sequence[str]


def submit_filed_texts(system: System, texts: Sequence[FiledText], who: str) -> None:
    """Store texts to learn from. Those with no words or no known class teach nothing, and are left out.

    Catalogues hold retired subjects, so an unknown URI is refused only when no URI is known.
    """
    with system.catalog.read() as db:
        taxonomy = system.catalog.current(db).taxonomy
    class_ids = {uri: taxonomy.with_uri(uri) for text in texts for uri in text.class_uris}
    if unknown := [uri[:200] for uri, class_id in class_ids.items() if class_id is None]:
        if len(unknown) == len(class_ids):
            raise UnknownUriError(unknown[0])
        log.warning("unknown subjects left out", extra={"count": len(unknown), "first": unknown[0]})
    records = []
    for page, uris in texts:
        paths = taxonomy.paths(filter(None, map(class_ids.get, uris)))
        if paths and page.has_words:
            words = f"{page.description} {page.text or ''}".split()
            given = {"url": text_address(page.title, " ".join(words)), "classes": paths}
            records.append(Record.read(page.model_dump(exclude_none=True) | given))
    if records:
        submit_records(system, records, who)
