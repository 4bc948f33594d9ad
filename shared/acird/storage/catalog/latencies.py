"""How long searches take, counted in buckets so that all gateways add up."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from sqlalchemy import Connection

from acird.storage.catalog.job_counts import count_outcomes, recent_counts, totals

BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0)
_SEARCH, _MICROSECONDS = "search", "microseconds"


def count_latencies(db: Connection, seconds: Sequence[float]) -> None:
    counts = Counter((_SEARCH, str(bisect_left(BOUNDS, each))) for each in seconds)
    counts[_SEARCH, _MICROSECONDS] = round(sum(seconds) * 1e6)
    count_outcomes(db, counts)


def all_latencies(db: Connection) -> tuple[list[int], float]:
    """The number of searches within each bound and then in all, and their total seconds."""
    counts = {outcome: count for (queue, outcome), count in totals(db).items() if queue == _SEARCH}
    return _cumulative(counts), counts.get(_MICROSECONDS, 0) / 1e6


def recent_quantiles(db: Connection, shares: Sequence[float]) -> tuple[int, list[float | None]]:
    within = _cumulative(recent_counts(db, _SEARCH))
    places = (min(bisect_left(within, share * within[-1]), len(BOUNDS) - 1) for share in shares)
    return within[-1], [BOUNDS[place] if within[-1] else None for place in places]


def _cumulative(counts: dict[str, int]) -> list[int]:
    return list(accumulate(counts.get(str(place), 0) for place in range(len(BOUNDS) + 1)))
