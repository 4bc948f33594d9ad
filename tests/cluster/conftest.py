from contextlib import closing

import pytest

from acird import Directory
from tests.support.commands import Commands
from tests.support.races import Rig


@pytest.fixture
def cluster(backends, tmp_path):
    (folder := tmp_path / "cluster").mkdir()
    settings = {**backends, "ACIRD_DATA": str(folder / "unused"), "ACIRD_LEARN_DELAY": "1"}
    with closing(Commands(settings, folder)) as commands:
        yield commands


@pytest.fixture
def directory(migrated_backends, tmp_path, monkeypatch):
    """A directory whose catalog is PostgreSQL. Its index and its queue are the embedded ones."""
    monkeypatch.setenv("ACIRD_DATABASE_URL", migrated_backends["ACIRD_DATABASE_URL"])
    with Directory(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def rig(directory):
    directory.add([])
    return Rig(directory)
