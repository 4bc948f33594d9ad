"""Each suite here runs on the embedded adapters, and with --cluster on the real servers."""

import pytest


@pytest.fixture
def directory(request, monkeypatch):
    # The harder case for a server. tests/cluster has one shard.
    monkeypatch.setenv("ACIRD_INDEX_SHARDS", "2")
    return request.getfixturevalue("any_directory")
