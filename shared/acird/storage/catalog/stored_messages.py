"""A message is stored as its template and values, so that each reader gets their own language."""

import json
from typing import Any

from sqlalchemy import Dialect, Text, TypeDecorator

from acird.messages import Counted, Foreign, Message, cleaned

# JSON follows this mark, as in RFC 7464. Text without it is finished English, as ACIRD once stored.
_MARK = "\x1e"
_KINDS = {kind.__name__: kind for kind in (Message, Counted, Foreign)}


class MessageText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and as_stored(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and from_stored(value)


def from_stored(stored: str) -> str:
    if not stored.startswith(_MARK):
        return Foreign(stored)
    message: str = json.loads(stored.removeprefix(_MARK), object_hook=_from_json)
    return message


def as_stored(text: str) -> str:
    text = cleaned(text, _without_refused_characters)
    return _MARK + json.dumps(_as_json(text)) if isinstance(text, Message) else text


def _without_refused_characters(text: str) -> str:
    return text.replace("\x00", "").encode(errors="replace").decode()


def _as_json(value: object) -> object:
    if isinstance(value, Message):
        return {type(value).__name__: [*value.templates, *map(_as_json, value.values)]}
    if isinstance(value, Foreign):
        return {Foreign.__name__: [value]}
    return value if isinstance(value, int | float) else str(value)


def _from_json(stored: dict[str, list[Any]]) -> object:
    [(kind, arguments)] = stored.items()
    return _KINDS[kind](*arguments)
