"""Fit the base models that need only sums over the pages, once for each fold and once for all."""

from collections.abc import Iterator

import numpy as np

from acird.method.arrays import Array
from acird.method.filing.base_models import BaseModels
from acird.method.filing.scorer import Batch, LinearModel, Scorer, SvmScorer, TrainingSet
from acird.method.filing.scorers import all_scorers
from acird.method.filing.svm import class_emphasis
from acird.method.filing.training.plan import PLAN, Plan
from acird.method.filing.training.vectors import FOLDS, NAME_VIEWS, VECTORS
from acird.method.filing.training.workspace import Slot, Workspace
from acird.method.filing.views import View

# By fit. These base models still lack their SVMs.
PARTIAL_MODELS = Slot[BaseModels]("partial models")
EMPHASIS = Slot[Array]("emphasis")
CENTROIDS = Slot[LinearModel]("centroids")


def scorers_for(plan: Plan) -> list[Scorer | SvmScorer]:
    return [each for each in all_scorers() if plan.embedder or each.needs is not View.MEANING]


def count_fits(work: Workspace) -> int:
    return len(work.get(FOLDS).fits)


def fit_by_sums(work: Workspace, task: int) -> None:
    plan, folds = work.get(PLAN), work.get(FOLDS)
    fit = folds.fits[task]
    is_kept = folds.of_page != fit

    def batches(view: View) -> Iterator[Batch]:
        for shard in plan.shards:
            rows = plan.rows(shard)
            kept = np.flatnonzero(is_kept[rows])
            yield Batch(work.get(VECTORS.at(view, shard))[kept], plan.labels[rows][kept])

    training = TrainingSet(batches, plan.labels[np.flatnonzero(is_kept)], work.get(NAME_VIEWS))
    work.put(EMPHASIS.at(fit), class_emphasis(training))
    scorers = [each for each in scorers_for(plan) if isinstance(each, Scorer)]
    work.put(PARTIAL_MODELS.at(fit), BaseModels.fit(training, scorers))
    work.put(CENTROIDS.at(fit), training.shortlist)
