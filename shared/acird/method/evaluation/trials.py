"""Try the default classifier and the papers' on pages that they have not seen."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from acird.errors import InputError
from acird.method.evaluation.measures import JudgedPage, build_report, keyword_bands
from acird.method.evaluation.report import Report
from acird.method.filing.classifier import Classifier
from acird.method.filing.examples import Examples
from acird.method.filing.folds import assign_folds, kin_groups, title_terms
from acird.method.filing.paper import CosineClassifier
from acird.method.filing.suggestions import Verdict
from acird.method.knowledge.keywords import Keyword, Method
from acird.method.knowledge.mining import SETTINGS, Miner, pages_under_classes
from acird.method.knowledge.taxonomy import Taxonomy

PAPER_WITHOUT_PTS = "paper without PTS"


@dataclass
class Trial:
    """Gathers each method's answers on test pages, over one or more folds."""

    taxonomy: Taxonomy
    judged: dict[str, list[JudgedPage]] = field(default_factory=lambda: defaultdict(list))
    keyword_counts: list[int] = field(default_factory=list)

    def judge(
        self, tests: Examples, classifier: Classifier, keywords: Mapping[int, Sequence[Keyword]]
    ) -> None:
        """Classify the test pages by every method, and keep the answers.

        `keywords` are the papers' keywords of the classes that pages can be filed in.
        """
        verdicts = {
            Method.DEFAULT: classifier.classify(tests.corpus, self.taxonomy),
            Method.PAPER: CosineClassifier(keywords).classify(tests.corpus),
            PAPER_WITHOUT_PTS: CosineClassifier(keywords, promoted=False).classify(tests.corpus),
        }
        for name, given in verdicts.items():
            self.judged[name] += map(judged_page, tests.labels, given)
        self.keyword_counts += [max(len(keywords.get(c, ())) for c in own) for own in tests.labels]

    def report(self, source: str, target: float) -> Report:
        report = build_report(source, self.judged, self.taxonomy, target)
        report.by_keywords = {
            str(name): keyword_bands(pages, self.keyword_counts)
            for name, pages in self.judged.items()
        }
        return report


def splits(examples: Examples, folds: int, *, by_site: bool) -> Iterator[tuple[Examples, Examples]]:
    """Yield each fold's training and test pages. With `by_site`, no site is on both sides."""
    groups, strata = groups_and_strata(examples)
    if by_site:
        groups = [
            (site,) if site else kin
            for site, kin in zip(examples.corpus.sites, groups, strict=True)
        ]
        strata = [0] * len(strata)
    assigned = assign_folds(groups, strata, folds)
    is_filed = np.array([bool(own) for own in examples.labels], bool)
    used = np.unique(assigned[is_filed])
    if len(used) < 2:
        needed = "filed pages from two sites" if by_site else "a class with two filed pages"
        raise InputError("cross-validation needs {0}", needed)
    for fold in used:
        held = assigned == fold
        yield examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held & is_filed))


def groups_and_strata(examples: Examples) -> tuple[list[Hashable], list[int]]:
    """What `assign_folds` needs: each page's kin, and its first class."""
    strata = [own[0] if own else 0 for own in examples.labels]
    return kin_groups(title_terms(examples.corpus), strata), strata


def paper_keywords(
    examples: Examples, classes: Iterable[int], taxonomy: Taxonomy
) -> dict[int, list[Keyword]]:
    """Mine these classes' keywords by the method as printed."""
    miner = Miner(examples.corpus, SETTINGS[Method.PAPER])
    members = pages_under_classes(examples.labels, taxonomy)
    return {each: miner.network(members[each]).keywords() for each in classes if each in members}


def judged_page(truth: Sequence[int], verdict: Verdict) -> JudgedPage:
    confidence = verdict.suggestions[0].confidence if verdict.suggestions else 0.0
    ranked = [each.class_id for each in verdict.suggestions]
    return JudgedPage(truth, ranked, confidence, [each.class_id for each in verdict.filed])
