"""Find cookie notices and copyright lines, by what they say and where they stand."""

import re

from acird.method.text.layout import PARAGRAPH_SIZE, Layout, any_within, between, merged
from acird.method.text.outline import Outline, Stretch

# Most languages borrow the English word. A first letter that may be a capital is left off.
_COOKIE_WORDS = ("ookie", "väste", "куки", "クッキー", "쿠키", "คุกกี้")
_COOKIE = re.compile("|".join(_COOKIE_WORDS))
_NOTICE_WORDING = re.compile(
    r"\b(?:we|site|website|partners) (?:\w+ ){0,2}(?:use|set|store)s? (?:\S+ ){0,3}cookies"
    r"|\b(?:accept|allow|reject|agree|consent)\w* (?:\S+ ){0,5}cookies"
    r"|\b(?:verwende|nutz|utili[sz]|usamos|gebruik|använd|использу|käyt)\w* (?:\S+ ){0,3}"
    r"(?:cookie|eväste|куки)|使用.{0,4}cookie|cookie.{0,2}を使用",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(
    r"©|copyright (?:\(c\) )?\d{4}|all rights reserved|版[權权]所有", re.IGNORECASE
)
_LONGEST_NOTICE = 3_000
_LONGEST_UNNAMED_NOTICE = 800
_LONGEST_COPYRIGHT = 200
# A notice's first sentence may be broken up by a link or by emphasis.
_PIECES_BEFORE = 3
_LAST_BLOCKS = 3


def cookie_notices(
    outline: Outline, layout: Layout, content: Stretch | None, named: list[Stretch]
) -> list[Stretch]:
    """The page's cookie notices. `named` boxes have a class or id about cookies or consent."""
    searched = merged(between([content], layout.whole.end) + named) if content else [layout.whole]
    mentions = [place for stretch in searched for place in _mentions(outline, stretch)]
    if not (named or mentions):
        return []
    signs = _Signs(outline, layout, content, mentions)
    notices = list(filter(signs.show_named_notice, named))
    for blocks in (outline.boxes, outline.paragraphs):
        notices += _innermost_notices(blocks, signs)
    return notices


def _mentions(outline: Outline, stretch: Stretch) -> list[int]:
    """The places of the pieces that speak of cookies."""
    pieces = outline.pieces[stretch.start : stretch.end]
    text = "".join(pieces)
    if not any(map(text.__contains__, _COOKIE_WORDS)):
        return []
    return [place for place, piece in enumerate(pieces, stretch.start) if _COOKIE.search(piece)]


class _Signs:
    """Tells a notice from a page about cookies, for which no one sign is enough."""

    def __init__(
        self, outline: Outline, layout: Layout, content: Stretch | None, mentions: list[int]
    ) -> None:
        self._layout, self._content, self._mentions = layout, content, mentions
        self._controls = sorted(outline.controls)
        self._worded = [place for place in mentions if _is_worded_as_notice(outline, place)]
        headings = layout.headings
        chief = next(filter(layout.has_h1, headings), headings[0] if headings else None)
        self._heading_on_cookies = chief if chief and any_within(mentions, chief) else None

    def show_named_notice(self, box: Stretch) -> bool:
        if self._layout.size(box) > _LONGEST_NOTICE or self._layout.has_h1(box):
            return False
        has_control, is_worded = any_within(self._controls, box), any_within(self._worded, box)
        if has_control and is_worded:
            return True
        asks = has_control or is_worded or self._layout.link_count(box) > 0
        return asks and self._stands_apart(box)

    def show_unnamed_notice(self, box: Stretch) -> bool:
        if not any_within(self._mentions, box):
            return False
        if self._layout.size(box) > _LONGEST_UNNAMED_NOTICE or self._layout.has_h1(box):
            return False
        has_control = any_within(self._controls, box)
        if any_within(self._worded, box):
            return self._stands_apart(box) or (has_control and not self._heading_on_cookies)
        return has_control and self._stands_apart(box)

    def _stands_apart(self, box: Stretch) -> bool:
        """Whether the box is outside the page's own text, as far as that can be told."""
        if self._content:
            return not self._content.holds(box)
        heading = self._heading_on_cookies
        if heading and not box.holds(heading):
            return box.end <= heading.start
        before, after = Stretch(0, box.start), Stretch(box.end, self._layout.whole.end)
        least, most = sorted(map(self._layout.prose_size, (before, after)))
        return least < PARAGRAPH_SIZE and most > 0


def _is_worded_as_notice(outline: Outline, place: int) -> bool:
    text = outline.text(max(0, place - _PIECES_BEFORE), place + 1)
    return len(text) <= _LONGEST_NOTICE and bool(_NOTICE_WORDING.search(text))


def _innermost_notices(blocks: list[tuple[int, int]], signs: _Signs) -> list[Stretch]:
    notices: list[Stretch] = []
    for start, end in blocks:
        block = Stretch(start, end)
        if not (notices and block.holds(notices[-1])) and signs.show_unnamed_notice(block):
            notices.append(block)
    return notices


def copyright_line(outline: Outline, layout: Layout) -> Stretch | None:
    """The smallest block at the page's end that claims a copyright."""
    before = layout.size_before
    for start, end in outline.paragraphs[-_LAST_BLOCKS:] + outline.boxes[-2 * _LAST_BLOCKS :]:
        is_small_and_last = before[-1] - before[start] <= _LONGEST_COPYRIGHT
        if is_small_and_last and _COPYRIGHT.search("".join(outline.pieces[start:end])):
            line = Stretch(start, end)
            return None if layout.has_h1(line) else line
    return None
