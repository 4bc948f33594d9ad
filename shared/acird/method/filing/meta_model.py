"""The second level of the stack, learned from held-out pages: blend, calibration and thresholds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from acird.method.arrays import Array, Matrix, values_at
from acird.method.filing.base_models import BaseScores
from acird.method.filing.baseline import Baseline
from acird.method.filing.blend import fit_blend, rank
from acird.method.filing.calibration import Calibration
from acird.method.filing.decision import Choice, Thresholds
from acird.method.filing.scorer import Scorer, SvmScorer
from acird.method.knowledge.taxonomy import Taxonomy


class HeldOut(NamedTuple):
    """Out-of-fold base scores of filed pages, with the classes that people chose.

    Rows of `chosen` mark those classes by their places in `classes`; `labels` has their ids.
    """

    base_scores: BaseScores
    chosen: Matrix
    labels: Sequence[Collection[int]]
    classes: Array

    def is_chosen(self, places: Array) -> Array:
        """Whether people chose each class in a page's row of `places`."""
        return values_at(self.chosen, places) > 0


class Predictions(NamedTuple):
    """Each page's choices, best first. `places` has their places among the classifier's classes."""

    choices: list[list[Choice]]
    is_familiar: Array
    places: Array


@dataclass(frozen=True)
class MetaModel:
    """Turns base scores into choices. `blend` has a weight for each scorer.

    The `thresholds` reach the `target` precision on known subjects. Without a `baseline`, strangers
    cannot be told.
    """

    blend: Array
    calibration: Calibration
    thresholds: Thresholds
    baseline: Baseline | None = None
    target: float = 0.9

    def predict(self, base_scores: BaseScores, classes: Array) -> Predictions:
        """Rank each page's candidates, and give each a calibrated confidence."""
        ranked = rank(base_scores, self.blend)
        class_ids = classes[ranked.classes].tolist()
        confidences = self.calibration.confidences(ranked).tolist()
        choices = [
            list(map(Choice, page_classes, page_confidences))
            for page_classes, page_confidences in zip(class_ids, confidences, strict=True)
        ]
        return Predictions(choices, self.calibration.is_familiar(ranked), ranked.classes)


def fit_meta_model(
    held_out: HeldOut, scorers: Sequence[Scorer | SvmScorer], taxonomy: Taxonomy, target: float
) -> MetaModel:
    """Fit the blend, then its calibration, then the thresholds that reach the `target` precision."""
    base_scores = held_out.base_scores
    blend = fit_blend(base_scores, held_out.is_chosen(base_scores.candidates), scorers)
    ranked = rank(base_scores, blend)
    truth = held_out.is_chosen(ranked.classes)
    calibration = Calibration.fit(ranked, truth)
    never_filing = MetaModel(blend, calibration, Thresholds())
    # With pages in one class only, being right proves nothing.
    if len(set(held_out.chosen.indices.tolist())) < 2:
        return never_filing
    choices = never_filing.predict(base_scores, held_out.classes).choices
    thresholds = Thresholds.fit(choices, held_out.labels, taxonomy, target)
    baseline = Baseline.fit(ranked, truth, len(held_out.classes))
    return replace(never_filing, thresholds=thresholds, baseline=baseline, target=target)
