"""What a learning run found out about itself, and what it could not learn."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from acird.method.evaluation.measures import JudgedPage, build_report
from acird.method.evaluation.outlook import pages_short
from acird.method.evaluation.report import ModelSummary, Report
from acird.method.filing.diagnosis import find_mixture
from acird.method.knowledge.classes import is_vocabulary_uri
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.taxonomy import Taxonomy

if TYPE_CHECKING:
    from acird.method.filing.trainer import Trained

# These shape the notes only: how many classes one names, and what counts as few pages.
_NAMED_CLASSES = 3
_FEW_PAGES = 3


def summarise(
    trained: "Trained | None", labels: Sequence[Sequence[int]], taxonomy: Taxonomy, target: float
) -> tuple[ModelSummary, Report | None]:
    """Sum up a trained model, and report on its held-out pages if there were any."""
    if trained is None:
        return ModelSummary(notes=["There is no class to learn."], target_precision=target), None
    held_out = list(_held_out_pages(trained))
    report = None
    if held_out:
        source = "filed pages, each held out while the model was learned"
        report = build_report(source, {Method.DEFAULT: held_out}, taxonomy, target)
    classifier = trained.classifier
    weights = classifier.by_everything.blend.round(2).tolist()
    mixed = _mixed_folders(trained, taxonomy)
    is_one_class = len({class_id for own in labels for class_id in own}) == 1
    needs_pages = not (_can_file(trained) or mixed or is_one_class)
    summary = ModelSummary(
        pages=sum(map(bool, labels)),
        classes=len(classifier.classes),
        top1=report and report.top1,
        automatic=report and report.automatic,
        target_precision=target,
        weights=dict(zip(classifier.base_models.scorers, weights, strict=True)),
        not_topics=taxonomy.paths(mixed),
        is_one_class=is_one_class,
        pages_needed=pages_short(report, target) if needs_pages else 0,
        notes=list(_notes(trained, labels, report, taxonomy, target)),
    )
    return summary, report


def _can_file(trained: "Trained") -> bool:
    """Whether the model files anything, if only in a broader class."""
    return any(trained.held_out_filings)


def _held_out_pages(trained: "Trained") -> Iterator[JudgedPage]:
    for own, ranked, filed in zip(
        trained.held_out_labels, trained.held_out, trained.held_out_filings, strict=True
    ):
        yield JudgedPage(
            truth=own,
            ranked=[choice.class_id for choice in ranked],
            confidence=ranked[0].confidence,
            filed=[choice.class_id for choice in filed],
        )


def _notes(
    trained: "Trained",
    labels: Sequence[Sequence[int]],
    report: Report | None,
    taxonomy: Taxonomy,
    target: float,
) -> Iterator[str]:
    """Tell people what the model could not learn, and why."""
    sizes = Counter(class_id for own in labels for class_id in own)
    classes = trained.classifier.classes.tolist()
    if not sizes:
        yield "No page is filed yet, so classes are suggested by their names alone."
    elif len(sizes) == 1:
        yield "All filed pages are in one class. Nothing is filed until another class has pages."
    if sizes and (empty := [each for each in classes if not sizes[each]]):
        yield f"Known only by name, having no pages: {_listed(empty, taxonomy)}."
    if small := [each for each in classes if 0 < sizes[each] <= _FEW_PAGES]:
        yield f"Barely known, from {_FEW_PAGES} pages or fewer: {_listed(small, taxonomy)}."
    can_file = _can_file(trained)
    if mixed := _mixed_folders(trained, taxonomy):
        harm = "it makes filing worse" if can_file else "that may be why nothing can be filed yet"
        otherwise = "leave it as it is" if can_file else "file more pages, or lower the target"
        commands = [f"`acird classes inbox {shlex.quote(path)}`" for path in taxonomy.paths(mixed)]
        yield (
            f"Perhaps not a topic, as the pages seem to share no subject: {_listed(mixed, taxonomy)}. "
            f"If such a class is a mixed folder, {harm}. "
            f"Then run {' and '.join(commands[:_NAMED_CLASSES])}, and those pages are filed by subject. "
            "With `manual` in place of `inbox`, they also stay where they are. "
            f"If it is a real subject, {otherwise}."
        )
    elif not can_file and len(sizes) != 1:
        yield (
            f"There is too little evidence to file pages at {target * 100:g}% precision. "
            f"File at least {pages_short(report, target)} more, or lower the target."
        )


def _mixed_folders(trained: "Trained", taxonomy: Taxonomy) -> list[int]:
    """The classes whose pages seem to share no subject. One that a scheme defines is never such."""
    mixed, filings = set(trained.non_topics), trained.held_out_filings
    if filings and all(filings):
        # Nothing is held back, so no class is to blame.
        return []
    # Hard subjects are confused with others too, so that counts only where most filing is held back.
    is_held_back = 2 * sum(map(bool, filings)) < len(filings)
    if is_held_back and (
        mixture := find_mixture(trained.held_out, trained.held_out_labels, taxonomy)
    ):
        mixed.add(mixture)
    return [
        each
        for each in sorted(mixed)
        if not (is_vocabulary_uri(taxonomy[each].uri) or taxonomy[each].code)
    ]


def _listed(class_ids: list[int], taxonomy: Taxonomy) -> str:
    paths = taxonomy.paths(class_ids)
    more = len(paths) - _NAMED_CLASSES
    return ", ".join(paths[:_NAMED_CLASSES]) + (f" and {more:,} more" if more > 0 else "")
