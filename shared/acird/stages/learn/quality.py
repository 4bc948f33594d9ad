"""Measure the directory's own quality, on a file of filed pages or by cross-validation."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.items import PageItem, Skip
from acird.formats.readers import read_items
from acird.formats.records import Record
from acird.method.evaluation.keywords import PROXY, proxy_keywords, score_keywords
from acird.method.evaluation.report import KeywordReport, Report, UnseenTrial
from acird.method.evaluation.trials import Trial, paper_keywords, splits
from acird.method.evaluation.unseen import unseen_trial
from acird.method.filing.classifier import Classifier
from acird.method.filing.examples import Examples
from acird.method.knowledge.keywords import keyword_key
from acird.method.knowledge.references import ClassFinder
from acird.method.knowledge.taxonomy import Taxonomy, taxonomy_of
from acird.method.text.analyser import Analysis
from acird.method.text.languages import get_language
from acird.stages.learn.class_pages import class_pages
from acird.stages.learn.filed_pages import load_examples, pages_to_learn, shard_starts
from acird.stages.retrieve.classification import (
    corpus_of_pages,
    paper_keywords_of,
    require_classifier,
)
from acird.stages.retrieve.given_pages import OnRefusal, analyse_given, raise_refusal
from acird.storage.catalog.database import Catalog, Current
from acird.storage.catalog.keyword_advice import get_keyword_advice

if TYPE_CHECKING:
    from acird.method.semantic.embedder import Embedder

# A chosen bound on memory.
_MOST_SHARDS = 2


def evaluate_on(
    catalog: Catalog,
    embedder: "Embedder | None",
    records: Iterable[Record],
    source: str,
    on_refusal: OnRefusal = raise_refusal,
) -> Report:
    """Judge the published model on pages with known classes."""
    with catalog.read() as db:
        current = catalog.current(db)
    classifier = require_classifier(catalog, current)
    tests, taxonomy = _examples_of(embedder, current, records, on_refusal)
    trial = Trial(taxonomy)
    trial.judge(tests, classifier, paper_keywords_of(catalog, current))
    return trial.report(source, current.state.target_precision)


def records_in(catalog: Catalog, file: InputFile, on_refusal: OnRefusal) -> Iterator[Record]:
    """Read a file's pages, with their classes as paths however the file names them.

    Old corpora name withdrawn subjects, so a class that is not found costs a page only that class.
    """
    with catalog.read() as db:
        finder = ClassFinder(catalog.current(db).taxonomy)
    for item in read_items(file):
        if isinstance(item, Skip):
            on_refusal(InputError(item.at(file.name)))
        elif isinstance(item, PageItem):
            for reference in item.references:
                try:
                    item.record.classes.append(finder.path_of(reference))
                except InputError as error:
                    on_refusal(InputError(Skip(item.line, str(error)).at(file.name)))
            yield item.record


def cross_validate(
    catalog: Catalog,
    embedder: "Embedder | None",
    folds: int = 5,
    *,
    by_site: bool = False,
    on_fold: Callable[[], object] = lambda: None,
) -> Report:
    if folds < 2:
        raise InputError("cross-validation needs at least 2 folds")
    current, examples = _filed_examples(catalog, embedder)
    trial, target = Trial(current.taxonomy), current.state.target_precision
    for training, tests in splits(examples, folds, by_site=by_site):
        classifier = _train(catalog, embedder, training, current.taxonomy)
        trial.judge(
            tests,
            classifier,
            paper_keywords(training, classifier.classes.tolist(), current.taxonomy),
        )
        on_fold()
    source = f"{folds}-fold cross-validation" + (", sites kept apart" if by_site else "")
    return trial.report(source, target)


def try_unseen_subjects(catalog: Catalog, embedder: "Embedder | None") -> UnseenTrial | None:
    """Measure the promise on the filed pages, with a third of the branches hidden from learning."""
    current, examples = _filed_examples(catalog, embedder)
    return unseen_trial(examples, current.taxonomy, partial(_train, catalog, embedder))


def _train(
    catalog: Catalog, embedder: "Embedder | None", examples: Examples, taxonomy: Taxonomy
) -> Classifier:
    from acird.method.filing.trainer import Trainer

    with catalog.read() as db:
        current = replace(catalog.current(db), taxonomy=taxonomy)
        advice = get_keyword_advice(db)
    names = class_pages(embedder, current, examples.labels, examples.corpus.main_language(), advice)
    return Trainer(examples, names, taxonomy).train(current.state.target_precision).classifier


def evaluate_keywords(
    catalog: Catalog,
    embedder: "Embedder | None",
    held_out: Iterable[Record] | None = None,
    lists: Mapping[str, Iterable[str]] | None = None,
    on_refusal: OnRefusal = raise_refusal,
) -> KeywordReport:
    """Against `lists` of keywords by class path, or else against a proxy from held-out pages."""
    current, examples = _filed_examples(catalog, embedder)
    taxonomy = current.taxonomy
    if lists is not None:
        language = get_language(examples.corpus.main_language())
        reference = {
            taxonomy.resolve(path): {
                keyword_key(current.analyser.words(term), language) for term in terms
            }
            for path, terms in lists.items()
        }
        return score_keywords(examples, taxonomy, reference, "the given keyword lists")
    if held_out is None:
        examples, tests = next(splits(examples, 2, by_site=False))
    else:
        tests, taxonomy = _examples_of(embedder, current, held_out, on_refusal)
    return score_keywords(examples, taxonomy, proxy_keywords(tests, taxonomy), PROXY)


def _filed_examples(catalog: Catalog, embedder: "Embedder | None") -> tuple[Current, Examples]:
    with catalog.read(snapshot=True) as db:
        current = catalog.current(db)
        if not (filed := pages_to_learn(db, current.taxonomy)):
            raise InputError("there are no filed pages to evaluate; import some first")
        # Evaluation runs in this one process. The pages' order is as good as random.
        starts = shard_starts(db, filed)
        if len(starts) > _MOST_SHARDS:
            filed = filed[: starts[_MOST_SHARDS]]
        return current, load_examples(embedder, db, current, filed)


def _examples_of(
    embedder: "Embedder | None", current: Current, records: Iterable[Record], on_refusal: OnRefusal
) -> tuple[Examples, Taxonomy]:
    """A class that the directory lacks still counts, as one that the model gets wrong."""
    paths: list[list[str]] = []

    def learned_paths(record: Record) -> list[str]:
        known = [(path, current.taxonomy.find(path)) for path in record.classes]
        return [p for p, found in known if found is None or current.taxonomy.is_learned(found)]

    def analysed() -> Iterable[tuple[Record, Analysis]]:
        filed = filter(learned_paths, records)
        for record, analysis in analyse_given(current.analyser, filed, on_refusal):
            paths.append(learned_paths(record))
            yield record, analysis

    corpus = corpus_of_pages(embedder, current, analysed())
    if not paths:
        raise InputError('no record has "classes" to compare with')
    taxonomy = taxonomy_of((path for own in paths for path in own), current.taxonomy)
    return Examples.of(corpus, [list(map(taxonomy.resolve, own)) for own in paths]), taxonomy
