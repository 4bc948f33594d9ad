from acird.stages.curate.deletion import delete_pages
from acird.stages.operate.index_status import index_status
from tests.support.pages import texts

GERMAN = "Die Segelboote liegen seit dem frühen Morgen im Hafen und warten auf besseren Wind."


def test_a_deleted_page_is_not_counted_in_its_language(directory, system):
    directory.add(texts(GERMAN))
    assert index_status(system).languages == {"de": 1}
    delete_pages(system, [1])
    assert index_status(system).languages == {}
