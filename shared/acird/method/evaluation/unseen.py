"""A trial of the precision promise in which a third of the subjects have no class."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from zlib import crc32

import numpy as np

from acird.method.arrays import evenly_spread
from acird.method.evaluation.measures import automatic_filing
from acird.method.evaluation.report import UnseenTrial
from acird.method.evaluation.trials import groups_and_strata, judged_page
from acird.method.filing.classifier import Circumstances, Classifier
from acird.method.filing.examples import Examples
from acird.method.filing.folds import assign_folds
from acird.method.knowledge.taxonomy import Taxonomy

# Chosen bounds on the work.
_MOST_LEARNED = 2_500
_MOST_TESTED = 1_500
# With fewer branches than this, the next level down is tried. Set by judgement.
_ENOUGH_BRANCHES = 6


def unseen_trial(
    examples: Examples, taxonomy: Taxonomy, train: Callable[[Examples, Taxonomy], Classifier]
) -> UnseenTrial | None:
    """Hide every third branch, learn from two thirds of the pages, and file the other third.

    Returns None if there are too few branches or pages.
    """
    branches = _branches(examples.labels, taxonomy)
    hidden = set(sorted(branches, key=lambda each: crc32(taxonomy.path(each).encode()))[::3])
    reduced = Taxonomy(
        replace(each, manual_only=True) if each.id in hidden else each for each in taxonomy
    )
    is_known = np.array([all(map(reduced.is_learned, own)) for own in examples.labels])
    is_stranger = np.array([not any(map(reduced.is_learned, own)) for own in examples.labels])
    is_test = assign_folds(*groups_and_strata(examples), 3) == 1
    # A page with only rejections counts as both, and one on both sides as neither.
    learned = np.flatnonzero(~is_test & is_known & ~is_stranger)
    tested = np.flatnonzero(is_test & (is_known != is_stranger))
    tested = tested[evenly_spread(len(tested), _MOST_TESTED)]
    if len(branches) < 3 or not (len(learned) and is_known[tested].any()):
        return None

    classifier = train(examples.take(learned[evenly_spread(len(learned), _MOST_LEARNED)]), reduced)
    tests = examples.take(tested)
    crowd = classifier.survey(tests.corpus)
    verdicts = classifier.classify(tests.corpus, reduced, circumstances=Circumstances(crowd))
    judged = list(map(judged_page, tests.labels, verdicts))
    known = [each for each, row in zip(judged, tested, strict=True) if is_known[row]]
    return UnseenTrial(
        hidden_branches=len(hidden),
        pages=len(tested),
        stranger_share=fmean(is_stranger[tested]),
        estimated_share=crowd.estimate if len(crowd.index) else None,
        precision=automatic_filing(judged, taxonomy).precision,
        known_exact=automatic_filing(known, taxonomy).share_exact,
    )


def _branches(labels: Sequence[Sequence[int]], taxonomy: Taxonomy) -> list[int]:
    """The classes with pages at the first level that has enough, and none with most of the pages."""
    sizes = Counter(each for own in labels for each in taxonomy.covering(own))
    level = [each for each in taxonomy.children(None) if sizes[each]]
    while len(level) < _ENOUGH_BRANCHES or 2 * max(sizes[each] for each in level) > len(labels):
        below = []
        for branch in level:
            below += [each for each in taxonomy.children(branch) if sizes[each]] or [branch]
        if below == level:
            break
        level = list(dict.fromkeys(below))
    return level
