"""Tell a page's side text (menus, footers, sidebars, notices) from its main text.

Markup only hints: a box named "sidebar" may wrap the whole article. So each hint is checked against
the box's size, links and place. In doubt, text stays main text. The limits here and in the files
that this one uses were set by reading documentation sites and dmoz-html-2014's training pages.
"""

from acird.method.text.hints import Hint
from acird.method.text.layout import PARAGRAPH_SIZE, Layout, Remainder, between
from acird.method.text.link_rows import menu_rows
from acird.method.text.notices import cookie_notices, copyright_line
from acird.method.text.outline import Outline, Stretch

_ONLY_CALLED_MENUS = (Hint.MAYBE_MENU, Hint.HEADER)
_MENUS = (Hint.MENU, Hint.CONTENTS, *_ONLY_CALLED_MENUS)
_SIDEBARS = (Hint.SIDEBAR, Hint.MAYBE_SIDEBAR)
_MAY_BE_INSET = (*_SIDEBARS, *_ONLY_CALLED_MENUS)
# A page that has only menus keeps those, and not these.
_LAST_KEPT = (Hint.FOOTER, Hint.HIDDEN)
_MAY_BE_SIDE = (*_MENUS, *_SIDEBARS, *_LAST_KEPT)
# A menu may have labels, such as the titles of this page and of the next.
_MOST_MENU_PROSE = 200
# Few footers or sidebars have more prose than this.
_MOST_SIDE_PROSE = 1_000
_LEAST_CONTENTS_LINKS = 5
# In UTF-8, where a few words take about as many bytes in any script.
_LEAST_MAIN_BYTES = 25


_Box = tuple[Stretch, Hint]


def find_side_text(outline: Outline) -> list[Stretch]:
    """The stretches of side text, in order. A page with nothing else keeps its menus."""
    layout = Layout(outline)
    boxes = [box for box in outline.hinted if layout.size(box[0])]
    content = _content(layout, boxes)

    named = [stretch for stretch, hint in boxes if hint is Hint.MAYBE_NOTICE]
    notices = cookie_notices(outline, layout, content, named)
    side_boxes = _side_boxes(layout, boxes, content, notices)
    footers = [stretch for stretch, hint in side_boxes if hint in _LAST_KEPT]
    if not footers and (line := copyright_line(outline, layout)):
        footers.append(line)
    marked = [*notices, *footers, *(stretch for stretch, _ in side_boxes)]
    if not (marked or outline.links):
        return []
    rest = Remainder(layout, marked)
    if rows := menu_rows(layout, rest, content):
        rest = Remainder(layout, [*rest.cuts, *rows])

    if _has_main_text(outline, layout, rest, content):
        return rest.cuts
    for cuts in ([*notices, *footers], notices):
        if (rest := Remainder(layout, cuts)).size(*layout.whole):
            return rest.cuts
    return []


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
    text = content or layout.whole
    text_prose = layout.prose_size(text)
    side = []
    for box, hint in boxes:
        if hint not in _MAY_BE_SIDE or box.holds(text):
            continue
        if hint in _ONLY_CALLED_MENUS and not _looks_like_menu(layout, box):
            continue
        # A small box cannot be the page's content, and most are small.
        is_large = text.holds(box) and layout.size(box) > text_prose / 3
        if is_large and (
            _wraps_text(layout, box, hint, text) or _is_the_contents(layout, box, hint, content)
        ):
            continue
        side.append((box, hint))
    return _without_insets(layout, side, text, notices)


def _looks_like_menu(layout: Layout, box: Stretch) -> bool:
    link_size = layout.link_size(box)
    if not link_size or layout.has_h1(box):
        return False
    return layout.size(box) - link_size <= max(_MOST_MENU_PROSE, link_size)


def _wraps_text(layout: Layout, box: Stretch, hint: Hint, text: Stretch) -> bool:
    """Whether the box holds so much of the text that it must be a wrapper around it."""
    prose, text_prose = layout.prose_size(box), layout.prose_size(text)
    if layout.has_h1(box):
        return prose > text_prose / 3 or layout.size(box) > layout.size(text) / 2
    if hint is Hint.MAYBE_SIDEBAR:
        return prose > text_prose / 3
    return prose > max(text_prose / 2, _MOST_SIDE_PROSE)


def _is_the_contents(layout: Layout, box: Stretch, hint: Hint, content: Stretch | None) -> bool:
    """Whether this is the table of contents of a page that is little else."""
    if hint is Hint.CONTENTS:
        return layout.size(box) > layout.prose_size(content or layout.whole) / 2
    if hint not in _MENUS or not content:
        return False
    is_long = layout.link_count(box) >= _LEAST_CONTENTS_LINKS
    return is_long and layout.size(box) > layout.size(content) / 2


def _without_insets(
    layout: Layout, side: list[_Box], text: Stretch, notices: list[Stretch]
) -> list[_Box]:
    """Leave out boxes of prose in the midst of the text, such as a book's sidebars."""
    first_heading = layout.headings[0].start if layout.headings else text.end
    insets = {
        box
        for box, hint in side
        if hint in _MAY_BE_INSET
        and box.start > first_heading
        and text.holds(box)
        and (hint is Hint.HEADER or layout.link_size(box) < layout.size(box) / 3)
    }
    if not insets:
        return side
    rest = Remainder(layout, [*notices, *(box for box, _ in side)])
    headings = (each for each in layout.headings if text.holds(each) and rest.keeps(each.start))
    opening = next(headings, text)

    def is_in_the_midst(box: Stretch) -> bool:
        return opening.end <= box.start and rest.size(box.end, text.end) >= PARAGRAPH_SIZE

    return [(box, hint) for box, hint in side if not (box in insets and is_in_the_midst(box))]


def _has_main_text(
    outline: Outline, layout: Layout, rest: Remainder, content: Stretch | None
) -> bool:
    """Whether more is left than headings and a word or two, or any of what the page calls main."""
    if content and rest.size(*content):
        return True
    if rest.size(*layout.whole) - sum(map(layout.size, layout.headings)) >= _LEAST_MAIN_BYTES:
        return True
    prose = Remainder(layout, [*rest.cuts, *layout.headings])
    text = "".join(outline.text(*each) for each in between(prose.cuts, layout.whole.end))
    return len(text.encode(errors="replace")) >= _LEAST_MAIN_BYTES
