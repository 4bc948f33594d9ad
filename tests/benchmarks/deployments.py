"""The two ways to run ACIRD, each with a directory of its own."""

import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from deploy.servers import Servers
from tests.benchmarks.common import data_folder
from tests.support.cluster import Backends
from tests.support.commands import Commands


@contextmanager
def started_servers():
    with tempfile.TemporaryDirectory(prefix="acird-") as folder, Servers(Path(folder)) as servers:
        yield servers


@contextmanager
def cluster(servers, *workers):
    with (
        data_folder() as folder,
        closing(Backends(servers)) as backends,
        closing(Commands(backends.settings, folder)) as commands,
    ):
        commands.workers = [commands.start("worker", name) for name in workers]
        yield commands


@contextmanager
def embedded(keep=None, name=""):
    with data_folder(keep, name) as folder:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(Commands({"ACIRD_DATA": str(folder)}, folder)) as commands:
            commands.workers = []
            yield commands
