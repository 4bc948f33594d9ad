"""Which of a table's columns hold what: by their headings, or else by their values."""

import re
from collections.abc import Sequence
from statistics import median

from acird.errors import InputError
from acird.formats.field_names import plain_name, role_of
from acird.formats.file_types import PASSWORDS
from acird.formats.items import Row
from acird.formats.products import product_with

ADDRESS_ROLES = ("url", "doi", "isbn")
TEXT_ROLES = ("text", "content", "html")
_TIER = re.compile(r"(?:tier|level)(\d{1,2})")
_LABEL = re.compile(r"label[_@ ]([a-z]{2,3}(?:-[a-z0-9]{2,8})*)", re.IGNORECASE)
# With no scheme, an address must not be mistaken for a file's name or for "Node.js".
_ADDRESS = re.compile(
    r"(?:https?://|www\.)\S+$"
    r"|[\w.-]+\.(?:com|org|net|edu|gov|example|(?!js|md|py|gz|ts|sh)[a-z]{2})(?:/\S*)?$",
    re.IGNORECASE,
)
_NO_HEADING = re.compile(r"<?(?:[a-z][\w+-]*://|urn:|about:|www\.)", re.IGNORECASE)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|ico)(?:\?|$)", re.IGNORECASE)
# A Chinese sentence takes as many bytes as an English one.
_SENTENCE_BYTES = 30
# With more, the rows above are data, and the table has no header.
_MOST_ADDRESSES_IN_TITLE = 2


