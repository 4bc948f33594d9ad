"""XML that is a flat list of records, as Pinboard and Wallabag export."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.items import Item
from acird.formats.json_exports import read_export
from acird.messages import Foreign


def read_xml_export(file: InputFile) -> Iterator[Item]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(file.read_whole(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError("not valid XML: {0}", Foreign(error.msg)) from None
    records = list(map(_record, root.iterchildren("*")))
    if not records or not all(record.get("url") or record.get("href") for record in records[:20]):
        kind = etree.QName(root).localname
        raise InputError("XML of the kind <{0}> is not a format that ACIRD reads", kind)
    yield from read_export(records)


def _record(element: Any) -> dict[str, object]:
    """Take an element's attributes and children as fields. A child with children is a list."""
    record: dict[str, object] = dict(element.attrib)
    for child in element.iterchildren("*"):
        listed = [_value(each) for each in child.iterchildren("*")]
        record[etree.QName(child).localname] = listed or child.text or ""
    return record


def _value(element: Any) -> object:
    return _record(element) if len(element) else element.text or ""
