"""When each host is next free to be asked, for the embedded crawler."""

import time
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, delete, select

from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.job_tables import host_turns
from acird.storage.catalog.locks import lock_names

_TURNS = select(host_turns).where(among(host_turns.c.host))


def lock_turns(db: Connection) -> None:
    """Keep two crawlers from booking one turn."""
    lock_names(db, ["host turns"])


def free_times(db: Connection, hosts: list[str]) -> dict[str, float]:
    return dict(db.execute(_TURNS, {"among": hosts}).all())


def reserve_hosts(db: Connection, free_at: Mapping[str, float]) -> None:
    upsert(db, host_turns, [{"host": host, "free_at": at} for host, at in free_at.items()])


def free_hosts(db: Connection, hosts: Iterable[str]) -> None:
    lock_turns(db)
    db.execute(delete(host_turns).where(among(host_turns.c.host, hosts)))


def forget_past_turns(db: Connection) -> None:
    db.execute(delete(host_turns).where(host_turns.c.free_at < time.time()))
