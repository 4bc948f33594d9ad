"""A stored cause can still be translated, on either database and after a restore."""

import pytest
from sqlalchemy import text

from acird.messages import Counted, Foreign, Message
from acird.stages.curate.pages import page_detail
from acird.stages.operate.backup import back_up, restore
from acird.storage.catalog.pages import update_pages
from acird_services.gateway.web.languages import translations
from acird_services.gateway.web.sentences import as_html
from tests.support.pages import texts


def shown_cause(system):
    return as_html(page_detail(system.catalog, 1).cause, translations("zh-Hant"))


def test_a_message_is_stored_with_its_values_and_survives_a_backup(directory, system, tmp_path):
    directory.add(texts("any words"))
    count = Counted("{0:,} page", "{0:,} pages", 1_000)
    cause = Message("could not connect to {0}: {1}", count, Foreign("<re\x00set> {0} \ud800"))
    with system.catalog.write() as db:
        update_pages(db, {1: {"cause": cause}})
    back_up(system.catalog, tmp_path / "backup")
    restore(system, tmp_path / "backup", replace=True)

    english = "could not connect to 1,000 pages: <reset> {0} ?"
    assert page_detail(system.catalog, 1).model_dump(mode="json")["cause"] == english
    chinese = '無法連線到 1,000 個網頁：<span lang="en">&lt;reset&gt; {0} ?</span>'
    assert shown_cause(system) == chinese


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("the page asks robots not to index it", "網頁要求機器人不要建立索引"),
        ("HTTP 404 {gone}", '<span lang="en">HTTP 404 {gone}</span>'),
    ],
)
def test_a_cause_that_was_stored_as_english_is_still_shown(directory, system, stored, shown):
    directory.add(texts("any words"))
    with system.catalog.write() as db:
        db.execute(text("UPDATE pages SET cause = :cause"), {"cause": stored})
    assert shown_cause(system) == shown
