"""Sentences for users. Each is an English string that can also be told in another language."""

from collections.abc import Callable, Sequence
from gettext import NullTranslations
from typing import Self


class Foreign(str):
    """English that has no template, such as the words of a TLS library or of a remote server."""


class Message(str):
    """A template and its values, as in `Message("no class is named {0}", name)`.

    Write the template as one literal, since it is the key of its translations. A value may be
    another message, or an exception. Without values, braces are only text.
    """

    template: str
    values: tuple[object, ...]

    def __new__(cls, template: str, *values: object) -> Self:
        values = tuple(words_of(each) if isinstance(each, Exception) else each for each in values)
        message = super().__new__(cls, template.format(*values) if values else template)
        message.template, message.values = template, values
        return message

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (*self.templates, *self.values)

    @property
    def templates(self) -> tuple[str, ...]:
        return (self.template,)

    def template_in(self, catalog: NullTranslations) -> str:
        return catalog.gettext(self.template)


class Counted(Message):
    """A message whose wording follows its first value: `Counted("{0} page", "{0} pages", 2)`."""

    singular: str
    plural: str
    number: int

    def __new__(cls, singular: str, plural: str, number: int, *values: object) -> Self:
        message = super().__new__(cls, singular if number == 1 else plural, number, *values)
        message.singular, message.plural, message.number = singular, plural, number
        return message

    @property
    def templates(self) -> tuple[str, ...]:
        return self.singular, self.plural

    def template_in(self, catalog: NullTranslations) -> str:
        return catalog.ngettext(self.singular, self.plural, self.number)


def words_of(error: Exception) -> Message | Foreign:
    """What an error says: its message if it was raised with one, or else another program's words."""
    for words in (str(error), *error.args):
        if isinstance(words, Message):
            return words
    return Foreign(error)


def first_few(names: Sequence[str], most: int) -> str:
    """List at most so many names, and say how many more there are."""
    listed = ", ".join(names[:most])
    more = len(names) - most
    return Message("{0} and {1:,} more", listed, more) if more > 0 else listed


def joined(template: str, parts: Sequence[str]) -> str:
    """Join any number of parts by a template for two, as in `joined("{0} or {1}", names)`."""
    if len(parts) < 2:
        return parts[0] if parts else ""
    # By halves, so that a long list does not nest deeply.
    half = len(parts) // 2
    return Message(template, joined(template, parts[:half]), joined(template, parts[half:]))


def cleaned(text: str, clean: Callable[[str], str]) -> str:
    """Apply `clean` to a text, or to the texts among a message's values."""
    if not isinstance(text, Message):
        return Foreign(clean(text)) if isinstance(text, Foreign) else clean(text)
    values = (cleaned(each, clean) if isinstance(each, str) else each for each in text.values)
    return type(text)(*text.templates, *values)


def printable(text: str) -> str:
    return cleaned(text, lambda part: "".join(filter(str.isprintable, part)))


def translate(text: object, catalog: NullTranslations) -> object:
    """Translate a message and the messages among its values. Anything else stays as it is."""
    if not isinstance(text, Message):
        return text
    template = text.template_in(catalog)
    values = [translate(each, catalog) for each in text.values]
    return template.format(*values) if values else template
