import pytest

from acird.method.semantic.passages import MOST_PASSAGES, passages_of


def test_a_short_page_is_one_passage():
    assert passages_of("Tea", "Steep it briefly. Serve hot.") == [
        "Tea. Steep it briefly. Serve hot."
    ]
    assert passages_of("", " \n") == []


@pytest.mark.parametrize("sentence", ["Steep green tea briefly.", "绿茶只需要泡一会儿。"])
def test_passages_are_whole_sentences(sentence):
    passages = passages_of("", " ".join([sentence] * 40))
    assert len(passages) > 1
    assert all(not passage.replace(sentence, "").strip() for passage in passages)
    assert "".join(passages).count(sentence) == 40


@pytest.mark.parametrize("piece", ["word ", "茶", "ชา", "x", "\ud800"])
def test_text_without_sentences_is_cut_all_the_same(piece):
    passages = passages_of("", piece * 100_000)
    assert len(passages) == MOST_PASSAGES
    assert max(len(passage.encode(errors="replace")) for passage in passages) <= 450
