"""All that is learned from held-out pages: the blend, its calibration and the thresholds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from acird.method.arrays import Array, Matrix, values_at
from acird.method.filing.blend import Opinions, fit_blend, rank
from acird.method.filing.calibration import Calibration
from acird.method.filing.decision import Choice, Thresholds
from acird.method.filing.scorer import Scorer
from acird.method.knowledge.taxonomy import Taxonomy


class HeldOut(NamedTuple):
    """Rows of `chosen` mark people's classes, by their places in `classes`; `labels` has their ids."""

    opinions: Opinions
    chosen: Matrix
    labels: Sequence[Collection[int]]
    classes: Array


@dataclass(frozen=True)
class Judgement:
    blend: Array
    calibration: Calibration
    thresholds: Thresholds

    def choices(
        self, opinions: Opinions, classes: Array
    ) -> tuple[list[list[Choice]], Array, Array]:
        """Each page's choices, best first; whether the page is familiar; and the choices' places."""
        ranking = rank(opinions, self.blend)
        confidences = self.calibration.confidences(ranking)
        rows = zip(classes[ranking.classes].tolist(), confidences.tolist(), strict=True)
        return (
            [list(map(Choice, *row)) for row in rows],
            self.calibration.is_familiar(ranking),
            ranking.classes,
        )


def fit_judgement(
    held_out: HeldOut, scorers: Sequence[Scorer], taxonomy: Taxonomy, target: float
) -> Judgement:
    opinions, chosen = held_out.opinions, held_out.chosen
    blend = fit_blend(opinions, values_at(chosen, opinions.candidates) > 0, scorers)
    ranking = rank(opinions, blend)
    calibration = Calibration.fit(ranking, values_at(chosen, ranking.classes) > 0)
    cautious = Judgement(blend, calibration, Thresholds())
    # With pages in one class only, being right proves nothing.
    if len(set(chosen.indices.tolist())) < 2:
        return cautious
    choices = cautious.choices(opinions, held_out.classes)[0]
    return Judgement(blend, calibration, Thresholds.fit(choices, held_out.labels, taxonomy, target))
