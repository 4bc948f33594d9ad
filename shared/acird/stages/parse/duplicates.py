"""Pages that are one page, and many addresses that have come to show one placeholder."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, exists, func, select

from acird.method.text.signature import decode_signature
from acird.storage.catalog.bulk import among
from acird.storage.catalog.filings import FiledBy, Filing, get_filings, replace_filings
from acird.storage.catalog.job_kinds import Kind
from acird.storage.catalog.jobs import enqueue
from acird.storage.catalog.pages import LinkState, PageRow, restore_former_body, update_pages
from acird.storage.catalog.tables import filings, pages
from acird.urls import loose_form

# This many addresses that people chose do not show the same text by chance.
_PLACEHOLDER_ADDRESSES = 5
_SHARED_TERMS = 0.8
_SAME_TEXT = "the address shows the same text as several unrelated ones"


@dataclass
class _Twin:
    row: PageRow
    filings: list[Filing]

    @property
    def classes(self) -> set[int]:
        return {filing.class_id for filing in self.filings if filing.is_by_people}

    def may_join(self, other: "_Twin", *, by_canonical: bool) -> bool:
        """What people listed or filed apart stays apart, unless it is the same address."""
        if loose_form(self.row.url) == loose_form(other.row.url):
            return True
        if self.row.listed:
            return False
        if not by_canonical:
            return self.classes <= other.classes
        return self._reads_like(other) and (self.classes <= other.classes or not other.classes)

    def _reads_like(self, other: "_Twin") -> bool:
        # A careless template gives unrelated pages one canonical link.
        own, others = (decode_signature(twin.row.signature).keys() for twin in (self, other))
        return len(own & others) >= _SHARED_TERMS * max(1, min(len(own), len(others)))


def flag_placeholders(db: Connection, served_digests: Collection[str]) -> list[int]:
    """Give such pages their earlier text back. Returns the pages that must be parsed again."""
    is_filed = exists().where(filings.c.page_id == pages.c.id, filings.c.source != FiledBy.MODEL)
    query = select(*pages.c["id", "url", "served_digest", "content_digest"]).where(
        among(pages.c.served_digest, served_digests), pages.c.listed | is_filed, ~pages.c.supplied
    )
    groups = defaultdict(list)
    for row in db.execute(query) if served_digests else []:
        groups[row.served_digest].append(row)
    flagged = [
        row.id
        for rows in groups.values()
        if len({loose_form(row.url) for row in rows}) >= _PLACEHOLDER_ADDRESSES
        for row in rows
        if row.content_digest == row.served_digest
    ]
    for page_id in flagged:
        restore_former_body(db, page_id)
    suspect = {"link": LinkState.SUSPECT, "cause": _SAME_TEXT, "content_digest": ""}
    update_pages(db, dict.fromkeys(flagged, suspect | {"etag": None, "last_modified": None}))
    enqueue(db, Kind.PARSE, flagged)
    return flagged


def merge_duplicates(db: Connection, parsed: Collection[PageRow]) -> set[int]:
    """Hide each duplicate behind one page, which takes its filings. Returns the pages changed."""
    digests = {row.content_digest for row in parsed} - {""}
    visible = select(pages).where(pages.c.visible)
    shared = visible.with_only_columns(pages.c.content_digest).group_by(pages.c.content_digest)
    shared = shared.where(among(pages.c.content_digest, digests)).having(func.count() > 1)
    same_text = db.execute(visible.where(among(pages.c.content_digest, db.scalars(shared))))
    changed = _merge(db, ((row.content_digest, row) for row in same_text), by_canonical=False)
    if not (keys := {row.canonical_key or row.key for row in parsed if not row.supplied}):
        return changed
    # Asked one by one, because SQLite cannot use a partial index under OR.
    either = (visible.where(among(column, keys)) for column in pages.c["canonical_key", "key"])
    named = {row.id: row for query in either for row in db.execute(query)}.values()
    same_name = ((row.canonical_key or row.key, row) for row in named if not row.supplied)
    return changed | _merge(db, same_name, by_canonical=True)


def _merge(db: Connection, keyed: Iterable[tuple[str, PageRow]], *, by_canonical: bool) -> set[int]:
    groups = defaultdict(list)
    for key, row in keyed:
        groups[key].append(row)
    changed = set()
    for key, rows in groups.items():
        if len(rows) == 1:
            continue
        own = get_filings(db, [row.id for row in rows])
        twins = [_Twin(row, own[row.id]) for row in rows]
        twins.sort(key=lambda t: (not t.row.listed, t.row.key != key, not t.classes, t.row.id))
        kept: list[_Twin] = []
        for twin in twins:
            if same := next((k for k in kept if twin.may_join(k, by_canonical=by_canonical)), None):
                _join(db, twin, same)
                changed |= {twin.row.id, same.row.id}
            else:
                kept.append(twin)
    return changed


def _join(db: Connection, duplicate: _Twin, kept: _Twin) -> None:
    given = (f for f in (*duplicate.filings, *kept.filings) if f.source != FiledBy.MODEL)
    models = (filing for filing in kept.filings if filing.source == FiledBy.MODEL)
    kept.filings = list({filing.class_id: filing for filing in (*models, *given)}.values())
    replace_filings(db, {kept.row.id: kept.filings})
    behind = db.scalars(select(pages.c.id).where(pages.c.duplicate_of == duplicate.row.id))
    hidden = {"duplicate_of": kept.row.id, "visible": False}
    update_pages(db, dict.fromkeys([duplicate.row.id, *behind], hidden))
