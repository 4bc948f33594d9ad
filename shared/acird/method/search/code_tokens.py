"""Tokens for what words alone lose of code: flags, names such as `__init__`, and SQL's NOT."""

import re

# No other token starts with this.
_MARK = "="
NOT_TOKEN = _MARK + "NOT"
# Like the other extra tokens, they count within a page's head.
_HEAD_CHARACTERS = 1_000_000
# Each starts with a fixed character, so that the text between is skipped quickly.
_FLAG = re.compile(r"-(?<![^\s\[(|'\"`‘“]-)-?[A-Za-z][A-Za-z0-9-]{0,40}")
# As in `kill -9`. After anything but a word, or with a fraction, it is only a negative number.
_NUMERIC_FLAG = re.compile(r"-(?<=[A-Za-z] -)[0-9]{1,4}\b(?![.,][0-9])")
_UNDERSCORED = re.compile(r"_(?<![A-Za-z0-9_]_)_{0,2}[A-Za-z][A-Za-z0-9_]{0,60}")
_CODE_PIECE = re.compile(r"(?<![^\s(])--?[A-Za-z0-9][\w-]*|\b[^\W_]*_\w+", re.ASCII)
_NOT = re.compile(r"NOT\b(?<!\wNOT)")


def code_tokens(text: str) -> list[str]:
    """One for each flag and each underscored name in the text, and one if it has a capital NOT."""
    head = text[:_HEAD_CHARACTERS].replace("−", "-")
    found = _FLAG.findall(head) + _NUMERIC_FLAG.findall(head) + _UNDERSCORED.findall(head)
    tokens = [_MARK + each.lower() for each in found]
    return [*tokens, NOT_TOKEN] if _NOT.search(head) else tokens


def code_pieces(query: str) -> list[str]:
    """The flags and the names with underscores, as they were typed."""
    return _CODE_PIECE.findall(query) if "-" in query or "_" in query else []


def is_underscored(token: str) -> bool:
    return token.startswith(_MARK + "_")
