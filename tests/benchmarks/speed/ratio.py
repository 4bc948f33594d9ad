"""One line of the table."""

import time
from typing import NamedTuple


class Ratio(NamedTuple):
    """With `at_least`, ACIRD's figure is a rate. With `at_most`, it is a cost."""

    work: str
    unit: str
    ours: float
    baseline: float
    at_least: float = 0
    at_most: float = 0
    allowance: float = 0

    def cells(self):
        if self.at_least:
            target, is_met = f"≥ {self.at_least:g}×", self.ours >= self.at_least * self.baseline
        else:
            target = f"≤ {self.at_most:g}×" + f" + {self.allowance:g}" * bool(self.allowance)
            is_met = self.ours <= self.at_most * self.baseline + self.allowance
        figures = (
            f"{each:,.{0 if each >= 100 else 1 if each >= 10 else 2}f}" for each in self[2:4]
        )
        ratio = f"{self.ours / self.baseline:.2f}×"
        return f"{self.work}, {self.unit}", *figures, ratio, target, "yes" if is_met else "no"


def timed(work, *arguments):
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result
