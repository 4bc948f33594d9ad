"""Complete the base models, and score pages with the ones that did not see them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from acird.method.arrays import Array, keep_values
from acird.method.filing.base_models import BaseModels, BaseScores
from acird.method.filing.meta_model import HeldOut
from acird.method.filing.training.fits import PARTIAL_MODELS, scorers_for
from acird.method.filing.training.plan import PLAN, Plan
from acird.method.filing.training.svms import svm_models
from acird.method.filing.training.vectors import (
    COUNTS,
    FOLDS,
    FOLDS_WITH_FEATURE,
    NAME_VIEWS,
    SPACE,
    VECTORS,
    WORD_COUNTS,
    Folds,
)
from acird.method.filing.training.workspace import Slot, Workspace
from acird.method.filing.views import MENTION_VIEWS, View

# A chosen bound on memory: only the fold's pages among the first so many are scored.
_MOST_PAGES = 120_000
_SHARDS_A_TASK = 3


@dataclass(frozen=True)
class Scored:
    """Held-out pages' rows, and their scores: by words, then with embeddings if there are any."""

    rows: Array
    ways: list[BaseScores]


FINAL_MODELS = Slot[BaseModels]("final models")
# By task.
_SCORED = Slot[list[Scored]]("scored")


def count_scorings(work: Workspace) -> int:
    return len(_scorings(work.get(PLAN), work.get(FOLDS)))


def score_held_out(work: Workspace, task: int) -> None:
    """Score one fold's pages in a few shards. The final fit has none to score, and is kept."""
    plan, folds, space = work.get(PLAN), work.get(FOLDS), work.get(SPACE)
    fit, shards = _scorings(plan, folds)[task]
    models = _base_models(work, plan, fit)
    if fit == folds.final:
        work.put(FINAL_MODELS, models)
    is_seen = _seen_features(work, plan, fit)
    is_held = (folds.of_page == fit) & plan.is_filed
    scored = []
    for shard in shards:
        held = np.flatnonzero(is_held[plan.rows(shard)])
        # A new page loses the features that training never saw, so a held-out one must too.
        counts = work.get(COUNTS.at(shard))[held]
        counts = keep_values(counts, is_seen[counts.indices])
        pages = space.views(counts)
        pages |= {view: work.get(VECTORS.at(view, shard))[held] for view in MENTION_VIEWS}
        known_share = space.word_counts(counts) / work.get(WORD_COUNTS.at(shard))[held]
        ways = [models.score(pages, known_share)]
        if plan.embedder:
            pages[View.MEANING] = work.get(VECTORS.at(View.MEANING, shard))[held]
            ways.append(models.score(pages, known_share))
        scored.append(Scored(held + plan.shard_starts[shard], ways))
    work.put(_SCORED.at(task), scored)


def gather_held_out(work: Workspace) -> tuple[Array, list[HeldOut]]:
    """The held-out pages' rows, and their scores: by words, then with embeddings if there are any."""
    plan = work.get(PLAN)
    parts = [part for task in range(count_scorings(work)) for part in work.get(_SCORED.at(task))]
    rows = np.concatenate([part.rows for part in parts])
    chosen, labels = plan.labels[rows], plan.class_ids(rows)
    held_outs = []
    for way in range(len(parts[0].ways)):
        # A stored named tuple comes back as a list.
        base_scores = BaseScores.joined([BaseScores(*part.ways[way]) for part in parts])
        held_outs.append(HeldOut(base_scores, chosen, labels, plan.classes))
    return rows, held_outs


def _scorings(plan: Plan, folds: Folds) -> list[tuple[int, list[int]]]:
    """The fit and the shards of each task."""
    shards = [shard for shard in plan.shards if plan.shard_starts[shard] < _MOST_PAGES]
    starts = range(0, len(shards), _SHARDS_A_TASK)
    held = [(fold, shards[at : at + _SHARDS_A_TASK]) for at in starts for fold in folds.held]
    # Scoring no pages still gives arrays of the right shape, and so the priors.
    return [(folds.final, [0]), *held]


def _base_models(work: Workspace, plan: Plan, fit: int) -> BaseModels:
    partial = work.get(PARTIAL_MODELS.at(fit))
    fitted = partial.scorers | svm_models(work, fit)
    return replace(partial, scorers={each.name: fitted[each.name] for each in scorers_for(plan)})


def _seen_features(work: Workspace, plan: Plan, fit: int) -> Array:
    """Whether each feature is in a class's name, or on a page that the fit learned from."""
    names = sparse.csr_array(work.get(NAME_VIEWS)[View.EVERYTHING])
    is_seen = np.zeros(names.shape[1], bool)
    is_seen[names.indices] = True
    for shard in plan.shards:
        is_seen |= (work.get(FOLDS_WITH_FEATURE.at(shard)) & ~np.uint8(1 << fit)) > 0
    return is_seen
