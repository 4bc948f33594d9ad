"""Fit the SVMs: find each page's rival classes, part the work into groups, and solve each group."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from acird.method.arrays import (
    Array,
    Matrix,
    empty_matrix,
    indicator,
    keep_values,
    largest_per_row,
    matrix_of,
    row_slice,
)
from acird.method.filing.scorer import (
    CANDIDATES,
    LinearModel,
    SvmScorer,
    Target,
    emphasise,
    weights_per_class,
)
from acird.method.filing.svm import Problem, Svms, fit_svms
from acird.method.filing.training.fits import CENTROIDS, EMPHASIS, scorers_for
from acird.method.filing.training.plan import PLAN, Plan, taxonomy_in
from acird.method.filing.training.vectors import FOLDS, SIZES, Folds, sparse_vectors
from acird.method.filing.training.workspace import Slot, Workspace
from acird.method.filing.views import View
from acird.method.knowledge.taxonomy import Taxonomy

# Tuned on the training pages: how far the few members of a class, or a branch, are weighed up.
_CLASS_BALANCE = 0.5
_BRANCH_BALANCE = 0.25
# Short cuts for large directories, chosen for speed.
# A page is a rival to this many classes. A branch gathers those of all its classes, so needs fewer.
_CLASS_RIVALS = 16
_BRANCH_RIVALS = 6
# Features this faint in a page of length 1 cost time and teach next to nothing.
_FAINT = 0.012
# The tighter tolerance takes more passes, and gains little on many pages.
_TOLERANCE_WHEN_LARGE = 0.5
_TOLERANCE = 0.1
# Chosen bounds, in stored values. On memory: those of one problem, and of a group's different pages.
_PROBLEM_VALUES = 8_000_000
_GROUP_VALUES = 40_000_000
# On time: those of all a group's problems, which take a few seconds.
_GROUP_WORK = 200_000_000


@dataclass(frozen=True)
class Group:
    """Problems that one job solves. `sides` has a row for each: 1 at members, and -1 at rivals."""

    fit: int
    targets: Array
    sides: Matrix


@dataclass(frozen=True)
class Targets:
    """What the SVMs recognise. `of_class` gives, for each scorer, each class's target."""

    of_class: dict[str, Array]
    is_branch: Array
    most_weights: Array
    groups_of_fit: list[list[int]]


TARGETS = Slot[Targets]("targets")
# By fit and shard: the classes nearest to each page.
_NEAREST = Slot[Array]("nearest")
# By group.
_GROUP = Slot[Group]("group")
_SOLVED = Slot[Svms]("solved")


def count_rivalries(work: Workspace) -> int:
    plan = work.get(PLAN)
    return len(work.get(FOLDS).fits) * len(plan.shards)


def find_rivals(work: Workspace, task: int) -> None:
    """Find the classes that each of a fit's pages in one shard could be taken for.

    Fits cannot share these: a held-out page would make its neighbours rivals of its own class.
    """
    plan, folds = work.get(PLAN), work.get(FOLDS)
    place, shard = divmod(task, len(plan.shards))
    fit = folds.fits[place]
    kept = np.flatnonzero(_is_learned_by(fit, plan, folds)[plan.rows(shard)])
    pages = sparse_vectors(work, View.TOPIC, shard)[kept]
    nearest = work.get(CENTROIDS.at(fit)).best({View.TOPIC: pages}, CANDIDATES)
    work.put(_NEAREST.at(fit, shard), nearest.astype(np.int32))


