"""A long crawl, with edits and advice going on, through kills, restarts and broken links."""

import argparse
import sys
import time
from collections import Counter

import numpy as np

from tests.benchmarks.deployments import cluster, started_servers
from tests.support.chaos import Chaos, Plan


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used: the pages are made up")
    parser.add_argument("--urls", type=int, default=20_000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    plan = Plan(
        urls=options.urls,
        hosts=50,
        kills=options.kills,
        flushes=options.kills // 20,
        rounds=options.rounds,
        stall_seconds=30,
        between_seconds=2,
        between_edits=3,
    )
    started = time.monotonic()
    with started_servers() as servers, cluster(servers) as commands:
        commands.settings["ACIRD_ALLOW_HOSTS"] = "127.0.0.1"
        with Chaos(commands, servers, plan) as chaos:
            chaos.run()
            problems, entered = chaos.problems(), chaos.entered
    fetches = sum(len(site.paths()) for site in chaos.sites)
    print(f"{plan.urls:,} URLs in {time.monotonic() - started:.0f} s, with {fetches:,} fetches")
    print("Faults:", dict(Counter(kind for kind, _ in plan.faults())))
    print(
        f"{len(entered.edits)} edits and {entered.advice} pieces of advice:", dict(entered.statuses)
    )
    first, last = chaos.caused[0][0], max(chaos.caused[-1][0], *entered.edits)
    tenths, _ = np.histogram(entered.edits, 10, (first, last))
    print(f"Edits in each tenth of the faults' {last - first:.0f} s:", *tenths)
    print("The longest requests, with the servers' faults during each and the 40 s before:")
    for seconds, began in sorted(entered.requests, reverse=True)[:5]:
        met = (
            f"{kind} {name} at {at - began:+.0f} s"
            for at, kind, name in chaos.caused
            if name and began - 40 < at < began + seconds
        )
        print(f"  {seconds:.0f} s:", ", ".join(met) or "none")
    print(f"{chaos.busy_kills} kills hit a worker that held jobs")
    print(f"A killed worker's jobs went back to the queue within {chaos.longest_orphan:.0f} s")
    print("Lost, doubled or wrong:", problems or "nothing")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
