"""The official client for Elasticsearch or for OpenSearch, behind the little that differs."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from operator import attrgetter
from pathlib import Path
from typing import Any

from acird.errors import AcirdError, BackendDownError, InputError, LimitError
from acird.messages import Foreign, Message

_TIMEOUT_SECONDS = 30
# An operator or a full disk has shut the index. The status may be 400, 403 or 429.
_SHUT = ("cluster_block_exception", "index_closed_exception")
# Lucene's two errors, and the words in which Elasticsearch 8 and later wrap them.
_TOO_MANY_CLAUSES = re.compile("too_many_(nested_)?clauses|too many clauses")
# How both servers state the memory that they have for writes.
_ROOM = re.compile(r"(?:max_\w+_bytes=|maximum allowed limit of \[)(\d+)")


class RefusedError(AcirdError):
    """The server understood the request and will not carry it out."""

    def __init__(self, server: str, status: int, kind: str, reason: str) -> None:
        super().__init__(
            Message("{0} refused the request ({1} {2}): {3}", server, status, kind, Foreign(reason))
        )
        self.kind, self.reason = kind, reason


class MissingError(BackendDownError):
    """The index that a request names is not there."""


class NoRoomError(BackendDownError):
    """The server has no memory for a request. `room` is all the bytes it has for writes, if it says."""

    def __init__(self, server: str, detail: str, reason: str) -> None:
        super().__init__(server, detail)
        stated = _ROOM.search(reason)
        self.room = int(stated[1]) if stated else None


@dataclass(frozen=True)
class SearchClient:
    name: str
    official: Any
    errors: tuple[type[Exception], ...]
    # The HTTP status and reply body of an error; no status means that there was no reply.
    read_error: Callable[[Any], tuple[int | None, Any]]

    def call(self, method: str, **arguments: Any) -> dict[str, Any]:
        try:
            reply = attrgetter(method)(self.official)(**arguments)
        except self.errors as error:
            raise self.translate(*self.read_error(error), type(error).__name__) from error
        return dict(getattr(reply, "body", reply))

    def translate(self, status: int | None, body: Any, fallback: str) -> AcirdError:
        detail = body.get("error") if isinstance(body, dict) else None
        detail = detail if isinstance(detail, dict) else {}
        kind, reason = detail.get("type", ""), detail.get("reason") or fallback
        if _TOO_MANY_CLAUSES.search(str(detail)):
            return LimitError("the query has more parts than {0} allows", self.name)
        if status is None:
            return BackendDownError(
                self.name,
                Message("TLS failed")
                if fallback in ("SSLError", "TlsError")
                else Message("no answer"),
            )
        if kind == "media_type_header_exception":
            advice = Message(
                "it is older than the installed client; "
                "for Elasticsearch 8, run `pip install 'elasticsearch<9'`"
            )
            return BackendDownError(self.name, advice)
        summary = Foreign(f"{status} {kind}".strip())
        if kind in _SHUT:
            return BackendDownError(self.name, summary)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return BackendDownError(self.name, Message("access was refused ({0})", status))
        if status == HTTPStatus.NOT_FOUND:
            return MissingError(self.name, Message("its index is missing, and will be rebuilt"))
        # A full queue of requests is refused under the same name.
        lacks_memory = kind.endswith("rejected_execution_exception") and "queue" not in reason
        if lacks_memory or status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return NoRoomError(self.name, summary, reason)
        if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return BackendDownError(self.name, summary)
        return RefusedError(self.name, status, kind, reason)


def elasticsearch_client(url: str, api_key: str | None, ca_file: Path | None) -> SearchClient:
    import elasticsearch as library

    def read_error(error: Any) -> tuple[int | None, Any]:
        if isinstance(error, library.UnsupportedProductError):
            raise InputError("that is not Elasticsearch; for OpenSearch set ACIRD_OPENSEARCH_URL")
        if isinstance(error, library.ApiError):
            return error.status_code, error.body
        return None, None

    options: dict[str, Any] = {"ca_certs": str(ca_file)} if ca_file else {}
    try:
        official = library.Elasticsearch(
            url.split(","),
            api_key=api_key,
            request_timeout=_TIMEOUT_SECONDS,
            max_retries=1,
            **options,
        )
    except ValueError as error:
        raise InputError("ACIRD_ELASTICSEARCH_URL: {0}", error) from None
    return SearchClient(
        "Elasticsearch", official, (library.ApiError, library.TransportError), read_error
    )


def opensearch_client(url: str, api_key: str | None, ca_file: Path | None) -> SearchClient:
    try:
        import opensearchpy as library
    except ImportError:
        raise AcirdError("OpenSearch needs ACIRD's `opensearch` extra installed") from None

    def read_error(error: Any) -> tuple[int | None, Any]:
        status = error.status_code
        return (status, error.info) if isinstance(status, int) else (None, None)

    official = library.OpenSearch(
        url.split(","),
        headers={"Authorization": f"ApiKey {api_key}"} if api_key else {},
        ca_certs=str(ca_file) if ca_file else None,
        timeout=_TIMEOUT_SECONDS,
        max_retries=1,
        pool_maxsize=10,
    )
    return SearchClient("OpenSearch", official, (library.TransportError,), read_error)
