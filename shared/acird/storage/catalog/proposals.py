"""Proposed classes: the open ones, and the dismissed ones, which are not proposed again."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from acird.errors import NotFoundError
from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.learning_tables import proposals
from acird.storage.catalog.locks import lock_names
from acird.storage.catalog.tables import is_id


class StoredProposal(NamedTuple):
    id: int
    parent_id: int | None
    name: str
    keywords: list[str]
    page_ids: list[int]


_OPEN = select(*proposals.c[StoredProposal._fields]).where(~proposals.c.dismissed)


def lock_proposals(db: Connection) -> None:
    """Take turns with the other writers of proposals."""
    lock_names(db, ["proposals"])


def open_proposals(db: Connection) -> list[StoredProposal]:
    return list(map(StoredProposal._make, db.execute(_OPEN.order_by(proposals.c.id))))


def get_open_proposal(db: Connection, proposal_id: int) -> StoredProposal:
    query = _OPEN.where(proposals.c.id == proposal_id)
    if is_id(proposal_id) and (row := db.execute(query).first()):
        return StoredProposal._make(row)
    raise NotFoundError("there is no open proposal {0}", proposal_id)


def dismissed_groups(db: Connection, parent_id: int | None) -> list[set[int]]:
    same_place = proposals.c.parent_id.is_not_distinct_from(parent_id)
    query = select(proposals.c.page_ids).where(same_place, proposals.c.dismissed)
    return list(map(set, db.scalars(query)))


def store_proposal(
    db: Connection, parent_id: int | None, name: str, keywords: list[str], page_ids: list[int]
) -> None:
    row = {"parent_id": parent_id, "name": name, "keywords": keywords, "page_ids": page_ids}
    db.execute(proposals.insert(), row)


def delete_proposal(db: Connection, proposal_id: int) -> None:
    db.execute(delete(proposals).filter_by(id=proposal_id))


def mark_dismissed(db: Connection, proposal_id: int) -> None:
    db.execute(update(proposals).filter_by(id=proposal_id).values(dismissed=True))


def reopen_proposal(db: Connection, proposal: StoredProposal) -> None:
    upsert(db, proposals, [proposal._asdict() | {"dismissed": False}])


def delete_proposals_with(db: Connection, page_ids: Collection[int]) -> None:
    """Delete the proposals, open or dismissed, whose words may come from these pages."""
    for proposal_id, members in db.execute(select(proposals.c.id, proposals.c.page_ids)).all():
        if any(each in page_ids for each in members):
            delete_proposal(db, proposal_id)
