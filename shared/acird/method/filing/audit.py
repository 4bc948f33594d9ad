"""Measure the precision of automatic filings from editors' answers on a random sample of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from acird.method.filing.wilson import wilson_bound

# All policy. The interval is a two-sided 90% Wilson interval.
_Z = 1.6449
# With fewer answers than the first, nothing is concluded. With as many as the second, the
# measured precision is believed without its interval.
_FEW_ANSWERS = 10
_MANY_ANSWERS = 100


class AuditedFiling(NamedTuple):
    confidence: float
    is_right: bool


def precision_interval(audited: Sequence[AuditedFiling]) -> tuple[float, float]:
    """The range in which the true precision lies, nine times in ten."""
    right, total = sum(each.is_right for each in audited), len(audited)
    return wilson_bound(right, total, -_Z), wilson_bound(right, total, _Z)


def least_confidence(audited: Sequence[AuditedFiling], target: float) -> float:
    """The confidence above which the audited filings reach `target`, or 0 unless they fall short."""
    if not _falls_short(audited, target):
        return 0.0
    kept = sorted(audited, reverse=True)
    right = sum(each.is_right for each in kept)
    dropped = 0.0
    # A threshold cannot part filings of equal confidence.
    while kept and (right < target * len(kept) or kept[-1].confidence == dropped):
        dropped, is_right = kept.pop()
        right -= is_right
    return math.nextafter(dropped, 2)


def _falls_short(audited: Sequence[AuditedFiling], target: float) -> bool:
    if len(audited) < _FEW_ANSWERS:
        return False
    if len(audited) >= _MANY_ANSWERS:
        return sum(each.is_right for each in audited) < target * len(audited)
    return precision_interval(audited)[1] < target
