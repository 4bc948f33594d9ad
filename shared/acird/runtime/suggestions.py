"""Ask the published model about pages."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, select

from acird.method.filing.suggestions import Verdict
from acird.method.text.analyser import Run
from acird.runtime.embeddings import all_embeddings, embedder_identity
from acird.runtime.system import Current, System
from acird.storage.catalog.analyses import decode_runs, get_runs, sized_batches
from acird.storage.catalog.bulk import among
from acird.storage.catalog.filings import Filing, get_filings, rejected_in
from acird.storage.catalog.models import Part, get_part
from acird.storage.catalog.tables import pages as page_table

if TYPE_CHECKING:
    from acird.method.arrays import Array
    from acird.method.filing.classifier import Classifier
    from acird.method.knowledge.corpus import Corpus


class PageText(NamedTuple):
    url: str
    site: str
    runs: Sequence[Run]
    embedding: "Array | None" = None
    id: int = 0


def load_classifier(system: System, version: int | None) -> "Classifier | None":
    """None until there is a model with classes to choose from."""

    def load() -> "Classifier | None":
        with system.catalog.read() as db:
            packed = get_part(db, version, Part.CLASSIFIER) if version else b""
        if not packed:
            return None
        from acird.storage.classifier_format import CLASSIFIER_FORMAT
        from acird.storage.packing import unpack

        classifier: Classifier = unpack(packed, CLASSIFIER_FORMAT)
        return classifier

    return system.cached("classifier", version, load)


def stored_pages(system: System, db: Connection, page_ids: Sequence[int]) -> Iterator[PageText]:
    """In order, a few at a time, leaving out any that were never analysed."""
    for ids in sized_batches(db, page_ids):
        query = select(*page_table.c["id", "url", "site"]).where(among(page_table.c.id, ids))
        places = {page_id: place for page_id, *place in db.execute(query)}
        runs, embeddings = get_runs(db, ids), all_embeddings(system, db, ids)
        for each in filter(runs.__contains__, ids):
            url, site = places[each]
            yield PageText(url, site, decode_runs(runs[each]), embeddings.get(each), each)


def corpus_of(system: System, current: Current, pages: Iterable[PageText]) -> "Corpus":
    from acird.method.knowledge.corpus import Corpus, PageWords

    address_words = current.analyser.address_words
    words = (
        PageWords(page.runs, address_words(page.url), page.site, page.embedding) for page in pages
    )
    return Corpus.of(words, embedder_identity(system))


def suggest_for_stored(
    system: System, page_ids: Sequence[int], *, explain: bool = False
) -> dict[int, Verdict]:
    with system.catalog.read(snapshot=True) as db:
        current, filings = system.current(db), get_filings(db, page_ids)
        return suggest(
            system, current, stored_pages(system, db, page_ids), filings, explain=explain
        )


def suggest(
    system: System,
    current: Current,
    pages: Iterable[PageText],
    filings: Mapping[int, Collection[Filing]],
    *,
    explain: bool = False,
) -> dict[int, Verdict]:
    remaining = iter(pages)
    if not (first := next(remaining, None)):
        return {}
    if not (classifier := load_classifier(system, current.state.model)):
        return {page.id: Verdict(usefulness=1) for page in chain([first], remaining)}
    ids: list[int] = []

    def noting_ids() -> Iterator[PageText]:
        for page in chain([first], remaining):
            ids.append(page.id)
            yield page

    corpus = corpus_of(system, current, noting_ids())
    rejected = [rejected_in(filings[each]) for each in ids]
    return dict(
        zip(
            ids,
            classifier.classify(corpus, current.taxonomy, rejected, explain=explain),
            strict=True,
        )
    )
