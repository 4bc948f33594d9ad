import pytest

from acird.method.search.half_typed import is_unfinished, with_open_end


@pytest.mark.parametrize("typed", ["sol", "roof sol", '"solar pa', "title:so", "tag:a (so"])
def test_the_last_word_is_a_start(typed):
    assert with_open_end(typed) == typed + "*"


@pytest.mark.parametrize(
    "typed", ["", "s", "solar ", "solar OR", "solar -wi", "tag:re", 'tag:"to re', "太陽", '"a b"']
)
def test_nothing_else_is(typed):
    assert with_open_end(typed) == typed


@pytest.mark.parametrize("typed", ["tag:", "owl is:de", "type:pd", 'class:"Big bi', "-after:"])
def test_half_a_filter_is_unfinished_whatever_its_words_find(typed):
    assert is_unfinished(typed, finds_pages=True)


@pytest.mark.parametrize("typed", ["tag:re", "site:git", "s", '"', "owl (", "title:"])
def test_a_likely_start_is_unfinished_until_it_finds_pages(typed):
    assert is_unfinished(typed, finds_pages=False)
    assert not is_unfinished(typed, finds_pages=True)


@pytest.mark.parametrize("typed", ["zebra", "tag:none ", "太陽"])
def test_finding_nothing_is_otherwise_an_answer(typed):
    assert not is_unfinished(typed, finds_pages=False)
