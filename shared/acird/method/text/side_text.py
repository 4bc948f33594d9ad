"""Tell a page's side text (menus, footers, sidebars, notices) from its main text.

Markup only hints: a box named "sidebar" may wrap the whole article. So each hint is checked against
the box's size, links and place. In doubt, text stays main text. The limits here and in the files
that this one uses were set by reading documentation sites and dmoz-html-2014's training pages.
"""

from typing import NamedTuple

from acird.method.text.hints import Hint, hint_of
from acird.method.text.layout import PARAGRAPH_SIZE, Layout, Remainder, between
from acird.method.text.link_rows import menu_rows
from acird.method.text.notices import cookie_notices, copyright_line
from acird.method.text.outline import Outline, Stretch

_MENUS = (Hint.MENU, Hint.CONTENTS, Hint.MAYBE_MENU, Hint.HEADER)
_SIDEBARS = (Hint.SIDEBAR, Hint.MAYBE_SIDEBAR)
_MAY_BE_SIDE = (*_MENUS, *_SIDEBARS, Hint.FOOTER, Hint.HIDDEN)
# A menu may have labels, such as the titles of this page and of the next.
_MOST_MENU_PROSE = 200
# Few footers or sidebars have more prose than this.
_MOST_SIDE_PROSE = 1_000
_LEAST_CONTENTS_LINKS = 5
# In UTF-8, where a few words take about as many bytes in any script.
_LEAST_MAIN_BYTES = 25


class _Box(NamedTuple):
    stretch: Stretch
    hint: Hint


def find_side_text(outline: Outline) -> list[Stretch]:
    """The stretches of side text, in order. A page with nothing else keeps its menus."""
    layout = Layout(outline)
    boxes = _hinted_boxes(outline, layout)
    content = _content(layout, boxes)

    named = [stretch for stretch, hint in boxes if hint is Hint.MAYBE_NOTICE]
    notices = cookie_notices(outline, layout, content, named)
    side_boxes = _side_boxes(layout, boxes, content, notices)
    footers = [stretch for stretch, hint in side_boxes if hint in (Hint.FOOTER, Hint.HIDDEN)]
    if not footers and (line := copyright_line(outline, layout)):
        footers.append(line)
    marked = [*notices, *footers, *(stretch for stretch, _ in side_boxes)]
    rows = menu_rows(layout, Remainder(layout, marked), content)

    everything = Remainder(layout, [*marked, *rows])
    if _has_main_text(outline, layout, everything, content):
        return everything.cuts
    for cuts in ([*notices, *footers], notices):
        if (rest := Remainder(layout, cuts)).size(*layout.whole):
            return rest.cuts
    return []


def _hinted_boxes(outline: Outline, layout: Layout) -> list[_Box]:
    before = layout.size_before
    return [
        _Box(Stretch(start, end), hint)
        for start, end, node in [*outline.boxes, *outline.outer_paragraphs()]
        if before[end] > before[start] and (hint := hint_of(node))
    ]


def _content(layout: Layout, boxes: list[_Box]) -> Stretch | None:
    """The page's `main`, or else an `article` that is plainly the page's own and not a teaser."""
    if mains := [stretch for stretch, hint in boxes if hint is Hint.MAIN]:
        return max(mains, key=layout.size)
    articles = [stretch for stretch, hint in boxes if hint is Hint.ARTICLE]
    if not articles:
        return None
    largest = max(articles, key=layout.size)
    is_sole = len(articles) == 1 and layout.has_h1(largest)
    is_most = layout.prose_size(largest) > layout.prose_size(layout.whole) / 2
    return largest if is_sole or is_most else None


def _side_boxes(
    layout: Layout, boxes: list[_Box], content: Stretch | None, notices: list[Stretch]
) -> list[_Box]:
    candidates = [
        box
        for box in boxes
        if box.hint in _MAY_BE_SIDE
        and _fits_its_hint(layout, box)
        and not _wraps_content(layout, box, content)
        and not _is_the_contents(layout, box, content)
    ]
    rest = Remainder(layout, [*notices, *(stretch for stretch, _ in candidates)])
    text = content or layout.whole
    headings = (each for each in layout.headings if text.holds(each) and rest.keeps(each.start))
    opening = next(headings, None)

    def is_inset(box: _Box) -> bool:
        """A box of prose in the midst of the text, such as a book's sidebar, is part of it."""
        stretch = box.stretch
        if box.hint not in (*_SIDEBARS, Hint.MAYBE_MENU, Hint.HEADER):
            return False
        if not opening or stretch.start < opening.end or not text.holds(stretch):
            return False
        is_prose = layout.link_size(stretch) < layout.size(stretch) / 3
        is_followed = rest.size(stretch.end, text.end) >= PARAGRAPH_SIZE
        return is_followed and (is_prose or box.hint is Hint.HEADER)

    return [box for box in candidates if not is_inset(box)]


def _fits_its_hint(layout: Layout, box: _Box) -> bool:
    """What is only called a menu or a header must also look like one."""
    stretch = box.stretch
    if box.hint not in (Hint.MAYBE_MENU, Hint.HEADER):
        return True
    if layout.has_h1(stretch) or not layout.link_count(stretch):
        return False
    return layout.prose_size(stretch) <= max(_MOST_MENU_PROSE, layout.link_size(stretch))


def _wraps_content(layout: Layout, box: _Box, content: Stretch | None) -> bool:
    stretch, text = box.stretch, content or layout.whole
    if stretch.holds(text):
        return True
    if not text.holds(stretch):
        return False
    prose, all_prose = layout.prose_size(stretch), layout.prose_size(text)
    if layout.has_h1(stretch):
        return prose > all_prose / 3 or layout.size(stretch) > layout.size(text) / 2
    if box.hint is Hint.MAYBE_SIDEBAR:
        return prose > all_prose / 3
    return prose > max(all_prose / 2, _MOST_SIDE_PROSE)


def _is_the_contents(layout: Layout, box: _Box, content: Stretch | None) -> bool:
    """Whether this is the table of contents of a page that is little else."""
    stretch, text = box.stretch, content or layout.whole
    if box.hint not in _MENUS or not text.holds(stretch):
        return False
    if box.hint is Hint.CONTENTS:
        return layout.size(stretch) > layout.prose_size(text) / 2
    is_long = layout.link_count(stretch) >= _LEAST_CONTENTS_LINKS
    return content is not None and is_long and layout.size(stretch) > layout.size(content) / 2


def _has_main_text(
    outline: Outline, layout: Layout, rest: Remainder, content: Stretch | None
) -> bool:
    """Whether more is left than headings and a word or two, or any of what the page calls main."""
    if content and rest.size(*content):
        return True
    prose = Remainder(layout, [*rest.cuts, *layout.headings])
    if prose.size(*layout.whole) >= _LEAST_MAIN_BYTES:
        return True
    text = "".join(outline.text(*each) for each in between(prose.cuts, layout.whole.end))
    return len(text.encode(errors="replace")) >= _LEAST_MAIN_BYTES
