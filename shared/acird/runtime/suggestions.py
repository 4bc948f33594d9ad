"""Ask the published model about pages."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from acird.method.filing.suggestions import Verdict
from acird.method.text.analyser import Run
from acird.runtime.audits import audited_least_confidence
from acird.runtime.embeddings import all_embeddings, identity_of
from acird.storage.catalog.advice import advice_since
from acird.storage.catalog.analyses import get_runs, sized_batches
from acird.storage.catalog.database import Catalog, Connection, Current
from acird.storage.catalog.filings import Filing, filed_in, get_filings, rejected_in
from acird.storage.catalog.models import Part, get_part, last_learned_at
from acird.storage.catalog.page_parts import decode_runs
from acird.storage.catalog.pages import get_pages

if TYPE_CHECKING:
    from acird.method.arrays import Array
    from acird.method.filing.classifier import Circumstances, Classifier
    from acird.method.filing.corrections import Corrections
    from acird.method.filing.crowd import Crowd
    from acird.method.knowledge.corpus import Corpus
    from acird.method.semantic.embedder import Embedder


# A chosen bound on the work after each answer. The next learning run takes in all of them.
_LATEST_ANSWERS = 100


class PageText(NamedTuple):
    url: str
    site: str
    runs: Sequence[Run]
    embedding: "Array | None" = None
    id: int = 0


def load_classifier(catalog: Catalog, version: int | None) -> "Classifier | None":
    """A model's classifier, or None until there is one with classes to choose from."""

    def read(version: int) -> bytes:
        with catalog.read() as db:
            return get_part(db, version, Part.CLASSIFIER)

    def load() -> "Classifier | None":
        if not version:
            return None
        # A process's first model takes as long to read as SciPy to import, so the two overlap.
        with ThreadPoolExecutor(1) as thread:
            reading = thread.submit(read, version)
            from acird.storage.classifier_format import CLASSIFIER_FORMAT
            from acird.storage.packing import unpack
        if not (packed := reading.result()):
            return None
        classifier: Classifier = unpack(packed, CLASSIFIER_FORMAT)
        return classifier

    return catalog.cache.get("classifier", version, load)


def load_circumstances(
    catalog: Catalog, current: Current, classifier: "Classifier"
) -> "Circumstances":
    """What has come to be known since the model was learned: the waiting pages, and the answers."""
    from acird.method.filing.classifier import Circumstances

    state = current.state
    with catalog.read(snapshot=True) as db:
        advice = advice_since(db, last_learned_at(db), _LATEST_ANSWERS)
        crowd = catalog.cache.get(
            "crowd", (state.model, state.survey.stamp), lambda: _stored_crowd(db, state.model)
        )
        corrections = catalog.cache.get(
            "corrections",
            (state.model, state.classes_stamp, tuple(advice)),
            lambda: _corrections(db, current, classifier, {page_id for _, page_id in advice}),
        )
        return Circumstances(crowd, corrections, audited_least_confidence(db))


def _stored_crowd(db: Connection, version: int | None) -> "Crowd":
    from acird.method.filing.crowd import Crowd
    from acird.storage.classifier_format import CROWD_FORMAT
    from acird.storage.packing import unpack

    packed = get_part(db, version or 0, Part.CROWD)
    crowd: Crowd = unpack(packed, CROWD_FORMAT) if packed else Crowd.empty()
    return crowd


def _corrections(
    db: Connection, current: Current, classifier: "Classifier", page_ids: Collection[int]
) -> "Corrections | None":
    from acird.method.filing.corrections import Answer

    filings = get_filings(db, page_ids)
    pages = list(stored_pages(None, db, sorted(page_ids)))
    answers = []
    for page in pages:
        learned = [each for each in filings[page.id] if current.taxonomy.is_learned(each.class_id)]
        filed = filed_in(each for each in learned if each.is_by_people)
        answers.append(Answer(page.id, filed, rejected_in(learned)))
    return classifier.corrections(corpus_of(None, current, pages), answers) if pages else None


def stored_pages(
    embedder: "Embedder | None", db: Connection, page_ids: Sequence[int]
) -> Iterator[PageText]:
    """Read pages' stored words in order, a few at a time, leaving out any that were never analysed."""
    for ids in sized_batches(db, page_ids):
        rows = get_pages(db, ids)
        runs, embeddings = get_runs(db, ids), all_embeddings(embedder, db, ids)
        for each in (each for each in ids if each in runs and each in rows):
            url, site = rows[each].url, rows[each].site
            yield PageText(url, site, decode_runs(runs[each]), embeddings.get(each), each)


def corpus_of(embedder: "Embedder | None", current: Current, pages: Iterable[PageText]) -> "Corpus":
    from acird.method.knowledge.corpus import Corpus, PageWords

    address_words = current.analyser.address_words
    words = (
        PageWords(page.runs, address_words(page.url), page.site, page.embedding) for page in pages
    )
    return Corpus.of(words, identity_of(embedder))


def suggest_for_stored(
    catalog: Catalog, embedder: "Embedder | None", page_ids: Sequence[int], *, explain: bool = False
) -> dict[int, Verdict]:
    with catalog.read(snapshot=True) as db:
        current, filings = catalog.current(db), get_filings(db, page_ids)
        return suggest(
            catalog,
            embedder,
            current,
            stored_pages(embedder, db, page_ids),
            filings,
            explain=explain,
        )


def suggest(
    catalog: Catalog,
    embedder: "Embedder | None",
    current: Current,
    pages: Iterable[PageText],
    filings: Mapping[int, Collection[Filing]],
    *,
    explain: bool = False,
) -> dict[int, Verdict]:
    remaining = iter(pages)
    if not (first := next(remaining, None)):
        return {}
    if not (classifier := load_classifier(catalog, current.state.model)):
        return {page.id: Verdict(usefulness=1) for page in chain([first], remaining)}
    ids: list[int] = []

    def noting_ids() -> Iterator[PageText]:
        for page in chain([first], remaining):
            ids.append(page.id)
            yield page

    corpus = corpus_of(embedder, current, noting_ids())
    rejected = [rejected_in(filings[each]) for each in ids]
    circumstances = load_circumstances(catalog, current, classifier)
    verdicts = classifier.classify(
        corpus, current.taxonomy, rejected, explain=explain, circumstances=circumstances
    )
    return dict(zip(ids, verdicts, strict=True))