class Columns:
    """A header: for each role, tier and label language, the places of its columns."""

    def __init__(self, headings: Sequence[str]) -> None:
        self.product = product_with([plain_name(heading) for heading in headings])
        self.headings: list[str] = []
        self.roles: dict[str, list[int]] = {}
        self.tiers: dict[int, int] = {}
        self.labels: dict[str, int] = {}
        # Its rows are texts with no addresses, as in a corpus.
        self.is_corpus = False
        for heading in headings:
            self.add(heading)
        # "Category" beside "Subcategory" is the first tier.
        if self.tiers and 1 not in self.tiers and "classes" in self.roles:
            self.tiers[1] = self.roles.pop("classes")[0]

    def add(self, heading: str) -> None:
        place, name = len(self.headings), plain_name(heading)
        self.headings.append(heading)
        role = self.product.roles.get(name, role_of(name))
        if tier := _TIER.fullmatch(role or name):
            self.tiers[int(tier[1])] = place
        elif label := _LABEL.fullmatch(heading.strip()):
            self.labels[label[1].lower()] = place
        elif role:
            self.roles.setdefault(role, []).append(place)

    def places(self, *roles: str) -> list[int]:
        return [at for role in roles for at in self.roles.get(role, [])]

    def cell(self, row: Sequence[str], *roles: str) -> str:
        """Give the row's first filled cell that has one of the roles, in the order of the roles."""
        return next((row[at] for at in self.places(*roles) if at < len(row) and row[at]), "")

    def tier_names(self, row: Sequence[str]) -> list[str]:
        return [row[at] if at < len(row) else "" for _, at in sorted(self.tiers.items())]

    def has_any(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    def headings_outside(self, places: Sequence[int]) -> list[str]:
        taken = {*places, *self.tiers.values()}
        return [name for at, name in enumerate(self.headings) if name and at not in taken]

    @property
    def known_places(self) -> set[int]:
        return {*self.places(*self.roles), *self.tiers.values(), *self.labels.values()}

    @property
    def names_classes(self) -> bool:
        return "classes" in self.roles or bool(self.tiers)

    @property
    def lists_pages(self) -> bool:
        return self.is_corpus or self.has_any(*ADDRESS_ROLES)


def find_header(rows: Sequence[Row]) -> tuple[int, Columns] | None:
    """Find which of a table's first rows is its header. A title may stand above it."""
    addresses_above = 0
    for number, row in enumerate(rows):
        if holds_address(row):
            addresses_above += 1
            continue
        if addresses_above > _MOST_ADDRESSES_IN_TITLE:
            return None
        headings, below = sum(map(bool, row.cells)), rows[number + 1 :]
        # Further down, a lone "Topics" or "Links" is an item of a list.
        if headings < 2 and number > 0:
            continue
        columns = Columns(row.cells)
        stands_on_addresses = not addresses_above and any(
            _are_addresses(below[:1], at) for at in range(len(row.cells))
        )
        # Otherwise a title would be taken for the header of the addresses further down.
        knows_enough = len(columns.known_places) > (1 if number else 0)
        if knows_enough or (headings > 1 and stands_on_addresses):
            look_at_values(columns, below)
        if columns.lists_pages or _lists_classes(columns, headings, below):
            return number, columns
    return None


def look_at_values(columns: Columns, sample: Sequence[Row]) -> None:
    """Find the addresses, or else the texts, that the headings did not point to."""
    roles = columns.roles
    if "password" in roles and any(_values(sample, at) for at in roles["password"]):
        raise InputError(PASSWORDS)
    has_texts = columns.has_any(*TEXT_ROLES)
    describes_pages = has_texts or columns.has_any("title", "classes", "tags")
    if "uri" in roles and describes_pages and not columns.has_any("url", "parent"):
        roles["url"] = roles.pop("uri")
    is_scheme = columns.labels or columns.has_any("uri", "parent", "depth")
    if is_scheme and not has_texts:
        return
    if not any(_are_addresses(sample, at) for at in columns.places("url")):
        _find_addresses(columns, sample)
    has_addresses = any(_values(sample, at) for at in columns.places(*ADDRESS_ROLES))
    if not has_texts and not columns.lists_pages and columns.has_any("label", "classes"):
        _find_texts(columns, sample)
    if "label" in roles and not columns.names_classes and _labels_are_classes(columns, sample):
        roles["classes"] = roles.pop("label")
    if has_addresses:
        return
    is_filed = columns.names_classes or columns.has_any("tags")
    # A scheme describes each class once.
    describes_members = _repeats(columns, sample, "classes") and not columns.has_any("name")
    has_titles = columns.has_any("title") or (describes_members and "description" in roles)
    files_titles = is_filed and has_titles and not columns.lists_pages and not columns.tiers
    columns.is_corpus = columns.has_any(*TEXT_ROLES) or files_titles


def holds_address(row: Row) -> bool:
    return bool(row.links) or any(map(_NO_HEADING.match, row.cells))


def _values(sample: Sequence[Row], at: int) -> list[str]:
    values = (row.links.get(at) or "".join(row.cells[at : at + 1]) for row in sample)
    return list(filter(None, values))


def _are_addresses(sample: Sequence[Row], at: int) -> bool:
    values = _values(sample, at)
    addresses = [each for each in values if _ADDRESS.match(each) and not _PICTURE.search(each)]
    return bool(addresses) and 2 * len(addresses) >= len(values)


def _find_addresses(columns: Columns, sample: Sequence[Row]) -> None:
    """Take the column with the most addresses. A workbook's titles may be links, and so serve twice."""
    has_texts = columns.has_any(*TEXT_ROLES)
    linked = {at for row in sample for at in row.links}
    taken = columns.known_places - linked - set(columns.places("id") if has_texts else ())
    free = [at for at, heading in enumerate(columns.headings) if heading and at not in taken]
    counts = {at: len(set(_values(sample, at))) for at in free if _are_addresses(sample, at)}
    # Texts from one site, or links from a few of a scheme's classes, would merge or lose rows.
    is_filed = columns.has_any("classes") and columns.has_any("name", "title")
    fewest = len(sample) / 3
    if has_texts:
        fewest = len(sample)
    elif is_filed:
        fewest = 1
    if counts and max(counts.values()) >= fewest:
        columns.roles.setdefault("url", []).insert(0, max(counts, key=counts.__getitem__))


def _find_texts(columns: Columns, sample: Sequence[Row]) -> None:
    """Take a column of sentences as the texts, if the rows have nothing else to go by."""
    if columns.has_any("name", "title", "description") or columns.tiers:
        return
    sizes = {}
    for at in set(range(len(columns.headings))) - columns.known_places:
        if values := _values(sample, at):
            sizes[at] = median(len(value.encode(errors="replace")) for value in values)
    if sizes and max(sizes.values()) >= _SENTENCE_BYTES:
        columns.roles["text"] = [max(sizes, key=sizes.__getitem__)]


def _labels_are_classes(columns: Columns, sample: Sequence[Row]) -> bool:
    """Tell a label that a row is filed under from one that is the row's own name."""
    if columns.has_any(*TEXT_ROLES):
        return True
    repeats = _repeats(columns, sample, "label")
    if columns.lists_pages:
        return repeats or columns.has_any("title", "name")
    return repeats and columns.has_any("title")


def _repeats(columns: Columns, sample: Sequence[Row], role: str) -> bool:
    values = list(filter(None, (columns.cell(row.cells, role) for row in sample)))
    return len(set(values)) < len(values)


def _lists_classes(columns: Columns, headings: int, sample: Sequence[Row]) -> bool:
    """Tell whether a header with no address is that of a class scheme."""
    if len(columns.tiers) > 1:
        return True
    names = ("name", "label", "title", "classes")
    is_named = columns.labels or columns.has_any(*names, "description")
    if is_named and (columns.has_any("uri", "parent") or {"id", "depth"} <= columns.roles.keys()):
        return True
    written = [columns.cell(row.cells, *names, "description") for row in sample]
    has_paths = 2 * sum(" > " in name for name in written) > len(written)
    has_classes = columns.labels or (columns.has_any("classes") and not columns.has_any("name"))
    if "id" in columns.roles and (has_paths or has_classes) and len(set(written)) == len(written):
        return True
    # Any list of things has ids and names, so here every heading must be one of a scheme's.
    places = [*columns.places(*names, "id", "description", "note"), *columns.labels.values()]
    if len(places) < headings or (columns.has_any("name") and columns.has_any("classes")):
        return False
    has_names = columns.has_any("name", "label", "classes")
    return has_names or bool(is_named and columns.has_any("id"))
