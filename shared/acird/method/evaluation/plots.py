"""The report's two plots, as SVG. They take their colours from the page's style sheet."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

from acird.method.evaluation.outlook import outlook
from acird.method.evaluation.report import Report

# The plotting area, in SVG units.
_LEFT, _TOP = 58, 12
_WIDTH, _HEIGHT = 380, 220
Projection = Callable[[float, float], tuple[float, float]]


def precision_plot(report: Report, target: float, x_label: str, y_label: str) -> str:
    worst = min(each.precision for each in report.curve)
    lowest = 0.5 if worst >= 0.5 else 0.0
    frame, place = _frame(x_label, y_label, lowest)
    marks = [
        _line("guide", [place(0, target), place(1, target)]),
        _line("curve", [place(each.share, each.precision) for each in report.curve]),
    ]
    if point := outlook(report, target).point:
        marks.append(_dot(*place(point.share, point.precision), 5))
    return _svg(f"{y_label} / {x_label}", [*frame, *marks])


def calibration_plot(report: Report, x_label: str, y_label: str) -> str:
    frame, place = _frame(x_label, y_label, 0)
    points = [place(each.confidence, each.accuracy) for each in report.calibration]
    sizes = [2.5 + 7 * (each.pages / report.pages) ** 0.5 for each in report.calibration]
    dots = [_dot(x, y, size) for (x, y), size in zip(points, sizes, strict=True)]
    return _svg(
        f"{y_label} / {x_label}",
        [*frame, _line("guide", [place(0, 0), place(1, 1)]), _line("curve", points), *dots],
    )


def _frame(x_label: str, y_label: str, lowest: float) -> tuple[list[str], Projection]:
    """Draw the grid and labels. Also returns the function that places a point on them."""

    def place(x: float, y: float) -> tuple[float, float]:
        return _LEFT + x * _WIDTH, _TOP + (1 - y) / (1 - lowest) * _HEIGHT

    parts = []
    bottom = _TOP + _HEIGHT
    for step in (each / 5 for each in range(6)):
        level = lowest + step * (1 - lowest)
        parts.append(_line("grid", [place(0, level), place(1, level)]))
        parts.append(_text(_LEFT - 6, place(0, level)[1] + 4, f"{level:.0%}", "end"))
        parts.append(_text(place(step, 0)[0], bottom + 17, f"{step:.0%}", "middle"))
    parts.append(_text(_LEFT + _WIDTH / 2, bottom + 38, x_label, "middle"))
    parts.append(
        f'<g transform="rotate(-90)">{_text(-_TOP - _HEIGHT / 2, 13, y_label, "middle")}</g>'
    )
    return parts, place


def _svg(label: str, parts: Iterable[str]) -> str:
    size = f"0 0 {_LEFT + _WIDTH + 22} {_TOP + _HEIGHT + 46}"
    return f'<svg class="plot" role="img" aria-label="{escape(label)}" viewBox="{size}">{"".join(parts)}</svg>'


def _line(kind: str, points: Sequence[tuple[float, float]]) -> str:
    listed = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline class="{kind}" points="{listed}"/>'


def _dot(x: float, y: float, radius: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"/>'


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
