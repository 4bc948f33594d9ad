"""Let editors' answers count before a model has learned them, as votes of nearest neighbours."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acird.method.arrays import Array, Matrix, keep_values, largest_per_row, row_slice, with_values
from acird.method.filing.decision import Choice
from acird.method.filing.neighbours import WordIndex

# The model's own choices get the votes of so many filed pages, and a few votes in any case.
# These were tuned on the training pages.
_FILED_VOTERS = 5
_MODEL_VOTES = 0.01
# A smaller share of the votes is noise. Set by judgement.
_LEAST_SHARE = 0.02


class Answer(NamedTuple):
    """The classes that people have now put a page in, and those they have kept it out of."""

    page_id: int
    filed: Sequence[int]
    rejected: Sequence[int]


class Vote(NamedTuple):
    answer: Answer
    share: float


@dataclass(frozen=True)
class Corrections:
    """The answers given since the last learning run. `index` has their pages, in order."""

    answers: Sequence[Answer]
    index: WordIndex

    def votes(self, vectors: Matrix, near_filed: Matrix, filed_ids: Array) -> list[list[Vote]]:
        """Each page's votes from the answered pages like it, largest first.

        `near_filed` has its cosines with the model's filed pages, whose ids are `filed_ids`.
        """
        # An answered page no longer votes for what the model learned of it.
        is_answered = np.isin(filed_ids, [answer.page_id for answer in self.answers])
        near_filed = keep_values(near_filed, ~is_answered[near_filed.indices])
        for_model = _weights(largest_per_row(near_filed, _FILED_VOTERS)).sum(axis=1) + _MODEL_VOTES
        for_answers = _weights(self.index.cosines(vectors))
        by_page = []
        for page in range(vectors.shape[0]):
            voters, weights = row_slice(for_answers, page)
            shares = weights / (weights.sum() + for_model[page])
            votes = [
                Vote(self.answers[voter], share)
                for voter, share in zip(voters.tolist(), shares.tolist(), strict=True)
                if share >= _LEAST_SHARE
            ]
            by_page.append(sorted(votes, key=lambda vote: -vote.share))
        return by_page


def corrected(ranked: Sequence[Choice], votes: Sequence[Vote], known_chance: float) -> list[Choice]:
    """Mix a page's votes into its confidences, and rank its classes again.

    The confidences are already scaled by `known_chance`, the chance that the page is no stranger.
    """
    competing = {choice.class_id for choice in ranked}
    filing_share = sum(vote.share for vote in votes if vote.answer.filed)
    confidences = defaultdict(float, ranked)
    for class_id, confidence in ranked:
        # An answer that only rejects says nothing of the other classes.
        against = sum(
            share for answer, share in votes if not answer.filed and class_id in answer.rejected
        )
        confidences[class_id] = confidence * (1 - filing_share - against)
    for answer, share in votes:
        for class_id in answer.filed:
            # A faint vote for a class that the model has weighed is scaled too, or it would win.
            scale = max(known_chance, share) if class_id in competing else 1
            confidences[class_id] += share * scale
    return sorted(map(Choice._make, confidences.items()), key=lambda choice: -choice.confidence)


def _weights(cosines: Matrix) -> Matrix:
    """A neighbour's votes. They rise so steeply that a near copy outvotes several pages like it."""
    return with_values(cosines, (cosines.data / (1.1 - cosines.data)) ** 2)
