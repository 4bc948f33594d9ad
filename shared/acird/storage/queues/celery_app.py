"""The Celery app that carries learning jobs. The miner service adds the task."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from celery import Celery
from kombu import Connection
from redis import SSLConnection
from redis.connection import parse_url

# In Redis it follows the prefix and a colon, as do all of Celery's keys and channels.
LEARN_QUEUE = "learn"
# The catalog notices lost work and publishes it again, so Celery's own redelivery is not used.
_SETTINGS = {
    "task_default_queue": LEARN_QUEUE,
    "task_ignore_result": True,
    "task_publish_retry": False,
    "accept_content": ["json"],
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
    "broker_channel_error_retry": True,
    "worker_prefetch_multiplier": 1,
    "worker_disable_prefetch": True,
    "worker_hijack_root_logger": False,
    "worker_redirect_stdouts": False,
    "worker_send_task_events": True,
    "worker_cancel_long_running_tasks_on_connection_loss": False,
}


class _App(Celery):
    """Celery lets `CELERY_*` variables, which may be another program's, overrule its settings."""

    backend_cls = "disabled"

    def __init__(self, address: Mapping[str, Any], transport_options: Mapping[str, Any]) -> None:
        super().__init__("acird", loader="app", fixups=[], set_as_current=False)
        self._address, self._transport_options = address, transport_options

    def connection_for_write(self, *_: Any, **__: Any) -> Connection:
        return Connection(**self._address, transport_options=dict(self._transport_options))

    connection_for_read = connection_for_write


def celery_app(redis_url: str, prefix: str) -> Celery:
    options = {"global_keyprefix": f"{prefix}:", "socket_connect_timeout": 3, "socket_timeout": 10}
    app = _App(_address(redis_url), options)
    # Unlike an update, this keeps it from reading the module that `CELERY_CONFIG_MODULE` names.
    app.config_from_object(_SETTINGS)
    return app


def _address(redis_url: str) -> dict[str, Any]:
    """Read the URL as the Redis client does. Celery knows no `unix://`, and trusts any certificate."""
    given = parse_url(redis_url)  # type: ignore[no-untyped-call]
    user, password = given.get("username", ""), given.get("password", "")
    address = {"transport": "redis", "virtual_host": str(given.get("db", 0))}
    if "path" in given:
        login = f"{quote(user, safe='')}:{quote(password, safe='')}"
        return address | {"hostname": f"redis+socket://{login}@{quote(given['path'])}"}
    tls = {name: value for name, value in given.items() if name.startswith("ssl_")}
    is_tls = given.get("connection_class") is SSLConnection
    return address | {
        "hostname": given.get("host", "localhost"),
        "port": given.get("port"),
        "userid": user or None,
        "password": password or None,
        "ssl": is_tls and {"ssl_cert_reqs": "required", "ssl_check_hostname": True, **tls},
    }
