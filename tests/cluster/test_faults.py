"""Nothing is lost or doubled. `make bench NAME=chaos` is the same at full size."""

from tests.support.chaos import Chaos, Plan


def test_every_page_and_edit_survives_kills_restarts_and_broken_links(cluster, servers):
    plan = Plan(
        urls=400, hosts=10, kills=6, flushes=1, rounds=1, stall_seconds=1, between_seconds=1
    )
    cluster.settings |= {"SEARCH_TIMEOUT": "5", "SILENCE": "8"}
    with Chaos(cluster, servers, plan) as chaos:
        chaos.run()
        assert chaos.problems() == {}
