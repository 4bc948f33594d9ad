"""DMOZ dumps: `structure.rdf.u8` for classes, and `content.rdf.u8` for pages."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.items import ClassItem, Item, Remark, Skip, page_item, path_items
from acird.messages import Foreign, Message
from acird.method.knowledge.paths import format_path
from acird.method.text.spans import plain_text


def read_dmoz(file: InputFile) -> Iterator[Item]:
    with file.open() as stream:
        # The published dumps hold stray bytes that a strict parser stops at.
        events = etree.iterparse(
            stream,
            tag=("{*}Topic", "{*}ExternalPage", "{*}Alias"),
            recover=True,
            resolve_entities=False,
        )
        try:
            for _, element in events:
                yield from _items(element)
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise InputError("not valid XML: {0}", error) from None
        if events.error_log:
            damage = Foreign(events.error_log[0].message)
            yield Remark(Message("the XML is damaged, and was read as far as it goes: {0}", damage))


def _items(element: Any) -> Iterator[Item]:
    line, kind = element.sourceline, etree.QName(element).localname
    description = element.findtext("{*}Description") or ""
    if kind == "ExternalPage":
        names = _names(element.findtext("{*}topic") or "")
        fields = {"url": _attribute(element, "about"), "title": element.findtext("{*}Title")}
        yield page_item(line, {**fields, "description": description, "classes": format_path(names)})
    elif kind == "Topic" and (names := _names(_attribute(element, "id"))):
        yield from path_items(line, names, description=plain_text(description))
        for link in element:
            # A symbolic link makes a class from elsewhere a child of this one too.
            if isinstance(link.tag, str) and etree.QName(link).localname.startswith("symbolic"):
                _label, _, child = _attribute(link, "resource").partition(":")
                yield from _second_parent(_names(child), names)
    elif kind == "Topic":
        yield Skip(line, Message("the root topic is not a class"), is_error=False)


def _second_parent(child: list[str], parent: list[str]) -> Iterator[ClassItem]:
    """Yield the classes along the child's path, with one more parent for the last."""
    items = [each for each in path_items(None, child, is_row=False) if isinstance(each, ClassItem)]
    if len(items) > 1:
        items[-1].record.parents.append(format_path(parent).casefold())
    yield from items


def _attribute(element: Any, name: str) -> str:
    """Find an attribute in any namespace."""
    for key, value in element.attrib.items():
        if key.rpartition("}")[2] == name:
            return str(value)
    return ""


def _names(topic: str) -> list[str]:
    names = [name.replace("_", " ") for name in topic.strip().split("/") if name]
    return names[1:] if names[:1] == ["Top"] else names
