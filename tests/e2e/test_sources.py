"""Sources from the command line, with workers that die."""

from tests.support.sources import LivingSite
from tests.support.upheaval import MARK, kill_children, upheave


def test_search_matches_the_site_after_two_runs_whose_workers_are_killed(acird, site):
    web = LivingSite(site)
    web.publish(*(f"p{number}" for number in range(20)))
    web.pages = {path: html + MARK for path, html in web.pages.items()}
    result = upheave(acird, web, "", 3, kill_children)
    assert (result.wrong, set(result.sent)) == (set(), result.expected)
