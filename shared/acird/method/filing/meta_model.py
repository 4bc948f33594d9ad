"""All that is learned from held-out pages: the blend, its calibration and the thresholds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from acird.method.arrays import Array, Matrix, values_at
from acird.method.filing.blend import BaseScores, fit_blend, rank
from acird.method.filing.calibration import Calibration
from acird.method.filing.decision import Choice, Thresholds
from acird.method.filing.scorer import Scorer
from acird.method.knowledge.taxonomy import Taxonomy


class HeldOut(NamedTuple):
    """Rows of `chosen` mark people's classes, by their places in `classes`; `labels` has their ids."""

    base_scores: BaseScores
    chosen: Matrix
    labels: Sequence[Collection[int]]
    classes: Array


@dataclass(frozen=True)
class MetaModel:
    blend: Array
    calibration: Calibration
    thresholds: Thresholds

    def choices(
        self, base_scores: BaseScores, classes: Array
    ) -> tuple[list[list[Choice]], Array, Array]:
        """Each page's choices, best first; whether the page is familiar; and the choices' places."""
        ranking = rank(base_scores, self.blend)
        confidences = self.calibration.confidences(ranking)
        rows = zip(classes[ranking.classes].tolist(), confidences.tolist(), strict=True)
        return (
            [list(map(Choice, *row)) for row in rows],
            self.calibration.is_familiar(ranking),
            ranking.classes,
        )


def fit_meta_model(
    held_out: HeldOut, scorers: Sequence[Scorer], taxonomy: Taxonomy, target: float
) -> MetaModel:
    base_scores, chosen = held_out.base_scores, held_out.chosen
    blend = fit_blend(base_scores, values_at(chosen, base_scores.candidates) > 0, scorers)
    ranking = rank(base_scores, blend)
    calibration = Calibration.fit(ranking, values_at(chosen, ranking.classes) > 0)
    cautious = MetaModel(blend, calibration, Thresholds())
    # With pages in one class only, being right proves nothing.
    if len(set(chosen.indices.tolist())) < 2:
        return cautious
    choices = cautious.choices(base_scores, held_out.classes)[0]
    return MetaModel(blend, calibration, Thresholds.fit(choices, held_out.labels, taxonomy, target))
