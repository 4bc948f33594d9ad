import math
import sys
from pathlib import Path

import pytest

from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.workers import live_workers
from acird_services.cli.child import ask_to_stop, start_child
from tests.support.commands import eventually


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_worker_hears_its_parent_without_reading_standard_input(system):
    def is_working():
        with system.catalog.read() as db:
            return live_workers(db)

    environment = {"ACIRD_DATA": str(system.settings.data)}
    with start_child(QueueName.PARSE, math.inf, environment) as child:
        eventually(is_working)
        assert Path(f"/proc/{child.pid}/fd/0").readlink() == Path("/dev/null")
        ask_to_stop(child)
        assert child.wait(90) == 0
