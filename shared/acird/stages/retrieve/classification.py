"""Suggest classes for pages, storing nothing."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import chain, islice
from typing import TYPE_CHECKING

from acird.errors import ConflictError, InputError
from acird.formats.records import Page
from acird.method.filing.suggestions import MOST_SUGGESTIONS, SUGGESTIONS, Suggestion, Verdict
from acird.method.knowledge.classes import Class
from acird.method.knowledge.keywords import Keyword, Method
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.analyser import Analysis
from acird.results import ClassPath, ClassPaths, PageLink, Result
from acird.runtime.page_links import link_to
from acird.runtime.suggestions import PageText, corpus_of, load_circumstances, load_classifier
from acird.stages.retrieve.given_pages import (
    OnRefusal,
    analyse_given,
    raise_refusal,
    start_analysing,
)
from acird.storage.catalog.database import Catalog, Current
from acird.storage.catalog.job_kinds import BATCH_BYTES
from acird.storage.catalog.model_keywords import get_keywords
from acird.storage.catalog.pages import get_pages
from acird.urls import site_of

if TYPE_CHECKING:
    from acird.method.filing.classifier import Circumstances, Classifier
    from acird.method.filing.recent import RecentPages
    from acird.method.knowledge.corpus import Corpus
    from acird.method.semantic.embedder import Embedder

# Chosen bounds: so many pages are judged as one crowd, and so many read at once.
_PAGES_TOGETHER = 2_000
_PAGES_AT_ONCE = 500
# Policy. Fewer pages are each judged among the stored pages that wait. They may come from anywhere,
# though, so some strangers are always reckoned with.
_LEAST_CROWD = 20
_LEAST_STRANGER_SHARE = 0.1


class SuggestedClass(Result):
    path: ClassPath
    confidence: float
    terms: list[str]
    id: int
    uri: str | None
    notation: str | None


class Classification(Result):
    """A page's suggestions. `filed` is where the page would go without asking.

    Unless `measured`, the confidences only order the suggestions, and are no chances.
    """

    url: str
    suggestions: list[SuggestedClass]
    filed: ClassPaths
    similar: list[PageLink] = []
    measured: bool
    fits_no_class: bool


def classify(
    catalog: Catalog,
    embedder: "Embedder | None",
    pages: Iterable[Page],
    method: Method = Method.DEFAULT,
    limit: int = SUGGESTIONS,
    on_refusal: OnRefusal = raise_refusal,
) -> Iterator[Classification]:
    """Give each page up to `limit` suggestions. One past the cap on parsing goes to `on_refusal`."""
    if not 1 <= limit <= MOST_SUGGESTIONS:
        raise InputError("the limit is from 1 to {0} suggestions", MOST_SUGGESTIONS)
    current, classifier, circumstances = _ready_to_judge(catalog)
    analysed = chain.from_iterable(
        analyse_given(current.analyser, batch, on_refusal) for batch in _in_batches(pages)
    )
    for urls, corpus in _in_crowds(embedder, current, analysed):
        if method is Method.PAPER:
            verdicts = _by_cosine(catalog, current, corpus, limit)
        elif len(corpus) < _LEAST_CROWD:
            recent = _recent_pages(catalog, current)
            verdicts = classifier.classify_few(
                recent, corpus, current.taxonomy, limit, circumstances
            )
        else:
            crowd = classifier.survey(corpus, circumstances.crowd.share)
            circumstances = circumstances._replace(crowd=crowd)
            judged = classifier.classify(
                corpus, current.taxonomy, explain=True, limit=limit, circumstances=circumstances
            )
            verdicts = list(judged)
        yield from describe_verdicts(catalog, current, urls, verdicts)


def rank_classes(
    catalog: Catalog, embedder: "Embedder | None", pages: Sequence[Page], limit: int
) -> list[list[tuple[Class, float]]]:
    """Give each page its best classes and their confidences, as `classify` would give it alone.

    Nothing is explained or filed, which makes this faster. A page with no words gets no class.
    """
    current, classifier, circumstances = _ready_to_judge(catalog)
    taxonomy, limit = current.taxonomy, min(limit, MOST_SUGGESTIONS)
    analysed = analyse_given(current.analyser, pages, raise_refusal)
    corpus = corpus_of_pages(embedder, current, analysed)
    verdicts = classifier.classify(corpus, taxonomy, limit=limit, circumstances=circumstances)
    return [
        [(taxonomy[each.class_id], each.confidence) for each in verdict.suggestions]
        if page.has_words
        else []
        for page, verdict in zip(pages, verdicts, strict=True)
    ]


def prepare_to_classify() -> None:
    """Spare a server's first request the loading of code. The model waits, since it may be large."""
    start_analysing()
    import_module("acird.storage.classifier_format")


