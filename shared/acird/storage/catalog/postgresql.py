"""How ACIRD connects to PostgreSQL, and how it tells a long statement from a link that has stalled."""

import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import psycopg
from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.exc import DisconnectionError

# After this long without a byte, the server is asked on a new connection what has become of a statement.
SILENCE_SECONDS = 10.0
# An answer that the server has only just sent is given this long to arrive.
_GRACE_SECONDS = 1.0
_TIMEOUTS = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 10}
_SETTINGS = {
    # Locks, not snapshots, keep writers apart, so each statement must see the latest commits.
    "default_transaction_isolation": "read committed",
    # A frozen or vanished process must not keep its locks for ever.
    "idle_in_transaction_session_timeout": "60s",
    "tcp_keepalives_idle": "10",
    "tcp_user_timeout": "60s",
    # Statements here look up a batch of ids, for which a scan or helper processes never pay.
    "random_page_cost": "1.1",
    "max_parallel_workers_per_gather": "0",
    "jit": "off",
}
_OWN_SESSION = "SELECT pid, backend_start FROM pg_stat_activity WHERE pid = pg_backend_pid()"
_OF_SESSION = "FROM pg_stat_activity WHERE pid = %s AND backend_start = %s"
_IS_WORKING = f"SELECT wait_event_type IS DISTINCT FROM 'Client' {_OF_SESSION}"
_END_SESSION = f"SELECT pg_terminate_backend(pid) {_OF_SESSION}"

# A server process's id and when it began.
_Session = tuple[object, ...]


def create_postgresql_engine(url: URL) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"), connect_args=_TIMEOUTS, hide_parameters=True
    )
    lost: set[_Session] = set()
    event.listen(engine, "do_connect", lambda _, __, ___, options: _connect(options, lost))
    event.listen(engine, "checkout", lambda connection, _, __: _refuse_if_closed(connection))
    return engine


def _refuse_if_closed(connection: psycopg.Connection[Any]) -> None:
    """Have the pool replace a connection that ended while idle. A ping would cost a round trip."""
    try:
        # The first read may find only the server's last words, and the second the end.
        connection.pgconn.consume_input()
        connection.pgconn.consume_input()
    except psycopg.OperationalError as error:
        raise DisconnectionError from error


def _connect(options: dict[str, Any], lost: set[_Session]) -> "_WatchedConnection":
    """Connect, and end the sessions that were `lost` while the link was down."""
    # A plan kept from when a table was empty would read all of it for every batch.
    connection = _WatchedConnection.connect(**options, prepare_threshold=None)
    connection.options, connection.lost = options, lost
    try:
        connection.execute("; ".join(f"SET {key} = '{value}'" for key, value in _SETTINGS.items()))
        connection.session = connection.execute(_OWN_SESSION).fetchone()
        for session in lost.copy():
            connection.execute(_END_SESSION, session)
            lost.discard(session)
        connection.commit()
    except BaseException:
        connection.close()
        raise
    return connection


class _WatchedConnection(psycopg.Connection[Any]):
    """Waits for an answer as long as the server is working on it, and no longer.

    TCP's own timeouts miss a proxy or a server that is frozen, and a plain limit on a statement's
    time would end an upgrade or a restore.
    """

    options: dict[str, Any]
    session: _Session | None = None
    lost: set[_Session]

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._watching(gen), *arguments, **options)

    def _watching(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """Pass on the driver's steps. It is woken with nothing `ready` several times a second."""
        deadline, seems_lost = time.monotonic() + SILENCE_SECONDS, False
        try:
            wanted = next(steps)
            while True:
                if ready := (yield wanted):
                    deadline, seems_lost = time.monotonic() + SILENCE_SECONDS, False
                elif time.monotonic() > deadline:
                    if seems_lost:
                        self._give_up()
                    seems_lost = not self._ask_about_session(_IS_WORKING)
                    patience = _GRACE_SECONDS if seems_lost else SILENCE_SECONDS
                    deadline = time.monotonic() + patience
                wanted = steps.send(ready)
        except StopIteration as end:
            return end.value

    def _give_up(self) -> None:
        # Otherwise the server would keep this session's locks until it too noticed.
        if self.session and not self._ask_about_session(_END_SESSION):
            self.lost.add(self.session)
        self.pgconn.finish()
        raise psycopg.OperationalError("the server has stopped answering")

    def _ask_about_session(self, question: str) -> bool:
        """Whether the server says yes. The new connection has no `session`, and so asks no third."""
        if self.session is not None:
            with suppress(psycopg.Error), self.connect(**self.options, autocommit=True) as other:
                return other.execute(question, self.session).fetchone() == (True,)
        return False
