"""Votes, feedback and the other raises, against their formulas written the slow way."""

import math
import random

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from acird.method.knowledge.classes import Class
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search import page_phase
from acird.method.search.class_phase import ClassMatches
from acird.method.search.lexicon import Lexicon
from acird.method.search.page_phase import (
    Candidate,
    raise_by_feedback,
    raise_by_keywords,
    raise_by_votes,
)

TOP, CHILD, OTHER, MANUAL = 1, 2, 3, 4
TAXONOMY = Taxonomy(
    [
        Class(TOP, "Top"),
        Class(CHILD, "Child", (TOP,)),
        Class(OTHER, "Other"),
        Class(MANUAL, "Starred", manual_only=True),
    ]
)
TERMS = [f"term{number}" for number in range(15)]
LEXICON = Lexicon(500, {term: 1 + 2 * number**2 for number, term in enumerate(TERMS)}, {})


@pytest.fixture(params=range(3))
def pool(request):
    """More pages than vote or give feedback, best first."""
    chance = random.Random(request.param)
    pages = []
    for number in range(40):
        classes = chance.sample([TOP, CHILD, OTHER, MANUAL], chance.randint(0, 3))
        terms = chance.sample(TERMS, chance.randint(0, 6))
        pages.append(
            Candidate(
                id=100 + number,
                text=0.96**number,
                soft_labels={each: chance.uniform(0.1, 1) for each in classes},
                signature=" ".join(f"{term} {chance.randint(10, 30)}" for term in terms),
            )
        )
    return pages


def test_a_page_gains_by_the_votes_of_others_for_its_best_class(pool):
    raise_by_votes(pool, TAXONOMY)
    voters = pool[: page_phase._VOTERS]
    say = {voter.id: voter.text**page_phase._SHARPNESS for voter in voters}
    for page in pool:
        best = 0
        for class_id in (TOP, CHILD, OTHER):
            votes = sum(
                say[voter.id] * voter.soft_labels.get(class_id, 0)
                for voter in voters
                if voter is not page
            )
            best = max(best, page.soft_labels.get(class_id, 0) * votes / sum(say.values()))
        assert page.votes == pytest.approx(
            page_phase._VOTE_WEIGHT * math.sqrt(best) * page.text, abs=1e-7
        )


def test_a_page_cannot_vote_for_itself():
    pool = [
        Candidate(1, 1.0, soft_labels={TOP: 1}),
        Candidate(2, 0.9, soft_labels={OTHER: 1}),
        Candidate(3, 0.9, soft_labels={OTHER: 1}),
    ]
    raise_by_votes(pool, TAXONOMY)
    assert pool[0].votes == 0
    assert pool[1].score > pool[0].score


def test_a_page_gains_by_the_scores_of_those_that_resemble_it(pool):
    raise_by_feedback(pool, LEXICON)
    best = pool[: page_phase._FEEDBACK_PAGES]
    vectors = np.zeros((len(best), len(TERMS)))
    for row, page in enumerate(best):
        parts = page.signature.split()
        for term, level in zip(parts[::2], parts[1::2], strict=True):
            vectors[row, TERMS.index(term)] = int(level) * LEXICON.rarity(term)
    ties = cosine_similarity(vectors) ** 2
    np.fill_diagonal(ties, 0)
    strengths = np.array([page.text for page in best]) ** 2
    expected = (
        page_phase._FEEDBACK_WEIGHT
        * (ties @ strengths + page_phase._OWN_TIE * strengths)
        / (ties.sum(axis=1) + page_phase._WEAK_TIES)
    )
    assert [page.feedback for page in best] == pytest.approx(expected)
    assert not any(page.feedback for page in pool[len(best) :])


def test_a_page_gains_by_the_best_match_of_its_classes_or_their_ancestors(pool):
    matches = ClassMatches({"term": {TOP: 0.8, CHILD: 0.5, OTHER: 0.3}}, {"term": 1})
    raise_by_keywords(pool, matches, TAXONOMY)
    inherited = {TOP: 0.8, CHILD: 0.8, OTHER: 0.3}
    for page in pool:
        best = max(score * page.soft_labels.get(each, 0) for each, score in inherited.items())
        assert page.keywords == pytest.approx(page_phase._KEYWORD_WEIGHT * best * page.text)
