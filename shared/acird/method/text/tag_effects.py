"""What each tag does to the text around it and in it, by a table of tag rules."""

from selectolax.lexbor import LexborNode

from acird.method.text.tags import PLAIN_WEIGHT, SKIPPABLE, TagKind, TagTable

# These two stand among the pieces of text. Python takes them for white space, so they have no size.
BLOCK_END = "\x1e"
# A link ends a word, but needs no space before punctuation.
WORD_END = "\x1f"

# The kinds of element that an outline notes. They are not an Enum, which is slower to compare.
UNNOTED, BOX, PARAGRAPH, ANCHOR, HEADING, CONTROL, IMAGE, TITLE, META, COUNTED, LISTING = range(11)

# A tag's weight, which is 0 if its text is not read; what it leaves at its edges; and its kind.
Effect = tuple[float, str, int]
NO_EFFECT: Effect = (PLAIN_WEIGHT, "", UNNOTED)

_INSIDE_WORD = (
    "abbr b bdi bdo big cite code del dfn em font i ins kbd mark nobr rb rp rt ruby s samp small "
    "span strike strong sub sup tt u var wbr"
)
# The edge and the kind of each tag. Any other tag is a box.
_SHAPES = {
    **dict.fromkeys(_INSIDE_WORD.split(), ("", UNNOTED)),
    **dict.fromkeys("body dd dt head hr li link tbody th thead tr".split(), (BLOCK_END, UNNOTED)),
    **dict.fromkeys(["label", "q", "time"], (WORD_END, UNNOTED)),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], (BLOCK_END, HEADING)),
    **dict.fromkeys(["button", "input"], (BLOCK_END, CONTROL)),
    "a": (WORD_END, ANCHOR),
    "p": (BLOCK_END, PARAGRAPH),
    "pre": (BLOCK_END, LISTING),
    "br": (" ", UNNOTED),
    "meta": (BLOCK_END, META),
}
_CODE_TAGS = ("pre", "code", "span")
_OTHER_THAN_CODE = "pre :not(code, span)"
_WITHOUT_TEXT = frozenset("br hr input link meta".split())
# The parser numbers HTML's own tags from 0. It gives other tags a number anew on each page.
_STANDARD_TAG_IDS = 1_000


class Effects(dict[int, Effect]):
    """The effect of each tag that has been met, by the parser's number for it."""

    def __init__(self, tags: TagTable) -> None:
        self.tags = dict(tags)
        alt = tags.get("alt", SKIPPABLE)
        self.alt_weight = alt.weight if alt.is_read else 0
        self._is_code_plain = all(tags.get(tag, SKIPPABLE) == SKIPPABLE for tag in _CODE_TAGS)

    def leaves_plain(self, listing: LexborNode) -> bool:
        """Whether no tag in a listing has an effect. Highlighted code is thousands of such tags."""
        return self._is_code_plain and not listing.css_first(_OTHER_THAN_CODE)

    def learn(self, node: LexborNode) -> Effect:
        effect = self._effect_of(node.tag)
        if node.tag_id < _STANDARD_TAG_IDS:
            self[node.tag_id] = effect
        return effect

    def _effect_of(self, tag: str | None) -> Effect:
        if tag is None or tag == "-comment":
            return 0, "", UNNOTED
        if tag == "title":
            return 0, " ", TITLE
        rule = self.tags.get(tag, SKIPPABLE)
        edge, kind = _SHAPES.get(tag, (BLOCK_END, BOX))
        if not rule.is_read:
            is_counted = rule.kind is TagKind.STATISTICAL
            return 0, edge.replace(BLOCK_END, " "), COUNTED if is_counted else UNNOTED
        if tag == "img":
            return 0, "", IMAGE if self.alt_weight else UNNOTED
        effect = (0 if tag in _WITHOUT_TEXT else rule.weight, edge, kind)
        return NO_EFFECT if effect == NO_EFFECT else effect


_latest = Effects({})


def effects_of(tags: TagTable) -> Effects:
    """The table's effects, which are kept from page to page while the table stays the same."""
    global _latest
    effects = _latest
    if effects.tags != tags:
        effects = _latest = Effects(tags)
    return effects
