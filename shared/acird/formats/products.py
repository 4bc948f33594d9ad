"""Where other products' tables and JSON depart from what `field_names.py` says."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from acird.formats.dates import DateOrder


@dataclass(frozen=True)
class Product:
    """One product's export, which is known by the plain names in `marks` coming together."""

    marks: Collection[str] = ()
    # Names with a sense of their own here. Those with None are not read.
    roles: Mapping[str, str | None] = field(default_factory=dict)
    # Folders that say how far the reader has got, and not what a page is about.
    own_folders: Collection[str] = ()
    tag_separator: str = ""
    date_order: DateOrder = DateOrder.UNKNOWN
    has_html_notes: bool = False
    # Beside its links it holds items with no address, such as books and notes.
    has_unlinked_items: bool = False


# The names of the lists in an Omnivore export, which keeps its articles in files beside them.
OMNIVORE_LISTS = "metadata_*_to_*.json"
NO_PRODUCT = Product()
INSTAPAPER = Product(
    {"selection", "folder"}, own_folders={"Unread", "Archive", "Starred"}, has_unlinked_items=True
)
KARAKEEP = Product({"createdat", "tags", "note", "type"}, has_unlinked_items=True)
PINBOARD = Product(
    {"href", "extended"}, {"description": "title", "extended": "note"}, tag_separator=" "
)
RAINDROP = Product({"excerpt", "folder", "created"}, own_folders={"Unsorted"})
READWISE_API = Product(
    {"sourceurl", "location", "category"}, {"sourceurl": "url", "url": None, "category": None}
)
WALLABAG_CSV = Product({"mimetype", "creationdate"}, date_order=DateOrder.DAY_FIRST)
ZOTERO = Product(
    {"itemtype", "title"},
    # It gives its collections' keys, and not their names.
    {"collections": None, "uri": None},
    tag_separator=";",
    has_html_notes=True,
    has_unlinked_items=True,
)
ZOTERO_CSL = Product({"id", "type", "title", "issued"}, has_unlinked_items=True)
_PRODUCTS = (
    *(INSTAPAPER, KARAKEEP, PINBOARD, RAINDROP),
    *(READWISE_API, WALLABAG_CSV, ZOTERO, ZOTERO_CSL),
)


def product_with(names: Collection[str]) -> Product:
    """Find the product whose export has fields of these plain names."""
    known = set(names)
    return next((each for each in _PRODUCTS if known.issuperset(each.marks)), NO_PRODUCT)
