"""Ask the published model about pages."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from acird.catalog.analyses import decode_runs, get_runs
from acird.catalog.filings import Filing, get_filings, rejected_in
from acird.catalog.models import Part, get_part
from acird.catalog.pages import PageRow, get_pages
from acird.filing.suggestions import Verdict
from acird.pipeline.settling import is_filed_by_people
from acird.system import Current, System
from acird.text.analyser import Run

if TYPE_CHECKING:
    from acird.filing.classifier import Classifier
    from acird.knowledge.corpus import Corpus


class PageText(NamedTuple):
    url: str
    site: str
    runs: Sequence[Run]


def load_classifier(system: System, version: int | None) -> "Classifier | None":
    """None until there is a model with classes to choose from."""

    def load() -> "Classifier | None":
        with system.catalog.read() as db:
            packed = get_part(db, version, Part.CLASSIFIER) if version else b""
        if not packed:
            return None
        from acird.filing.classifier import PACKED_TYPES
        from acird.packing import unpack

        classifier: Classifier = unpack(packed, PACKED_TYPES)
        return classifier

    return system.cached("classifier", version, load)


def corpus_of(system: System, current: Current, pages: Iterable[PageText]) -> "Corpus":
    from acird.knowledge.corpus import Corpus, PageWords

    address_words = current.analyser.address_words
    return Corpus.of(PageWords(runs, address_words(url), site) for url, site, runs in pages)


def suggest_for_pages(
    system: System,
    current: Current,
    rows: Mapping[int, PageRow],
    runs: Mapping[int, Sequence[Run]],
    filings: Mapping[int, Collection[Filing]],
) -> dict[int, Verdict]:
    """Verdicts on those of the pages that people have not filed."""
    open_ids = [each for each in runs if not is_filed_by_people(filings[each], current.taxonomy)]
    return suggest(system, current, rows, {each: runs[each] for each in open_ids}, filings)


def suggest_for_stored(
    system: System, page_ids: Collection[int], *, explain: bool = False
) -> dict[int, Verdict]:
    with system.catalog.read(snapshot=True) as db:
        current, rows, filings = (
            system.current(db),
            get_pages(db, page_ids),
            get_filings(db, page_ids),
        )
        runs = {each: decode_runs(encoded) for each, encoded in get_runs(db, page_ids).items()}
    return suggest(system, current, rows, runs, filings, explain=explain)


def suggest(
    system: System,
    current: Current,
    rows: Mapping[int, PageRow],
    runs: Mapping[int, Sequence[Run]],
    filings: Mapping[int, Collection[Filing]],
    *,
    explain: bool = False,
) -> dict[int, Verdict]:
    if not runs or not (classifier := load_classifier(system, current.state.model)):
        return {each: Verdict(usefulness=1) for each in runs}
    corpus = corpus_of(
        system, current, (PageText(rows[i].url, rows[i].site, own) for i, own in runs.items())
    )
    rejected = [rejected_in(filings[each]) for each in runs]
    verdicts = classifier.classify(corpus, current.taxonomy, rejected, explain=explain)
    return dict(zip(runs, verdicts, strict=True))
