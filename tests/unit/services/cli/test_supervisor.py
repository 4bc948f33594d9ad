import sys

import pytest

from acird.errors import AcirdError
from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.supervisor import Supervisor
from tests.support.commands import eventually


def test_a_worker_that_cannot_start_is_an_error_and_no_endless_wait(system, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "removed-python"))
    with (
        Supervisor(system, [QueueName.PARSE], stay_ready=True) as supervisor,
        pytest.raises(AcirdError, match="parse worker cannot start: No such file"),
    ):
        eventually(supervisor.check)