def plan_groups(work: Workspace, _: int) -> None:
    """Set each SVM's problem for each fit, and part the problems into groups that fit in memory."""
    plan, folds, taxonomy = work.get(PLAN), work.get(FOLDS), taxonomy_in(work)
    wanted = {
        scorer.name: [scorer.target(taxonomy, each) for each in plan.classes.tolist()]
        for scorer in scorers_for(plan)
        if isinstance(scorer, SvmScorer)
    }
    # Neighbours in the tree share rivals, so a group of them needs few different pages.
    targets = sorted(
        {target for listed in wanted.values() for target in listed},
        key=lambda each: (taxonomy.path(each.class_id), each.is_branch),
    )
    as_class, in_branch = _targets_of_classes(plan, taxonomy, targets)
    members = plan.labels @ (as_class + in_branch)
    sizes = np.concatenate([work.get(SIZES.at(shard)) for shard in plan.shards])

    groups_of_fit: list[list[int]] = [[] for _ in range(folds.final + 1)]
    number = 0
    for fit in folds.fits:
        nearest = np.concatenate([work.get(_NEAREST.at(fit, shard)) for shard in plan.shards])
        rivals = partial(_rivals, plan, _is_learned_by(fit, plan, folds), nearest)
        near = (rivals(_CLASS_RIVALS) + plan.rejections) @ as_class
        near += rivals(_BRANCH_RIVALS) @ in_branch
        sides = _sides(members, near)
        for group in _groups(fit, keep_values(sides, folds.of_page[sides.indices] != fit), sizes):
            work.put(_GROUP.at(number), group)
            groups_of_fit[fit].append(number)
            number += 1
    place = {target: at for at, target in enumerate(targets)}
    of_class = {name: np.array([place[each] for each in listed]) for name, listed in wanted.items()}
    is_branch = np.array([target.is_branch for target in targets])
    most_weights = _most_weights(members.sum(axis=0), is_branch)
    work.put(TARGETS, Targets(of_class, is_branch, most_weights, groups_of_fit))


def count_groups(work: Workspace) -> int:
    return sum(map(len, work.get(TARGETS).groups_of_fit))


def solve_group(work: Workspace, number: int) -> None:
    """Gather the pages of a group's problems from all shards, and solve the problems."""
    plan, group = work.get(PLAN), work.get(_GROUP.at(number))
    emphasis, targets = work.get(EMPHASIS.at(group.fit)), work.get(TARGETS)
    is_needed = np.zeros(len(plan.page_ids), bool)
    is_needed[group.sides.indices] = True

    def needed_vectors(shard: int) -> Matrix:
        vectors = sparse_vectors(work, View.EVERYTHING, shard)
        vectors = emphasise(vectors[np.flatnonzero(is_needed[plan.rows(shard)])], emphasis)
        return keep_values(vectors, vectors.data >= _FAINT) if plan.is_large else vectors

    row_of_page = np.cumsum(is_needed) - 1
    problems = []
    for row, target in enumerate(group.targets):
        pages, sides = row_slice(group.sides, row)
        balance = _BRANCH_BALANCE if targets.is_branch[target] else _CLASS_BALANCE
        most = targets.most_weights[target]
        problems.append(Problem(row_of_page[pages], sides > 0, balance, most))
    tolerance = _TOLERANCE_WHEN_LARGE if plan.is_large else _TOLERANCE
    work.put(_SOLVED.at(number), fit_svms(map(needed_vectors, plan.shards), problems, tolerance))


def svm_models(work: Workspace, fit: int) -> dict[str, LinearModel]:
    """The base model of each SVM scorer. An SVM is the mean of the problems solved for its target."""
    targets, emphasis = work.get(TARGETS), work.get(EMPHASIS.at(fit))
    groups = targets.groups_of_fit[fit]
    solved = [work.get(_SOLVED.at(number)) for number in groups]
    owners = [owner for number in groups for owner in work.get(_GROUP.at(number)).targets.tolist()]
    problems_of_target = indicator([[owner] for owner in owners], len(targets.is_branch)).T.tocsr()
    rows = sparse.vstack(
        [empty_matrix(0, len(emphasis)), *(each.weights for each in solved)], "csr"
    )
    weights = problems_of_target @ rows
    biases = problems_of_target @ np.concatenate([[], *(each.biases for each in solved)])
    counts = problems_of_target.sum(axis=1)
    means = Svms.mean(largest_per_row(weights, targets.most_weights), biases, counts)
    # In a flat scheme a class is its own parent and top class, and one model serves for all three.
    distinct = {of_class.tobytes(): of_class for of_class in targets.of_class.values()}
    models = {key: means.model(of_class, emphasis) for key, of_class in distinct.items()}
    return {name: models[of_class.tobytes()] for name, of_class in targets.of_class.items()}


