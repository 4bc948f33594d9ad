import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acird.method.search.engine import (
    AllOf,
    Among,
    AnyOf,
    InClasses,
    IndexedPage,
    Marked,
    Near,
    Not,
    Phrase,
    Prefix,
    SavedSince,
    Search,
    decode_grades,
)


@pytest.fixture
def index(system):
    return system.index


def word(text, **options):
    return Phrase(tuple(text.split()), **options)


def ask(index, condition, weights=None, depth=1_000):
    [matches] = index.search(Search(condition, weights or {}, depth, is_counted=True))
    return matches


def counted(matches):
    alone, several = matches.placements
    return Counter({(each,) if each else (): n for each, n in alone.items()}) + Counter(several)


def ranked(matches):
    return [page_id for page_id, _ in matches.hits]


def found(index, condition):
    return set(ranked(ask(index, condition)))


def test_a_stale_write_never_wins(index):
    index.put([IndexedPage(1, 5, "new")])
    index.put([IndexedPage(1, 4, "old")])
    assert (found(index, word("new")), found(index, word("old"))) == ({1}, set())


def test_a_late_write_does_not_bring_a_removed_page_back(index):
    index.put([IndexedPage(1, 1, "gone")])
    index.put([IndexedPage(1, 3, None), IndexedPage(2, 1, None)])
    index.put([IndexedPage(1, 2, "gone")])
    assert found(index, word("gone")) == set()


def test_a_removed_page_meets_no_condition(index):
    index.put([IndexedPage(1, 1, "kept"), IndexedPage(2, 1, "gone")])
    index.put([IndexedPage(2, 2, None), IndexedPage(3, 1, None)])
    for condition in (AllOf(()), Not(word("other")), AllOf((Not(word("other")),))):
        nested = condition
        for _ in range(20):
            nested = AnyOf((nested, word("none")))
        for each in (condition, nested):
            assert (found(index, each), counted(ask(index, each))) == ({1}, {(): 1})


def test_a_condition_may_list_any_number_of_classes_or_pages(index):
    pages = [IndexedPage(n, 1, "x", classes=(n,)) for n in (1, 69_999, 70_001)]
    index.put([*pages, IndexedPage(2, 1, "x", classes=tuple(range(100_000, 107_000)))])
    many = frozenset(range(1, 70_000))
    assert found(index, InClasses(many)) == {1, 69_999}
    assert found(index, Not(Among(many))) == {70_001}
    assert found(index, InClasses(frozenset({106_999}))) == {2}


def test_a_change_of_classes_alone_is_seen(index):
    index.put([IndexedPage(1, 1, "same", classes=(1,))])
    assert counted(ask(index, word("same"))) == {(1,): 1}
    index.put([IndexedPage(1, 2, "same", classes=(2, 3))])
    assert counted(ask(index, word("same"))) == {(2, 3): 1}


def test_a_page_that_returns_to_an_earlier_text_is_not_taken_for_unchanged(index):
    for revision, text in enumerate(["first", "second", "first", "first"], 1):
        index.put([IndexedPage(1, revision, text)])
    index.put([IndexedPage(1, 3, "late")])
    assert [found(index, word(each)) for each in ("first", "second", "late")] == [{1}, set(), set()]


def test_scores_are_bm25_times_the_weights(index):
    texts = ["red fox fox", "fox x x x x x", "red x", "x y z"]
    index.put([IndexedPage(n, 1, text) for n, text in enumerate(texts, 1)])

    def bm25(count, length):
        return math.log(1 + 2.5 / 2.5) * count / (count + 1.2 * (0.25 + 0.75 * length / 3.5))

    scores = dict(ask(index, AnyOf((word("fox"),)), {word("fox"): 2, word("red"): 0.5}).hits)
    expected = (2 * bm25(2, 3) + 0.5 * bm25(1, 3)) / (2 * bm25(1, 6))
    assert scores.keys() == {1, 2}
    assert scores[1] / scores[2] == pytest.approx(expected, rel=1e-4)


def test_phrases_and_other_conditions_rank_and_counts_go_past_the_depth(index):
    texts = ["fox red x", "red fox x", "fox x x", "fox x x"] + ["x y z"] * 10
    index.put([IndexedPage(n, 1, text, classes=(n % 2 + 1,)) for n, text in enumerate(texts, 1)])
    words = (word("red"), word("fox"))
    weights = {**dict.fromkeys(words, 1), word("red fox"): 0.3}
    matches = ask(index, AnyOf(words), weights, depth=2)
    assert (ranked(matches), counted(matches)) == ([2, 1], {(1,): 2, (2,): 2})
    [(first, score)] = ask(index, word("fox"), {Among(frozenset({4, 9})): 7}, depth=1).hits
    assert (first, score) == (4, 7)


def test_equal_scores_come_by_id_however_the_pages_were_written(index):
    for ids in (range(101, 300), range(1, 101)):
        index.put([IndexedPage(n, 1, "same") for n in ids])
    assert ranked(ask(index, word("same"), {word("same"): 1}, depth=3)) == [1, 2, 3]


def test_without_weights_the_newest_come_first(index):
    dates = [-100, 1_700_000_000, 5, 1_700_000_000]
    index.put([IndexedPage(n, 1, "x", saved=saved) for n, saved in enumerate(dates, 1)])
    assert ranked(ask(index, AllOf(()))) == [4, 2, 3, 1]
    assert found(index, SavedSince(5)) == {2, 3, 4}
    assert found(index, Not(SavedSince(5))) == {1}


