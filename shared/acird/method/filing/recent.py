"""Gather pages that come one at a time into a crowd, so that their strangers are noticed too."""

import threading
from dataclasses import replace

from acird.method.filing.baseline import Baseline
from acird.method.filing.crowd import Crowd, Sighted
from acird.method.filing.neighbours import checksums

# Chosen bounds on memory and on the work: how many calls are kept, and how often they are surveyed.
_KEPT = 500
_SURVEY_EVERY = 25
# In so small a crowd few strangers have a neighbour to give them away, so filing guards against
# this many times the odds that were found. Tuned on the training pages, with other branches unseen.
_CAUTION = 3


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
                crowd = Crowd.survey(everyone, baseline, assumed_share)
                odds = _CAUTION * crowd.share / (1 - crowd.share)
                self._crowd = replace(crowd, share=odds / (1 + odds))
                self._unsurveyed = 0
            return self._crowd
