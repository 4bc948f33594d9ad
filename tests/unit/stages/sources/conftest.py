import pytest

from acird_services.crawler import answers
from tests.support.crawling import crawlers
from tests.support.sources import LivingSite


@pytest.fixture
def web(system, site, monkeypatch):
    """A site with a front page and three articles, and a crawler that does not wait to try again."""
    monkeypatch.setattr(answers, "SOON", ())
    living = LivingSite(site)
    living.publish("a", "b", "c")
    with crawlers(system):
        yield living
