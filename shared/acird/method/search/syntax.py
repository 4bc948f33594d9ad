"""The query language. Whatever is not a well-formed operator is searched as text."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from acird import limits
from acird.errors import LimitError
from acird.method.search.filters import is_filter
from acird.method.text.characters import as_seen

_LOOKALIKES = str.maketrans({**dict.fromkeys("“”„「」『』", '"'), "−": "-", "\x00": " "})
OPERATORS = frozenset({"AND", "OR", "NOT"})
FIELD_NAMES = "site|class|title|lang|tag|after|before|type|is"
_NEGATIONS = ("NOT", "-")
_TOKEN = re.compile(
    rf"""(?P<minus>(?<![^\s(])-(?=[^\s)-]))
      | (?P<bracket>[()])
      | (?:(?P<field>(?i:{FIELD_NAMES})):(?=[^\s()]))?
        (?:"(?P<quoted>[^"]*)"|(?P<word>[^\s()"]+))""",
    re.VERBOSE,
)
# Stands where a filter was taken out. A normalised query has no such character.
_GAP = "\x00"
_NEGATED_GAP = re.compile(rf"(?:-|\bNOT\s+)?{_GAP}")


class Text(NamedTuple):
    text: str
    quoted: bool = False
    field: str = ""


@dataclass(frozen=True)
class Negation:
    """`sign` is a minus or NOT, and `before` the plain word that was typed just before it."""

    part: "Expression"
    sign: str = "NOT"
    before: str = ""


@dataclass(frozen=True)
class Group:
    """Parts joined by AND, by OR, or by nothing: side by side."""

    operator: str
    parts: tuple["Expression", ...]


Expression: TypeAlias = Text | Negation | Group
_Token: TypeAlias = Text | str


class Parsed(NamedTuple):
    """`plain` is the query as typed, but for its filters and what negates them."""

    expression: Expression
    plain: str


def parse_query(query: str) -> Parsed:
    """Parse what was typed. Only a query that is past a limit is refused."""
    if len(query) > limits.QUERY_CHARACTERS:
        raise LimitError("the query is past the limit of {0:,} characters", limits.QUERY_CHARACTERS)
    tokens: list[_Token] = []

    def take_token(found: re.Match[str]) -> str:
        token = _token(found)
        tokens.append(token)
        return _GAP if isinstance(token, Text) and token.field else found[0]

    plain = _NEGATED_GAP.sub("", _TOKEN.sub(take_token, _normalised(query)))
    expression = _Parser(_with_operands(_balanced(tokens))).parse()
    return Parsed(expression, " ".join(plain.split()))


def _normalised(query: str) -> str:
    printable = query.encode(errors="replace").decode()
    return unicodedata.normalize("NFKC", as_seen(printable)).translate(_LOOKALIKES)


def _token(found: re.Match[str]) -> _Token:
    field, text = (found["field"] or "").lower(), found["word"] or found["quoted"]
    if found["minus"] or found["bracket"] or (found["word"] in OPERATORS and not field):
        return found[0]
    if field in ("", "title") or is_filter(field, text):
        return Text(text, found["word"] is None, field)
    return Text(f"{field}:{text}")


def _balanced(tokens: list[_Token]) -> list[_Token]:
    """Drop the brackets that have no partner."""
    opened, unpaired = [], set()
    for place, token in enumerate(tokens):
        if token == "(":
            opened.append(place)
        elif token == ")" and opened:
            opened.pop()
        elif token == ")":
            unpaired.add(place)
    unpaired.update(opened)
    return [token for place, token in enumerate(tokens) if place not in unpaired]


def _with_operands(tokens: list[_Token]) -> list[_Token]:
    """An operator with nothing to work on is a word."""
    kept: list[_Token] = []
    for token, following in zip(tokens, [*tokens[1:], ")"], strict=False):
        has_left = bool(kept) and (isinstance(kept[-1], Text) or kept[-1] == ")")
        is_lone = following == ")" or (token not in _NEGATIONS and not has_left)
        is_operator = token in ("AND", "OR", *_NEGATIONS)
        kept.append(Text(str(token).lower()) if is_operator and is_lone else token)
    return kept


class _Parser:
    """NOT binds tightest, then words side by side, then AND, then OR."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._waiting = tokens[::-1]
        self._depth = 0
        self._last_word = ""

    def parse(self) -> Expression:
        return self._joined_by("OR", self._conjunction)

    def _conjunction(self) -> Expression:
        return self._joined_by("AND", self._sequence)

    def _joined_by(self, operator: str, parse_part: Callable[[], Expression]) -> Expression:
        parts = [parse_part()]
        while self._take(operator):
            parts.append(parse_part())
        return parts[0] if len(parts) == 1 else Group(operator, tuple(parts))

    def _sequence(self) -> Expression:
        parts: list[Expression] = []
        while self._waiting and self._waiting[-1] not in ("AND", "OR", ")"):
            part = self._operand()
            parts += part.parts if isinstance(part, Group) and not part.operator else [part]
        return parts[0] if len(parts) == 1 else Group("", tuple(parts))

    def _operand(self) -> Expression:
        signs, before = [], self._last_word
        while self._waiting[-1] in _NEGATIONS:
            signs.append(str(self._waiting.pop()))
        token = self._waiting.pop()
        part = token if isinstance(token, Text) else self._bracketed()
        self._last_word = token.text if isinstance(token, Text) and not token.field else ""
        return Negation(part, signs[-1], before) if len(signs) % 2 else part

    def _bracketed(self) -> Expression:
        self._depth += 1
        if self._depth > limits.QUERY_BRACKET_LEVELS:
            limit = limits.QUERY_BRACKET_LEVELS
            raise LimitError("the query is past the limit of {0} levels of brackets", limit)
        inner = self.parse()
        self._take(")")
        self._depth -= 1
        return inner

    def _take(self, token: str) -> bool:
        """Move past the next token if it is this one, and say whether it was."""
        if not self._waiting or self._waiting[-1] != token:
            return False
        self._waiting.pop()
        return True
