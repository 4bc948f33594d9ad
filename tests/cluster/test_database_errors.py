"""Which of PostgreSQL's errors are waited out, and which are not."""

from contextlib import closing

import psycopg
import pytest

from acird.errors import AcirdError, BackendDownError, LimitError
from acird.storage.catalog import postgresql
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.listings import placements
from acird.storage.catalog.locks import lock_names
from acird.storage.catalog.state import read_state, set_state
from tests.support.relay import Relay


def test_a_page_in_very_many_classes_is_stored(directory):
    classes = [f"Many/Kind {number}" for number in range(1_000)]
    directory.add([{"url": "urn:many", "text": "quokka", "classes": classes}])
    directory.add([{"url": "urn:few", "text": "wombat", "classes": classes[:1]}])
    assert directory.search("quokka").total == 1
    with directory.system.catalog.read() as db:
        assert sorted(len(each.split()) for each in placements(db)) == [1, 1_000]


def test_only_outages_are_waited_out(system):
    kinds = {
        BackendDownError: ["admin_shutdown", "disk_full", "io_error", "deadlock_detected"],
        LimitError: ["program_limit_exceeded", "statement_too_complex"],
        AcirdError: ["query_canceled", "out_of_memory", "data_corrupted", "object_in_use"],
    }
    for kind, conditions in kinds.items():
        for condition in conditions:
            with pytest.raises(AcirdError) as raised, system.catalog.write() as db:
                db.exec_driver_sql(f"DO 'BEGIN RAISE {condition}; END'")
            assert raised.type is kind, condition


def test_a_read_only_server_is_an_outage_that_ends_with_the_failover(backends):
    url = backends["ACIRD_DATABASE_URL"]
    change = f"ALTER DATABASE {url.rpartition('/')[2]} SET default_transaction_read_only = "
    with closing(Catalog(url)) as catalog, psycopg.connect(url, autocommit=True) as admin:
        catalog.write_shared(read_state)
        catalog.close()
        admin.execute(change + "on")
        with pytest.raises(BackendDownError, match="read-only"):
            catalog.write_shared(set_state, embedder="one")
        # Only a new connection finds the server that can write.
        admin.execute(change + "off")
        catalog.write_shared(set_state, embedder="one")


def test_a_connection_that_ended_while_idle_costs_no_request(backends):
    url = backends["ACIRD_DATABASE_URL"]
    with closing(Catalog(url)) as catalog, psycopg.connect(url, autocommit=True) as admin:
        with catalog.read() as db:
            session = db.exec_driver_sql("SELECT pg_backend_pid()").scalar()
        admin.execute("SELECT pg_terminate_backend(%s, 20000)", [session])
        with catalog.read() as db:
            assert db.exec_driver_sql("SELECT pg_backend_pid()").scalar() != session


@pytest.mark.parametrize("stays_down", [False, True])
def test_a_stalled_link_ends_in_a_timeout_and_a_long_statement_does_not(
    backends, monkeypatch, stays_down
):
    monkeypatch.setitem(postgresql._TIMEOUTS, "connect_timeout", 2)
    monkeypatch.setattr(postgresql, "SILENCE_SECONDS", 0.3)
    with (
        closing(Relay(backends["ACIRD_DATABASE_URL"])) as link,
        closing(Catalog(link.url)) as catalog,
    ):
        with catalog.read() as db:
            db.exec_driver_sql("SELECT pg_sleep(1.6)")

        def stall(db):
            lock_names(db, ["held"])
            link.stall()
            if not stays_down:
                link.mend()
            read_state(db)

        with pytest.raises(BackendDownError, match="stopped answering"):
            catalog.write_shared(stall)
        link.mend()
        # The server is told to end that session, so its locks are free.
        with catalog.write_unlocked() as db:
            db.exec_driver_sql("SET LOCAL lock_timeout = '20s'")
            db.exec_driver_sql("INSERT INTO locks VALUES ('held')")
