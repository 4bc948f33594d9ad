"""The one place that chooses adapters."""

from typing import TYPE_CHECKING

from pydantic import SecretStr

from acird.errors import InputError
from acird.logs import log
from acird.method.search.engine import Index
from acird.runtime.system import System
from acird.settings import Settings
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.upgrades import Report
from acird.storage.queues.port import LEARN_TASK, Broker

if TYPE_CHECKING:
    from celery import Celery


def open_system(settings: Settings, report: Report = log.info) -> System:
    """Open a directory. Nothing connects until it is used; `report` hears of an upgrade's steps."""
    embedded_url = f"sqlite:///{settings.data.expanduser().resolve() / 'catalog.sqlite'}"
    catalog = Catalog(_reveal(settings.database_url) or embedded_url, report)
    return System(settings, catalog, lambda: _index(settings), lambda: _broker(settings, catalog))


def miner_app(settings: Settings) -> "Celery":
    from acird.storage.queues.celery_app import celery_app

    return celery_app(_reveal(settings.redis_url) or "", settings.prefix)


def _index(settings: Settings) -> Index:
    if url := _reveal(settings.elasticsearch_url or settings.opensearch_url):
        from acird.storage.index.elastic import ElasticIndex
        from acird.storage.index.elastic_clients import elasticsearch_client, opensearch_client
        from acird.storage.index.elastic_mappings import Layout

        connect = elasticsearch_client if settings.elasticsearch_url else opensearch_client
        client = connect(url, _reveal(settings.search_api_key), settings.search_ca_file)
        layout = Layout(settings.index_shards, settings.index_replicas)
        return ElasticIndex(client, settings.prefix, layout)

    from acird.storage.index.embedded import EmbeddedIndex

    return EmbeddedIndex(settings.data.expanduser() / "index")


def _broker(settings: Settings, catalog: Catalog) -> Broker:
    if url := _reveal(settings.redis_url):
        from redis import Redis

        from acird.storage.queues.streams import StreamQueue

        try:
            client = Redis.from_url(url, socket_connect_timeout=3, socket_timeout=10, protocol=2)
        except ValueError as error:
            raise InputError("ACIRD_REDIS_URL: {0}", error) from None
        app = miner_app(settings)
        return StreamQueue(
            catalog, client, settings.prefix, lambda job_id: app.send_task(LEARN_TASK, [job_id])
        )

    from acird.storage.queues.embedded import EmbeddedQueue

    return EmbeddedQueue(catalog)


def _reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