def _most_weights(member_counts: Array, is_branch: Array) -> Array:
    """How many weights each target's SVM may keep. Classes and branches each have their own room."""
    most = np.zeros(len(is_branch), int)
    for kind in (is_branch, ~is_branch):
        most[kind] = weights_per_class(member_counts[kind])
    return most


def _is_learned_by(fit: int, plan: Plan, folds: Folds) -> Array:
    is_learned: Array = plan.is_filed & (folds.of_page != fit)
    return is_learned


def _targets_of_classes(
    plan: Plan, taxonomy: Taxonomy, targets: list[Target]
) -> tuple[Matrix, Matrix]:
    """Classes by targets, twice: each class's own target, and the branches that it is in."""
    place = {target: at for at, target in enumerate(targets)}
    own, above = [], []
    for class_id in plan.classes.tolist():
        own.append([place[Target(class_id)]])
        branches = (Target(up, is_branch=True) for up in taxonomy.lineage(class_id))
        above.append([place[branch] for branch in branches if branch in place])
    return indicator(own, len(targets)), indicator(above, len(targets))


def _rivals(plan: Plan, has_nearest: Array, nearest: Array, count: int) -> Matrix:
    """Mark the `nearest` classes, as pages by classes. In a large directory, only the first `count`."""
    near = nearest[:, :count] if plan.is_large else nearest
    rows = np.flatnonzero(has_nearest).repeat(near.shape[1])
    return matrix_of(np.ones(near.size, np.float32), rows, near.ravel(), plan.labels.shape)


def _sides(members: Matrix, near: Matrix) -> Matrix:
    """Targets by pages: 1 at a target's members, and -1 at the other pages that are near it."""
    sides: Matrix = (2 * members.sign() - (members + near).sign()).astype(np.int8).T.tocsr()
    return sides


def _groups(fit: int, sides: Matrix, sizes: Array) -> Iterator[Group]:
    """Take the problems in order, and start a new group whenever one is full."""
    problems: list[tuple[int, Array, Array]] = []
    is_held = np.zeros(len(sizes), bool)
    values = effort = 0
    for target, pages, signs in _problems(sides, sizes):
        problems.append((target, pages, signs))
        effort += sizes[pages].sum()
        values += sizes[pages[~is_held[pages]]].sum()
        is_held[pages] = True
        if values + _PROBLEM_VALUES > _GROUP_VALUES or effort > _GROUP_WORK:
            yield _group(fit, problems, len(sizes))
            problems = []
            is_held[:] = False
            values = effort = 0
    if problems:
        yield _group(fit, problems, len(sizes))


def _problems(sides: Matrix, sizes: Array) -> Iterator[tuple[int, Array, Array]]:
    """The target, pages and sides of each problem. One that is too large is dealt into several."""
    for target in np.unique(sides.tocoo().row[sides.data > 0]).tolist():
        pages, signs = row_slice(sides, target)
        if sizes[pages].sum() <= _PROBLEM_VALUES:
            yield target, pages, signs
            continue
        # Each side gets half the room. The smaller goes round again, so that no problem lacks it.
        both = (np.flatnonzero(signs > 0), np.flatnonzero(signs < 0))
        hands = [max(1, math.ceil(2 * sizes[pages[side]].sum() / _PROBLEM_VALUES)) for side in both]
        for hand in range(max(hands)):
            dealt = [side[hand % count :: count] for side, count in zip(both, hands, strict=True)]
            chosen = np.sort(np.concatenate(dealt))
            yield target, pages[chosen], signs[chosen]


def _group(fit: int, problems: list[tuple[int, Array, Array]], page_count: int) -> Group:
    targets, pages, signs = zip(*problems, strict=True)
    starts = np.cumsum([0, *map(len, pages)], dtype=np.int32)
    parts = (np.concatenate(signs), np.concatenate(pages), starts)
    return Group(fit, np.array(targets), sparse.csr_array(parts, (len(targets), page_count)))
