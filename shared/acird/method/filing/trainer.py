"""Train the default classifier, in steps whose tasks can run side by side.

Pages are held out by folds, to weigh and calibrate the scorers.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from acird.method.arrays import Array, Matrix, largest_per_row
from acird.method.filing.blend import rank
from acird.method.filing.classifier import Classifier
from acird.method.filing.decision import Choice
from acird.method.filing.diagnosis import Doubt, find_doubts, find_non_topics
from acird.method.filing.examples import Examples
from acird.method.filing.mentions import NameMatcher
from acird.method.filing.meta_model import HeldOut, MetaModel, fit_meta_model
from acird.method.filing.neighbours import INDEXED_WORDS
from acird.method.filing.training import fits, held_out, svms, vectors
from acird.method.filing.training.plan import CLASSES, NAMES, PLAN, Plan, taxonomy_in
from acird.method.filing.training.workspace import Workspace
from acird.method.filing.views import View
from acird.method.knowledge.corpus import Corpus
from acird.method.knowledge.taxonomy import Taxonomy

# A chosen bound on memory: the words kept of all pages together, to judge the classes by.
_MOST_WORDS = 12_000_000
# Fewer held-out pages cannot show whether embeddings help, so they are used. Set by judgement.
_ENOUGH_TO_COMPARE = 1_000


@dataclass(frozen=True)
class Trained:
    """The classifier, and what it made of each filed page while that page was held out."""

    classifier: Classifier
    held_out_labels: Sequence[Collection[int]]
    held_out: list[list[Choice]]
    held_out_filings: list[list[Choice]]
    doubts: list[Doubt]
    non_topics: list[int]


class Step(NamedTuple):
    """Tasks that need only the results of earlier steps. `count` says how many there are."""

    do: Callable[[Workspace, int], None]
    count: Callable[[Workspace], int]

    def run(self, work: Workspace, task: int) -> None:
        # One thread gives the same sums on every machine, and these products are small.
        with threadpool_limits(1):
            self.do(work, task)


def _count_shards(work: Workspace) -> int:
    return len(work.get(PLAN).shards)


# These come after `begin` and a `read_shard` for each shard, and before `finish`.
STEPS = {
    "features": Step(vectors.choose_features, lambda _: 1),
    "vectors": Step(vectors.make_vectors, _count_shards),
    "sums": Step(fits.fit_by_sums, fits.count_fits),
    "rivals": Step(svms.find_rivals, svms.count_rivalries),
    "groups": Step(svms.plan_groups, lambda _: 1),
    "svms": Step(svms.solve_group, svms.count_groups),
    "held out": Step(held_out.score_held_out, held_out.count_scorings),
}


def begin(work: Workspace, plan: Plan, names: Corpus, taxonomy: Taxonomy) -> None:
    """Set out what to learn. `names` has one page for each of the plan's classes."""
    work.put(PLAN, plan)
    work.put(NAMES, names)
    work.put(CLASSES, list(taxonomy))
    work.put(vectors.MATCHER, NameMatcher.of(names))


def run_steps(work: Workspace) -> None:
    """Do every task of every step, here."""
    with threadpool_limits(1):
        for step in STEPS.values():
            for task in range(step.count(work)):
                step.do(work, task)


def finish(work: Workspace, target: float) -> Trained:
    """Fit the meta-model, with thresholds for the `target` precision, and put the stack together."""
    with threadpool_limits(1):
        return _finish(work, target)


class Trainer:
    """Fits the classifier to people's filings in one process, as one shard.

    `names` has one page for each of `fileable_classes`, of which there must be some.
    """

    def __init__(self, examples: Examples, names: Corpus, taxonomy: Taxonomy) -> None:
        plan = Plan.of(examples.page_ids, examples.labels, examples.rejections, taxonomy, names)
        self._work = Workspace()
        begin(self._work, plan, names, taxonomy)
        vectors.read_shard(self._work, 0, examples.corpus)

    def train(self, target: float) -> Trained:
        run_steps(self._work)
        return finish(self._work, target)


def _finish(work: Workspace, target: float) -> Trained:
    plan, taxonomy = work.get(PLAN), taxonomy_in(work)
    rows, ways = held_out.gather_held_out(work)
    scorers = fits.scorers_for(plan)
    word_scorers = [scorer for scorer in scorers if scorer.needs is not View.MEANING]
    judged = ways[0]
    by_words = fit_meta_model(judged, word_scorers, taxonomy, target)
    meta_model = by_words
    embedder = ""
    if plan.embedder:
        with_meaning = fit_meta_model(ways[1], scorers, taxonomy, target)
        if len(rows) < _ENOUGH_TO_COMPARE or _is_clearly_better(
            _right_first(ways[1], with_meaning), _right_first(judged, by_words)
        ):
            judged = ways[1]
            meta_model = with_meaning
            embedder = plan.embedder

    choices, familiar, _ = meta_model.predict(judged.base_scores, judged.classes)
    words = _word_vectors(work, plan)
    filed = np.flatnonzero(plan.is_filed)
    classifier = Classifier(
        classes=plan.classes,
        space=work.get(vectors.SPACE),
        base_models=work.get(held_out.FINAL_MODELS),
        by_words=by_words,
        by_everything=meta_model,
        embedder=embedder,
        examples=largest_per_row(words[filed], INDEXED_WORDS).T.tocsr(),
        example_ids=plan.page_ids[filed],
        matcher=work.get(vectors.MATCHER),
    )
    return Trained(
        classifier=classifier,
        held_out_labels=judged.labels,
        held_out=choices,
        held_out_filings=[
            meta_model.thresholds.decide(ranked, taxonomy) if is_familiar else []
            for ranked, is_familiar in zip(choices, familiar, strict=True)
        ],
        doubts=find_doubts(plan.page_ids[rows], choices, judged.labels, taxonomy),
        non_topics=plan.classes[find_non_topics(words, plan.labels)].tolist(),
    )


def _word_vectors(work: Workspace, plan: Plan) -> Matrix:
    """All pages by their words: in a very large directory, by only the weightiest."""
    most = max(1, _MOST_WORDS // max(1, len(plan.page_ids)))
    shards = (vectors.sparse_vectors(work, View.WORDS, shard) for shard in plan.shards)
    return sparse.vstack([largest_per_row(each, most) for each in shards], format="csr")


def _right_first(held_out: HeldOut, meta_model: MetaModel) -> Array:
    """Whether each held-out page's first choice is right."""
    ranked = rank(held_out.base_scores, meta_model.blend)
    return held_out.is_chosen(ranked.classes[:, :1])


def _is_clearly_better(right: Array, other_right: Array) -> bool:
    """Whether `right` leads by more than a standard error, as in McNemar's test.

    This leaves out embeddings that only add noise.
    """
    lead = right.sum() - other_right.sum()
    disagreements = (right != other_right).sum()
    return bool(lead > np.sqrt(disagreements))
