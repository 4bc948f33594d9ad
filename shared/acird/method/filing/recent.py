"""Gather pages that come one at a time into a crowd, so that their strangers are noticed too."""

import threading

from acird.method.filing.baseline import Baseline
from acird.method.filing.crowd import Crowd, Sighted
from acird.method.filing.neighbours import checksums

# Chosen bounds on memory and on the work: how many calls are kept, and how often they are surveyed.
_KEPT = 500
_SURVEY_EVERY = 25


class RecentPages:
    """The scores and hashed words of the latest pages. They are held in memory only."""

    def __init__(self) -> None:
        self._sighted: dict[int, Sighted] = {}
        self._unsurveyed = 0
        self._crowd: Crowd | None = None
        self._lock = threading.Lock()

    def join(self, pages: Sighted, baseline: Baseline, assumed_share: float) -> Crowd | None:
        """Add the pages, unless they came before. Returns the crowd, once there is one."""
        key = int(checksums(pages.vectors).sum())
        with self._lock:
            if key not in self._sighted:
                self._sighted[key] = pages
                self._unsurveyed += 1
            if len(self._sighted) > _KEPT:
                del self._sighted[next(iter(self._sighted))]
            if self._unsurveyed >= _SURVEY_EVERY:
                everyone = Sighted.joined(list(self._sighted.values()))
                self._crowd = Crowd.survey(everyone, baseline, assumed_share)
                self._unsurveyed = 0
            return self._crowd
