"""A test's own corner of the servers."""

import os
from uuid import uuid4

import psycopg

# Point the cluster tests at your own Elasticsearch. They touch only indexes named acird-test-*.
OWN_ELASTICSEARCH = {
    f"ACIRD_{name}": value
    for name in ("ELASTICSEARCH_URL", "SEARCH_API_KEY", "SEARCH_CA_FILE")
    if (value := os.environ.get(f"TEST_{name}"))
}


class Backends:
    def __init__(self, servers, template="template1"):
        name = uuid4().hex[:10]
        self.database = f"test_{name}"
        self.settings = {**servers.settings, "ACIRD_PREFIX": f"acird-test-{name}"}
        with psycopg.connect(servers.settings["ACIRD_DATABASE_URL"], autocommit=True) as db:
            db.execute(f"CREATE DATABASE {self.database} TEMPLATE {template}")
        self.settings["ACIRD_DATABASE_URL"] = (
            self.settings["ACIRD_DATABASE_URL"].rpartition("/")[0] + f"/{self.database}"
        )
        if OWN_ELASTICSEARCH:
            self.settings |= {"ACIRD_OPENSEARCH_URL": "", **OWN_ELASTICSEARCH}

    def close(self):
        drop_indexes(self.settings)


def drop_indexes(settings):
    from acird.storage.index.elastic_clients import elasticsearch_client, opensearch_client

    url = settings.get("ACIRD_ELASTICSEARCH_URL")
    connect = elasticsearch_client if url else opensearch_client
    access = (settings.get("ACIRD_SEARCH_API_KEY"), settings.get("ACIRD_SEARCH_CA_FILE"))
    client = connect(url or settings["ACIRD_OPENSEARCH_URL"], *access)
    for index in client.call("indices.get_alias", index=settings["ACIRD_PREFIX"] + "-*"):
        client.call("indices.delete", index=index)
