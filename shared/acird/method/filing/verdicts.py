"""Turn a page's ranked classes into its verdict."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from acird.method.filing.corrections import Vote, corrected
from acird.method.filing.decision import Choice, Thresholds
from acird.method.filing.suggestions import Suggestion, Verdict
from acird.method.knowledge.taxonomy import Taxonomy

# A page this much like one that an editor has just filed is no stranger. Set by judgement.
_VOUCHING_SHARE = 0.3


class Candidates(NamedTuple):
    """What is known of one page's classes.

    `ranked` has the confidences that would hold if the page's subject were known. `farther` lists
    more classes, which were too far from the page to compete for it.
    """

    ranked: Sequence[Choice]
    farther: Sequence[int]
    rejected: Collection[int]
    stranger_chance: float
    is_stranger: bool
    votes: Sequence[Vote]
    is_measured: bool


def verdict_on(page: Candidates, thresholds: Thresholds, taxonomy: Taxonomy, limit: int) -> Verdict:
    """Decide where the page goes, and give it up to `limit` suggestions."""

    def is_allowed(class_id: int) -> bool:
        lineage = taxonomy.lineage(class_id)
        return taxonomy.is_learned(class_id) and lineage.isdisjoint(page.rejected)

    ranked = [
        Choice(class_id, confidence * (1 - page.stranger_chance))
        for class_id, confidence in page.ranked
        if is_allowed(class_id)
    ]
    filed = thresholds.decide(ranked, taxonomy)
    is_overruled = False
    if page.votes:
        first_by_model = [each.class_id for each in ranked[:1]]
        ranked = [
            each
            for each in corrected(ranked, page.votes, 1 - page.stranger_chance)
            if is_allowed(each.class_id)
        ]
        is_overruled = first_by_model != [each.class_id for each in ranked[:1]]
        # No threshold was measured with votes in it, so they may stop a filing but never cause one.
        agreed = {each.class_id for each in filed}
        filed = [each for each in thresholds.decide(ranked, taxonomy) if each.class_id in agreed]

    is_vouched_for = any(vote.answer.filed and vote.share >= _VOUCHING_SHARE for vote in page.votes)
    listed = {each.class_id for each in ranked}
    ranked += [
        Choice(each, 0.0) for each in page.farther if each not in listed and is_allowed(each)
    ]
    first = ranked[0].confidence if ranked else 0.0
    second = ranked[1].confidence if len(ranked) > 1 else 0.0
    return Verdict(
        suggestions=[Suggestion(*choice) for choice in ranked[:limit]],
        filed=[Suggestion(*choice) for choice in filed],
        # An answer teaches most where two classes are hard to tell apart.
        usefulness=1 - (first - second),
        is_measured=page.is_measured and not is_overruled,
        is_stranger=page.is_stranger and not is_vouched_for,
    )
