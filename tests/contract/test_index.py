import pytest
from hypothesis import given
from hypothesis import strategies as st

from acird.method.search.engine import (
    AllOf,
    AnyOf,
    InClasses,
    IndexedPage,
    InLanguage,
    Not,
    OnSite,
    Phrase,
    Ranking,
)


@pytest.fixture
def index(system):
    return system.index


def word(text, **options):
    return Phrase(tuple(text.split()), **options)


def found(index, condition):
    return {page_id for page_id, _ in index.search(condition, Ranking(), 1_000).hits}


def test_a_stale_write_never_wins(index):
    index.put([IndexedPage(1, 5, "new")])
    index.put([IndexedPage(1, 4, "old")])
    assert (found(index, word("new")), found(index, word("old"))) == ({1}, set())


def test_a_late_write_does_not_bring_a_removed_page_back(index):
    index.put([IndexedPage(1, 1, "gone")])
    index.put([IndexedPage(1, 3, None), IndexedPage(2, 1, None)])
    index.put([IndexedPage(1, 2, "gone")])
    assert found(index, word("gone")) == set()


def test_a_change_of_classes_alone_is_seen(index):
    index.put([IndexedPage(1, 1, "same", classes=(1,))])
    assert index.search(word("same"), Ranking(), 5).placements == {(1,): 1}
    index.put([IndexedPage(1, 2, "same", classes=(2, 3))])
    assert index.search(word("same"), Ranking(), 5).placements == {(2, 3): 1}


def test_ranks_by_bm25_then_hints_then_id_and_counts_past_the_depth(index):
    texts = ["fox red x", "red fox x", "fox x x", "fox x x"] + ["x y z"] * 10
    index.put([IndexedPage(n, 1, text, classes=(n % 2,)) for n, text in enumerate(texts, 1)])
    words = (word("red"), word("fox"))
    matches = index.search(AnyOf(words), Ranking(words, [word("red fox")]), 3)
    assert [page_id for page_id, _ in matches.hits] == [2, 1, 3]
    assert matches.placements == {(0,): 2, (1,): 2}


def test_a_hint_finds_no_page_and_a_faint_word_ranks_last(index):
    texts = ["fuchs x", "fox x", "red x"] + ["x y"] * 10
    index.put([IndexedPage(n, 1, text) for n, text in enumerate(texts, 1)])
    fox, fuchs, red = word("fox"), word("fuchs"), word("red")
    hinted = index.search(AnyOf((fox,)), Ranking([fox], [red]), 3)
    assert [page_id for page_id, _ in hinted.hits] == [2]
    faint = index.search(AnyOf((fox, fuchs)), Ranking([fox], faint=[fuchs]), 3)
    assert [(page_id, score > 0) for page_id, score in faint.hits] == [(2, True), (1, True)]


def test_pages_beyond_the_condition_come_last_and_count_once(index):
    pages = [("x", 1), ("fox", 1), ("fox", 2), ("x", 2), ("x", 1)]
    index.put([IndexedPage(n, 1, text, classes=(own,)) for n, (text, own) in enumerate(pages, 1)])
    index.put([IndexedPage(5, 2, "x", classes=(3,))])
    words = (word("fox"),)
    matches = index.search(AnyOf(words), Ranking(words), 10, InClasses(frozenset({1})))
    assert [(page_id, score > 0) for page_id, score in matches.hits] == [
        (2, True),
        (3, True),
        (1, False),
    ]
    assert matches.placements == {(1,): 2, (2,): 1}


def test_tokens_are_taken_as_they_are(index):
    tokens = ["c", "c++", "c#", ".net", "node.js", "and", "near", "試算"]
    index.put([IndexedPage(n, 1, token) for n, token in enumerate(tokens, 1)])
    assert [found(index, word(token)) for token in tokens] == [{n} for n in range(1, 9)]


def test_filters(index):
    index.put(
        [
            IndexedPage(1, 1, "a b", "a", "docs.example.test", "zh-hant", (7,)),
            IndexedPage(2, 1, "a b", "b", "notexample.test", "en", (17, 70)),
        ]
    )
    for condition in (
        OnSite("example.test"),
        InLanguage("zh"),
        InClasses(frozenset({7, 9})),
        word("a", in_title=True),
    ):
        assert found(index, condition) == {1}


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
        assert sum(index.search(condition, Ranking([word("a")]), 1).placements.values()) == len(
            expected
        )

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
    assert index.match_keywords(1, "default", ["node.js", "other"]) == {"node.js": {1: 0.5, 2: 1.0}}
    index.keep_keywords([2])
    assert index.match_keywords(1, "default", ["node.js"]) == {}
    assert index.match_keywords(2, "default", ["node.js"]) == {"node.js": {4: 0.75}}
