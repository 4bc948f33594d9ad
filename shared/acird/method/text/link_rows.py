"""Find the menus that no markup names: rows of links at the top or the bottom of a page."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from acird.method.text.layout import PARAGRAPH_SIZE, Layout, Remainder, merged
from acird.method.text.outline import Link, Stretch

# Links in a row have at most a separator between them, such as "|" or "] [".
_LONGEST_SEPARATOR = 3
_LEAST_LINKS = 3
_LONGEST_MEAN_LABEL = 20
# A menu leads around its own site. A row that leads to more hosts is a list of links.
_MOST_HOSTS = 2
# When rows make up more of the text, they are what the page is for.
_LARGEST_SHARE = 0.4


@dataclass
class _Row:
    start: int
    end: int
    follows_heading: bool
    links: list[Link] = field(default_factory=list)


def menu_rows(layout: Layout, rest: Remainder, content: Stretch | None) -> list[Stretch]:
    """The rows of links in `rest` that are menus. `content` has none, if the page marks it."""
    rows, paragraphs = _rows_and_paragraphs(layout, rest, content)
    if content:
        return [Stretch(row.start, row.end) for row in rows if _is_beside(row, content, rest)]
    if not paragraphs:
        paragraphs = [layout.whole.end]
    heading = next((each for each in layout.headings if rest.keeps(each.start)), None)
    above_heading, at_edges = [], []
    for row in rows:
        is_at_top, is_at_bottom = row.start < paragraphs[0], row.start >= paragraphs[-1]
        if is_at_top and heading and row.end <= heading.start:
            if _is_beside(row, heading, rest):
                above_heading.append(Stretch(row.start, row.end))
        elif (is_at_top or (is_at_bottom and not row.follows_heading)) and _is_menu(row, rest):
            at_edges.append(Stretch(row.start, row.end))
    size = sum(rest.size(*row) for row in at_edges)
    is_minor = size <= _LARGEST_SHARE * rest.size(*layout.whole)
    return above_heading + at_edges if is_minor else above_heading


def _rows_and_paragraphs(
    layout: Layout, rest: Remainder, content: Stretch | None
) -> tuple[list[_Row], list[int]]:
    """The rows, and the place where each paragraph between them ends."""
    headings = merged(layout.headings)
    rows: list[_Row] = []
    paragraphs = []
    last_end = 0
    for link in _links_outside(layout, rest, content):
        start, end, _ = link
        begun = bisect_right(headings, (end,))
        heading_end = headings[begun - 1].end if begun else 0
        if heading_end > start:
            continue
        gap = rest.size(last_end, start)
        if gap >= PARAGRAPH_SIZE:
            paragraphs.append(start)
        if not rows or gap > _LONGEST_SEPARATOR:
            follows_heading = bool(begun) and rest.size(heading_end, start) <= _LONGEST_SEPARATOR
            rows.append(_Row(start, end, follows_heading))
        rows[-1].links.append(link)
        rows[-1].end = last_end = end
    if rest.size(last_end, layout.whole.end) >= PARAGRAPH_SIZE:
        paragraphs.append(layout.whole.end)
    return rows, paragraphs


def _links_outside(layout: Layout, rest: Remainder, content: Stretch | None) -> Iterator[Link]:
    links = layout.links
    if content:
        first, last = map(layout.links_before, content)
        links = links[:first] + links[last:]
    before = layout.size_before
    with_text = (link for link in links if before[link[1]] > before[link[0]])
    return (link for link in with_text if rest.keeps(link[0]))


def _is_beside(row: _Row, content: Stretch, rest: Remainder) -> bool:
    """A lone link may be part of a sentence, unless the content starts right after it."""
    return len(row.links) > 1 or 0 <= rest.size(row.end, content.start) <= _LONGEST_SEPARATOR


def _is_menu(row: _Row, rest: Remainder) -> bool:
    count = len(row.links)
    if count < _LEAST_LINKS or rest.size(row.start, row.end) > _LONGEST_MEAN_LABEL * count:
        return False
    hosts = {address.partition("//")[2].partition("/")[0] for _, _, address in row.links}
    return len(hosts - {""}) <= _MOST_HOSTS
