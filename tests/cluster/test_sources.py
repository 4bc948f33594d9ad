"""A source on the cluster, with workers that die."""

from tests.support.sources import LivingSite
from tests.support.upheaval import MARK, upheave


def test_search_matches_the_site_after_two_runs_whose_workers_are_killed(cluster, site):
    def start_workers():
        return [cluster.start("worker", name) for name in ("crawler", "parser")]

    def kill(_):
        for worker in workers:
            worker.kill()
        workers[:] = start_workers()

    web, workers = LivingSite(site), start_workers()
    web.publish(*(f"p{number}" for number in range(20)))
    web.pages = {path: html + MARK for path, html in web.pages.items()}
    result = upheave(cluster, web, "", 3, kill)
    assert (result.wrong, set(result.sent)) == (set(), result.expected)
