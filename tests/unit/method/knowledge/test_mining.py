"""The papers' method, against their own examples and against plain definitions."""

from itertools import pairwise, permutations
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acird.method.arrays import indicator
from acird.method.filing.paper import CosineClassifier
from acird.method.knowledge.associations import mine_confidences, pages_needed
from acird.method.knowledge.corpus import Corpus, PageWords
from acird.method.knowledge.keywords import Keyword, Method
from acird.method.knowledge.mining import SETTINGS, Miner, pages_under_classes
from acird.method.knowledge.promotion import promote
from acird.method.knowledge.supports import page_supports
from acird.method.knowledge.taxonomy import taxonomy_of
from acird.method.knowledge.term_table import TermTable
from acird.method.text.analyser import Analyser


def corpus_of(*texts):
    return Corpus.of(PageWords(Analyser().analyse(text=text).runs) for text in texts)


def keywords(texts, method, pages=None):
    network = Miner(corpus_of(*texts), SETTINGS[method]).network(np.arange(pages or len(texts)))
    return {keyword.term: keyword for keyword in network.keywords()}


def test_the_worked_example():
    """Tables 1 and 2 of the SIGIR paper, in which u4 must settle before u5."""
    supports = np.array([1.0, 0.13, 0.11, 0.10, 0.19])
    confidences = np.array(
        [
            [0, 0.06, 0.20, 0.33, 0.47],
            [0.25, 0, 0.25, 0.25, 0.50],
            [0.75, 0.25, 0, 0.50, 0.25],
            [0.83, 0.20, 0.33, 0, 0.67],
            [0.78, 0.22, 0.11, 0.44, 0],
        ]
    )
    promotion = promote(supports, confidences)
    assert promotion.grades == pytest.approx([1, 0.39, 0.75, 0.83, 0.78])
    assert promotion.settled == [0, 3, 4, 2, 1]
    assert promotion.chain(1) == [4, 0]


def test_exhibition_is_promoted_by_art():
    found = keywords(["exhibition art"] * 19 + ["exhibition"] * 4 + ["art"] * 158, Method.PAPER)[
        "exhibition"
    ]
    assert (round(found.support, 2), round(found.grade, 3)) == (0.13, 0.826)
    assert [(link.term, link.support) for link in found.chain] == [("art", 1)]


@given(st.data(), st.integers(1, 5), st.sampled_from([0, 0.5]))
def test_pts_equals_exhaustive_search(data, size, floor):
    shares = st.lists(
        st.integers(0, 10).map(lambda tenths: tenths / 10), min_size=size, max_size=size
    )
    supports = np.array(data.draw(shares))
    confidences = np.array([data.draw(shares) for _ in range(size)])

    def along(chain):
        return prod(confidences[rule] for rule in pairwise(chain)) * supports[chain[-1]]

    chains = [chain for length in range(1, size + 1) for chain in permutations(range(size), length)]
    promotion = promote(supports, confidences, floor)
    for term in range(size):
        best = max(along(chain) for chain in chains if chain[0] == term)
        if term in promotion.settled:
            assert (
                best
                == pytest.approx(promotion.grades[term])
                == along([term, *promotion.chain(term)])
            )
        else:
            assert best < floor + 1e-9


@given(st.lists(st.sets(st.integers(0, 5)), min_size=1, max_size=40))
def test_mining_equals_naive_counting(pages):
    confidences = mine_confidences(indicator(pages, 6).toarray(), pages_needed(len(pages), 0.1, 1))
    for u, v in permutations(range(6), 2):
        both = sum({u, v} <= page for page in pages)
        expected = both / sum(u in page for page in pages) if 10 * both >= len(pages) else 0
        assert confidences[u, v] == pytest.approx(expected)


def test_page_supports_are_relative_to_the_largest_and_cut_below_a_fifth():
    corpus = corpus_of("ant " * 10 + "bee " * 2 + "cow")
    supports = page_supports(TermTable.of_words(corpus).term_weights(), 0.2)
    assert {corpus.terms[t]: s for t, s in zip(supports.indices, supports.data, strict=True)} == {
        "ant": 1,
        "bee": 0.2,
    }


def test_a_page_in_two_children_supports_the_parent_once():
    taxonomy = taxonomy_of(["A/B", "A/C"])
    members = pages_under_classes([[taxonomy.find("A/B"), taxonomy.find("A/C")]], taxonomy)
    assert members[taxonomy.find("A")].tolist() == [0]


def test_the_default_drops_common_and_single_words_that_the_printed_method_keeps():
    texts = ["yacht, article"] * 9 + ["yacht, article, fluke"] + ["other, article"] * 30
    assert set(keywords(texts, Method.PAPER, 10)) == {"yacht", "article", "fluke"}
    assert set(keywords(texts, Method.DEFAULT, 10)) == {"yacht"}


def test_keywords_are_written_as_people_wrote_them_and_include_phrases():
    texts = ["Solar panels, 發電, batteries"] * 3 + ["solar panel, 发电, battery"]
    assert set(keywords(texts, Method.DEFAULT)) == {
        "Solar",
        "panels",
        "Solar panels",
        "發電",
        "batteries",
    }


def test_the_papers_classifier_is_the_cosine_of_supports_and_grades():
    classes = {
        1: [Keyword("ant", "ant", 1, 1), Keyword("bee", "bee", 0.1, 0.5)],
        2: [Keyword("cow", "cow", 1, 1)],
    }
    page = corpus_of("ant ant bee elk")
    [with_pts], [without] = (
        CosineClassifier(classes, promoted=p).classify(page, explain=True) for p in (True, False)
    )
    assert with_pts.suggestions[0].confidence == pytest.approx(1.25 / (1.5 * 1.25) ** 0.5)
    assert with_pts.suggestions[0].terms == ["ant", "bee"]
    assert without.suggestions[0].confidence == pytest.approx(1 / 1.5**0.5)
