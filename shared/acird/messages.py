"""Sentences for users. Each is an English string that can also be told in another language."""

from gettext import NullTranslations
from typing import Self


class Foreign(str):
    """Words of another program, such as a TLS library. They stay English in every language."""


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
        return type(self), (self.template, *self.values)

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

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.singular, self.plural, *self.values)

    def template_in(self, catalog: NullTranslations) -> str:
        return catalog.ngettext(self.singular, self.plural, self.number)


def words_of(error: Exception) -> Message | Foreign:
    words = str(error)
    return words if isinstance(words, Message) else Foreign(words)


def translate(text: object, catalog: NullTranslations) -> object:
    """Translate a message and the messages among its values. Anything else stays as it is."""
    if not isinstance(text, Message):
        return text
    template = text.template_in(catalog)
    values = [translate(each, catalog) for each in text.values]
    return template.format(*values) if values else template
