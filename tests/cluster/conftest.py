from contextlib import closing

import pytest

from tests.support.commands import Commands


@pytest.fixture
def cluster(backends, tmp_path):
    (folder := tmp_path / "cluster").mkdir()
    settings = {**backends, "ACIRD_DATA": str(folder / "unused"), "ACIRD_LEARN_DELAY": "1"}
    with closing(Commands(settings, folder)) as commands:
        yield commands
