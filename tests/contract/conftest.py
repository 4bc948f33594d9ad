"""Each suite here runs on the embedded adapters, and with --cluster on the real servers."""

import pytest

from acird import Directory


@pytest.fixture
def directory(request, tmp_path, monkeypatch):
    if request.config.getoption("cluster"):
        for name, value in request.getfixturevalue("backends").items():
            monkeypatch.setenv(name, value)
    with Directory(tmp_path / "data") as opened:
        yield opened