def test_placements_of_none_one_and_several_classes_are_counted(index):
    placements = [(), (1,), (1,), (1, 2), (1, 2), (2, 70_000), (70_000,)]
    index.put([IndexedPage(n, 1, "x", classes=own) for n, own in enumerate(placements, 1)])
    assert counted(ask(index, word("x"), depth=0)) == Counter(placements)


def test_several_searches_are_answered_in_order(index):
    index.put([IndexedPage(1, 1, "fox"), IndexedPage(2, 1, "fix")])
    near = Search(Near("fxo"), depth=5)
    absent, present, plain = index.search(
        Search(word("fxo"), depth=1, instead=near),
        Search(word("fix"), depth=1, instead=near),
        Search(word("fox"), depth=1),
    )
    assert (absent.hits, ranked(absent.instead)) == ([], [1])
    assert (ranked(present), present.instead, ranked(plain)) == ([2], None, [1])


def test_tokens_are_taken_as_they_are(index):
    tokens = ["c", "c++", "c#", ".net", "node.js", "and", "near", "試算"]
    index.put([IndexedPage(n, 1, token) for n, token in enumerate(tokens, 1)])
    assert [found(index, word(token)) for token in tokens] == [{n} for n in range(1, 9)]


def test_each_kind_of_condition(index):
    index.put(
        [
            IndexedPage(1, 1, "terraform b c", "a", ("tag:to read", "lang:zh"), classes=(7,)),
            IndexedPage(2, 1, "de#erra te#x b x y c", "b", ("tag:to",), classes=(17, 70)),
        ]
    )
    for condition in (
        Marked("tag:to read"),
        InClasses(frozenset({7, 9})),
        Among(frozenset({1, 3})),
        word("a", in_title=True),
        word("terraform c", gaps=1),
        word("b c", gaps=1),
        Prefix("te"),
        Near("terrafrom"),
    ):
        assert found(index, condition) == {1}, condition
        # Past the nesting that a server allows, it is asked in other terms.
        nested = condition
        for _ in range(10):
            nested = AllOf((AnyOf((nested, word("none"))),))
        assert found(index, nested) == {1}, condition


def test_conditions_equal_set_algebra(index):
    letters = "abcde"
    pages = {n: [c for bit, c in enumerate(letters) if n >> bit & 1] for n in range(1, 32)}
    index.put([IndexedPage(n, 1, " ".join(own), classes=(n % 3,)) for n, own in pages.items()])

    def holds(condition, n):
        match condition:
            case Phrase(tokens):
                return " ".join(tokens) in " ".join(pages[n])
            case InClasses(class_ids):
                return n % 3 in class_ids
            case Not(part):
                return not holds(part, n)
        return (all if isinstance(condition, AllOf) else any)(holds(p, n) for p in condition.parts)

    def joined(parts):
        listed = st.lists(parts, max_size=3).map(tuple)
        return parts.map(Not) | listed.map(AllOf) | listed.map(AnyOf)

    leaves = st.sampled_from([*letters, "a b", "c e"]).map(word) | st.frozensets(
        st.integers(0, 3)
    ).map(InClasses)

    @given(st.recursive(leaves, joined, max_leaves=8), st.sampled_from([0, 40]))
    def check(condition, depth):
        for level in range(depth):
            condition = (AllOf, AnyOf)[level % 2](
                (Not(condition), word(letters[level % 5]), word("a b"))[: 2 + level % 2]
            )
        expected = {n for n in pages if holds(condition, n)}
        assert found(index, condition) == expected
        assert ask(index, condition, {word("a"): 1}, 1).placements.total == len(expected)

    check()


def test_searches_and_writes_go_on_during_a_rebuild(index):
    index.put([IndexedPage(1, 1, "kept"), IndexedPage(2, 1, "orphan"), IndexedPage(3, 1, "before")])
    with index.rebuild("another") as write:
        index.put([IndexedPage(3, 2, "after"), IndexedPage(4, 1, "meanwhile")])
        write([IndexedPage(1, 1, "kept"), IndexedPage(3, 1, "before")])
        assert found(index, word("kept")) == {1}
    assert [
        found(index, word(each)) for each in ("kept", "orphan", "before", "after", "meanwhile")
    ] == [{1}, set(), set(), {3}, {4}]
    assert index.owner() == "another"


def test_keywords_are_kept_by_model_and_kind(index):
    index.put_keywords(1, "default", {"node.js": {1: 0.5, 2: 1.0}, "x" * 600: {1: 1.0}})
    index.put_keywords(1, "paper", {"node.js": {3: 1.0}})
    index.put_keywords(2, "default", {"node.js": {4: 0.75}})
    [(term, grades)] = index.get_keywords(1, "default", ["node.js", "other"]).items()
    assert (term, decode_grades(grades)) == ("node.js", {1: 0.5, 2: 1.0})
    assert index.get_keywords(1, "default").keys() == {"node.js", "x" * 600}
    index.keep_keywords([2])
    assert index.get_keywords(1, "default") == {}
    assert decode_grades(index.get_keywords(2, "default")["node.js"]) == {4: 0.75}


def test_all_of_a_large_models_keywords_come_back(index):
    postings = {f"term{n}": {n: 0.5} for n in range(5_001)}
    index.put_keywords(1, "default", postings)
    assert index.get_keywords(1, "default").keys() == postings.keys()
