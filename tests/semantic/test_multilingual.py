"""Search across languages, with a real multilingual model downloaded from huggingface.co."""

import shutil

import pytest

from acird import Directory
from tests.support.multilingual_model import write_model

ASIDE = "The committee met on Thursday and approved the minutes of its last meeting. " * 12
PAGES = {
    "bread": "Knead the dough, let it rise, and bake the loaf in a hot oven.",
    "saturn": "Saturn's rings can be seen through a small telescope on a clear night.",
    "loans": "Banks have raised the interest on mortgages and other loans.",
    "football": "The striker scored twice, and his team won the league.",
    "minutes": f"{ASIDE}Giant pandas eat bamboo. The zoo's panda has given birth to a cub.",
    "tea": "綠茶應該用不太燙的水沖泡，兩分鐘就夠了。",
}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multilingual")
    write_model(folder / "model")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ACIRD_EMBEDDING_MODEL", str(folder / "model"))
        opened = Directory(folder / "data")
    with opened:
        opened.add({"url": f"urn:{name}", "text": text} for name, text in PAGES.items())
        yield opened
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("怎样烤面包", "bread"),
        ("用望遠鏡看行星", "saturn"),
        ("房贷利率", "loans"),
        ("Fußballspiel", "football"),
        ("green tea brewing", "tea"),
    ],
)
def test_a_query_finds_the_page_in_another_language_and_no_other(directory, query, name):
    result = directory.search(query)
    assert [(hit.url, hit.found_by_meaning) for hit in result.pages] == [(f"urn:{name}", True)]
    assert (result.total, result.by_meaning, result.unfiled) == (1, 1, 1)


@pytest.mark.parametrize("query", ["xqzzv wkjh", "asdfghjkl", "婚纱摄影", "printer driver"])
def test_nonsense_or_another_subject_finds_nothing(directory, query):
    assert directory.search(query).total == 0


def test_a_long_page_is_as_near_as_its_later_passages_make_it(directory):
    [hit] = directory.search("熊猫吃什么").pages
    assert hit.url == "urn:minutes"
