"""What a learning run found out about itself, and what it could not learn."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from acird.method.evaluation.measures import JudgedPage, build_report
from acird.method.evaluation.report import ModelSummary, Report
from acird.method.filing.decision import NEVER, pages_to_prove
from acird.method.filing.examples import Examples
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.taxonomy import Taxonomy

if TYPE_CHECKING:
    from acird.method.filing.trainer import Trained

_NAMED_CLASSES = 3
_FEW_PAGES = 3


def summarise(
    trained: "Trained | None", examples: Examples, taxonomy: Taxonomy, target: float
) -> tuple[ModelSummary, Report | None]:
    if trained is None:
        return ModelSummary(notes=["There is no class to learn."], target_precision=target), None
    outcomes = [
        JudgedPage(
            own, [c.class_id for c in ranked], ranked[0].confidence, [c.class_id for c in filed]
        )
        for own, ranked, filed in zip(
            trained.held_out_labels, trained.held_out, trained.held_out_filings, strict=True
        )
    ]
    source = "filed pages, each held out while the model was learned"
    report = (
        build_report(source, {Method.DEFAULT: outcomes}, taxonomy, target) if outcomes else None
    )
    classifier = trained.classifier
    summary = ModelSummary(
        pages=sum(map(bool, examples.labels)),
        classes=len(classifier.classes),
        top1=report and report.top1,
        automatic=report and report.automatic,
        target_precision=target,
        weights=dict(
            zip(
                classifier.base_models.scorers,
                classifier.by_everything.blend.round(2).tolist(),
                strict=True,
            )
        ),
        not_topics=taxonomy.paths(trained.non_topics),
        pages_needed=_pages_short(outcomes, target)
        * (classifier.by_everything.thresholds.first == NEVER),
        notes=list(_notes(trained, examples, outcomes, taxonomy, target)),
    )
    return summary, report


def _notes(
    trained: "Trained",
    examples: Examples,
    outcomes: list[JudgedPage],
    taxonomy: Taxonomy,
    target: float,
) -> Iterator[str]:
    sizes = Counter(class_id for own in examples.labels for class_id in own)
    classes = trained.classifier.classes.tolist()
    if not sizes:
        yield "No page is filed yet, so classes are suggested by their names alone."
    elif len(sizes) == 1:
        yield "All filed pages are in one class. Nothing is filed until another class has pages."
    if sizes and (empty := [each for each in classes if not sizes[each]]):
        yield f"Known only by name, having no pages: {_listed(empty, taxonomy)}."
    if small := [each for each in classes if 0 < sizes[each] <= _FEW_PAGES]:
        yield f"Barely known, from {_FEW_PAGES} pages or fewer: {_listed(small, taxonomy)}."
    if trained.non_topics:
        yield (
            f"Not a topic, as its pages have no subject in common: "
            f"{_listed(trained.non_topics, taxonomy)}. Make it manual only."
        )
    if trained.classifier.by_everything.thresholds.first == NEVER:
        yield (
            f"There is too little evidence to file pages at {target:.0%} precision. "
            f"File at least {_pages_short(outcomes, target)} more, or lower the target."
        )


def _pages_short(outcomes: list[JudgedPage], target: float) -> int:
    """At today's rate of sure and right first choices, how many more pages would show the target."""
    surest_first = sorted(outcomes, key=lambda each: -each.confidence)
    right = next(
        (n for n, o in enumerate(surest_first) if not o.is_right or o.confidence < 0.5),
        len(outcomes),
    )
    missing = max(1, pages_to_prove(target) - right)
    return min(max(missing, len(outcomes)), round(missing * (len(outcomes) + 1) / (right + 1)))


def _listed(class_ids: list[int], taxonomy: Taxonomy) -> str:
    paths = taxonomy.paths(class_ids)
    more = len(paths) - _NAMED_CLASSES
    return ", ".join(paths[:_NAMED_CLASSES]) + (f" and {more:,} more" if more > 0 else "")