def _ready_to_judge(catalog: Catalog) -> tuple[Current, "Classifier", "Circumstances"]:
    start_analysing()
    with catalog.read() as db:
        current = catalog.current(db)
    classifier = require_classifier(catalog, current)
    stored = load_circumstances(catalog, current, classifier)
    crowd = stored.crowd.with_share_at_least(_LEAST_STRANGER_SHARE)
    return current, classifier, stored._replace(crowd=crowd)


def _recent_pages(catalog: Catalog, current: Current) -> "RecentPages":
    from acird.method.filing.recent import RecentPages

    return catalog.cache.get("recent pages", current.state.model, RecentPages)


def _in_crowds(
    embedder: "Embedder | None", current: Current, analysed: Iterator[tuple[Page, Analysis]]
) -> Iterator[tuple[list[str], "Corpus"]]:
    """Yield the addresses and words of many pages at a time. The pages themselves are let go."""

    def noting_urls(urls: list[str]) -> Iterator[tuple[Page, Analysis]]:
        for page, analysis in islice(analysed, _PAGES_TOGETHER):
            urls.append(page.url)
            yield page, analysis

    while True:
        urls: list[str] = []
        corpus = corpus_of_pages(embedder, current, noting_urls(urls))
        if not urls:
            return
        yield urls, corpus


def describe_verdicts(
    catalog: Catalog, current: Current, urls: Sequence[str], verdicts: Sequence[Verdict]
) -> list[Classification]:
    with catalog.read() as db:
        rows = get_pages(db, {each for verdict in verdicts for each in verdict.similar_pages})
    links = {page.id: link_to(page) for page in rows.values()}
    path = current.taxonomy.path
    return [
        Classification(
            url=url,
            suggestions=[_described(each, current.taxonomy) for each in verdict.suggestions],
            filed=[path(each.class_id) for each in verdict.filed],
            similar=[links[each] for each in verdict.similar_pages if each in links],
            measured=verdict.is_measured,
            fits_no_class=verdict.is_stranger,
        )
        for url, verdict in zip(urls, verdicts, strict=True)
    ]


def _described(suggestion: Suggestion, taxonomy: Taxonomy) -> SuggestedClass:
    suggested = taxonomy[suggestion.class_id]
    return SuggestedClass(
        path=taxonomy.path(suggested.id),
        confidence=suggestion.confidence,
        terms=suggestion.terms,
        id=suggested.id,
        uri=suggested.uri,
        notation=suggested.code,
    )


def require_classifier(catalog: Catalog, current: Current) -> "Classifier":
    if classifier := load_classifier(catalog, current.state.model):
        return classifier
    if any(current.taxonomy.is_learned(each.id) for each in current.taxonomy):
        raise ConflictError("there is no model yet; run `acird learn`")
    raise ConflictError("there are no classes to choose from; import some filed pages first")


def corpus_of_pages(
    embedder: "Embedder | None", current: Current, pages: Iterable[tuple[Page, Analysis]]
) -> "Corpus":
    def text_of(page: Page, analysis: Analysis) -> PageText:
        embedding = embedder.embed_page(analysis.title, analysis.text) if embedder else None
        return PageText(page.url, site_of(page.url), analysis.runs, embedding)

    return corpus_of(embedder, current, (text_of(page, analysis) for page, analysis in pages))


def paper_keywords_of(catalog: Catalog, current: Current) -> dict[int, list[Keyword]]:
    classes = set(require_classifier(catalog, current).classes.tolist())
    with catalog.read() as db:
        return {
            class_id: stored
            for class_id, stored in get_keywords(db, current.state.model or 0, Method.PAPER)
            if class_id in classes and current.taxonomy.is_learned(class_id)
        }


def _in_batches(pages: Iterable[Page]) -> Iterator[list[Page]]:
    batch, size = [], 0
    for page in pages:
        batch.append(page)
        size += page.size
        if len(batch) >= _PAGES_AT_ONCE or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _by_cosine(catalog: Catalog, current: Current, corpus: "Corpus", limit: int) -> list[Verdict]:
    from acird.method.filing.paper import CosineClassifier

    version = (current.state.model, current.state.classes_stamp)
    cosine = catalog.cache.get(
        "cosine", version, lambda: CosineClassifier(paper_keywords_of(catalog, current))
    )
    return list(cosine.classify(corpus, explain=True, limit=limit))
