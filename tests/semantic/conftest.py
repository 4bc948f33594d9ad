import pytest

from acird import Directory


@pytest.fixture
def reopen(tmp_path, monkeypatch):
    def with_model(name):
        monkeypatch.setenv("ACIRD_EMBEDDING_MODEL", str(name))
        return Directory(tmp_path / "data")

    return with_model
