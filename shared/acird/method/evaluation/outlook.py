"""How much can be filed at a precision. Whatever tells people of that asks here, so all agree."""

from typing import NamedTuple

from acird.method.evaluation.report import CurvePoint, Report, whole_percents
from acird.method.filing.decision import LEAST_CONFIDENCE, pages_to_prove


class Outlook(NamedTuple):
    """Shares of pages, rounded down to whole percents."""

    exact: float = 0
    broader: float = 0
    # Where on the curve the first choices that are filed end.
    point: CurvePoint | None = None
    # While nothing can be filed: at least this many more filed pages would show the precision.
    pages_needed: int = 0


def outlook(report: Report, target: float) -> Outlook:
    """At the report's own target, what was really filed. At any other, what its curve gives."""
    filed, point = report.automatic.share_filed, _reachable_point(report, target)
    # The curve does not know of all that stops filing, such as there being only one class.
    if not filed and _reachable_point(report, report.target_precision):
        point = None
    exact, broader = point.share if point else 0, 0.0
    if target == report.target_precision:
        exact = min(exact, filed)
        broader = filed - exact
    if not (exact or broader):
        return Outlook(pages_needed=pages_short(report, target))
    return Outlook(whole_percents(exact), whole_percents(broader), point)


def pages_short(report: Report | None, target: float) -> int:
    """At today's rate of sure and right first choices, how many more pages would show the target."""
    pages, curve = (report.pages, report.curve) if report else (0, [])
    flawless = (p.share for p in curve if p.precision == 1 and p.confidence >= LEAST_CONFIDENCE)
    right = round(pages * max(flawless, default=0))
    missing = max(1, pages_to_prove(target) - right)
    at_this_rate = round(missing * (pages + 1) / (right + 1))
    # The estimate is rough, so it asks for no more than doubling the pages.
    return min(at_this_rate, max(missing, pages))


def _reachable_point(report: Report, target: float) -> CurvePoint | None:
    """The most that could be filed at `target`, with the same margin that filing keeps."""
    sure = (
        each
        for each in report.curve
        if each.precision_bound >= target and each.confidence >= LEAST_CONFIDENCE
    )
    return max(sure, key=lambda each: each.share, default=None)


def filing_sentences(report: Report) -> list[str]:
    """What an evaluation found of filing, the headline first."""
    filed, target = report.automatic, f"{report.target_precision * 100:g}%"
    if filed.precision is None:
        return [f"With a target of {target} precision, no page is filed without you."]
    return [
        f"With a target of {target} precision, "
        f"{whole_percents(filed.share_filed):.0%} of pages are filed without you.",
        f"{whole_percents(filed.precision):.0%} of those filings are right; "
        f"{whole_percents(filed.share_exact):.0%} of pages go to exactly a true class.",
    ]
