"""A long sitemap is stored in parts, and nothing is lost between them."""

import pytest

from acird.errors import BackendDownError
from acird.stages.ingest.intake import submit_urls
from acird.stages.parse import long_listings
from acird.stages.sources import reports, runs
from tests.support.crawling import wait_for, where
from tests.support.sources import add, article, counts, ended, run, searchable, sitemap

NAMES = "abcdefg"


@pytest.fixture(autouse=True)
def long_sitemap(web, monkeypatch):
    monkeypatch.setattr(long_listings, "ENTRIES_AT_ONCE", 2)
    web.pages |= {name: article(name, "unlisted") for name in NAMES}
    web.pages["map.xml"] = sitemap(*((web / name, "2020-01-01") for name in NAMES))


def test_others_may_write_between_its_parts(directory, system, web, monkeypatch):
    totals = []

    def write():
        with system.catalog.write():
            totals.append(reports.describe_source(system.catalog, 1).running.total)

    monkeypatch.setattr(system.catalog, "give_way", write)
    assert counts(add(system, web / "map.xml")) == {"new": 7}
    assert (totals, searchable(directory)) == ([3, 5, 7], set(NAMES))
    web.site.visits.clear()
    assert (counts(run(system)), web.site.paths()) == ({"unchanged": 7}, ["/map.xml"])


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_a_job_that_ends_between_parts_goes_on(directory, system, web, monkeypatch, is_cut_off):
    def end():
        raise BackendDownError("catalog", "gone")

    if is_cut_off:
        web.pages["map.xml"] = web.pages["map.xml"].removesuffix("</urlset>")
    with monkeypatch.context() as patch:
        patch.setattr(system.catalog, "give_way", end)
        with pytest.raises(BackendDownError):
            add(system, web / "map.xml")
    assert (ended(system, 1).new, searchable(directory)) == (7, set(NAMES))
    assert sorted(web.sent) == [*NAMES, "map.xml"]


def test_a_run_that_is_stopped_takes_no_more_parts(system, web, monkeypatch):
    monkeypatch.setattr(
        system.catalog, "give_way", lambda: runs.stop_run(system.catalog, system.broker, 1)
    )
    assert add(system, web / "map.xml").trouble == "stopped"
    assert set(web.sent) <= {"map.xml", "a", "b"}


def test_its_class_reaches_every_part(system, web):
    wait_for(system, submit_urls(system, [web / "map.xml"], ["Maps"]))
    assert [where(system, web / name).classes for name in NAMES] == [["Maps"]] * 7
    assert where(system, web / "map.xml").classes == []
