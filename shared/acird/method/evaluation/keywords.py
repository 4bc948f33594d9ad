"""The paper's Table 3: precision and recall of keywords, before and after PTS."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from statistics import fmean

import numpy as np

from acird.errors import InputError
from acird.method.arrays import Array
from acird.method.evaluation.report import KeywordReport, KeywordScore
from acird.method.filing.examples import Examples
from acird.method.knowledge.associations import pages_needed
from acird.method.knowledge.keywords import Method
from acird.method.knowledge.mining import ClassMiner, pages_under_classes
from acird.method.knowledge.promotion import promote
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.knowledge.term_table import TermTable

PROXY = (
    "terms in at least 10% of a class's held-out pages (and in two), and 3 times as frequent "
    "there as elsewhere, for classes with 10 or more held-out pages"
)
# These define the proxy, and are not tuned.
_SHARE = 0.1
_LEAST_PAGES = 2
_OVER_REPRESENTATION = 3
_LEAST_CLASS_PAGES = 10
_SELECTIONS: dict[str, Callable[[Array], Array]] = {
    "top 10": lambda values: np.argsort(-values, kind="stable")[:10],
    "top 20": lambda values: np.argsort(-values, kind="stable")[:20],
    "threshold 0.5": lambda values: np.flatnonzero(values >= 0.5),
    "threshold 0.7": lambda values: np.flatnonzero(values >= 0.7),
}


def proxy_keywords(held_out: Examples, taxonomy: Taxonomy) -> dict[int, set[str]]:
    """Make reference keywords by the `PROXY` rule, for each class that has pages of its own."""
    members = pages_under_classes(held_out.labels, taxonomy)
    filed = {class_id for own in held_out.labels for class_id in own} & members.keys()
    judged = [each for each in sorted(filed) if len(members[each]) >= _LEAST_CLASS_PAGES]
    found: dict[int, set[str]] = defaultdict(set)
    for table in (TermTable.of_words(held_out.corpus), TermTable.of_subjects(held_out.corpus)):
        weights = table.term_weights()
        width = len(table.keys)
        everywhere = np.bincount(weights.indices, minlength=width)
        for class_id in judged:
            pages = members[class_id]
            inside = np.bincount(weights[pages].indices, minlength=width)
            elsewhere = (everywhere - inside) / max(1, len(held_out.corpus) - len(pages))
            is_common = inside >= pages_needed(len(pages), _SHARE, _LEAST_PAGES)
            is_distinctive = inside / len(pages) >= _OVER_REPRESENTATION * elsewhere
            is_keyword = is_common & is_distinctive
            found[class_id] |= {table.keys[term] for term in np.flatnonzero(is_keyword)}
    return found


def score_keywords(
    examples: Examples, taxonomy: Taxonomy, reference: Mapping[int, set[str]], described: str
) -> KeywordReport:
    """Measure both methods' keywords against the `reference`, as means over classes.

    A class with no keywords selected has no precision, and recall 0.
    """
    members = pages_under_classes(examples.labels, taxonomy)
    judged = [each for each, wanted in reference.items() if wanted and each in members]
    if not judged:
        raise InputError("no class can be judged; the reference is {0}", described)
    scores = []
    for method in Method:
        miner = ClassMiner(examples.corpus, method, members, taxonomy)
        counts = defaultdict(list)
        for class_id in judged:
            network = miner.network(class_id)
            wanted = reference[class_id]
            grades = promote(network.supports, network.confidences).grades
            for selection, select in _SELECTIONS.items():
                for promoted, values in ((False, network.supports), (True, grades)):
                    chosen = {network.keys[term] for term in select(values)}
                    counts[selection, promoted].append(
                        (len(chosen & wanted), len(chosen), len(wanted))
                    )
        scores += [
            KeywordScore(
                selection=selection,
                method=method,
                promoted=promoted,
                precision=fmean([right / chosen for right, chosen, _ in rows if chosen] or [0]),
                recall=fmean(right / wanted for right, _, wanted in rows),
            )
            for (selection, promoted), rows in counts.items()
        ]
    return KeywordReport(reference=described, classes=len(judged), scores=scores)
