import gc
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from acird import Directory
from acird.formats import cap
from acird.logs import log
from acird.storage.catalog.database import Catalog
from tests.support.cluster import Backends
from tests.support.commands import Commands
from tests.support.pages import filed_pages
from tests.support.sites import Site

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 60)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--cluster", action="store_true", help="test the adapters on real servers")


def pytest_collection_finish():
    # Else every full collection walks all that the tests have imported, for a fifth of a second.
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _only_the_tests_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ACIRD_")]:
            patch.delenv(name)
        patch.setenv("ACIRD_ALLOW_HOSTS", "127.0.0.1")
        patch.setenv("ACIRD_HOST_DELAY", "0")
        yield


@pytest.fixture(autouse=True)
def _default_log_level():
    """A command that an earlier test ran in this process has set its own."""
    log.setLevel("WARNING")


@pytest.fixture(scope="session")
def empty_folder(tmp_path_factory):
    """A data folder to copy, since running the migrations takes longer than most tests."""
    folder = tmp_path_factory.mktemp("empty")
    with closing(Catalog(f"sqlite:///{folder}/catalog.sqlite")) as catalog, catalog.read():
        return folder


@pytest.fixture
def directory(tmp_path, empty_folder):
    shutil.copytree(empty_folder, tmp_path / "data")
    with Directory(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def system(directory):
    return directory.system


@pytest.fixture
def learned(directory):
    """Four well-filled classes, with a model that files by itself."""
    directory.add(filed_pages())
    directory.learn()
    return directory


@pytest.fixture
def short_cap(monkeypatch):
    """One second for a page, so that a test of the cap need not wait for thirty."""
    monkeypatch.setenv("ACIRD_PARSE_SECONDS", "1")
    cap.stop_children()
    yield
    cap.stop_children()


@pytest.fixture
def make_site():
    sites = []

    def make(**options):
        sites.append(Site(**options))
        return sites[-1]

    yield make
    for each in sites:
        each.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def acird(tmp_path):
    with closing(Commands({"ACIRD_DATA": str(tmp_path / "data")}, tmp_path)) as commands:
        yield commands


@pytest.fixture(scope="session")
def servers():
    from deploy.servers import Servers

    # Java's optimising compiler costs more than these small indexes ever win back.
    java_options = "-XX:TieredStopAtLevel=1"
    with (
        tempfile.TemporaryDirectory(prefix="acird-") as folder,
        Servers(Path(folder), java_options) as started,
    ):
        # Flushing every test's database makes a restart take minutes on a slow disk.
        with psycopg.connect(started.settings["ACIRD_DATABASE_URL"], autocommit=True) as db:
            db.execute("ALTER SYSTEM SET fsync = off")
            db.execute("SELECT pg_reload_conf()")
        yield started


@pytest.fixture
def backends(servers):
    """Settings for a database and a prefix of this test's own."""
    with closing(Backends(servers)) as own:
        yield own.settings


@pytest.fixture(scope="session")
def empty_database(servers):
    """The name of a database to copy, for the same reason as `empty_folder`."""
    template = Backends(servers)
    with closing(Catalog(template.settings["ACIRD_DATABASE_URL"])) as catalog, catalog.read():
        return template.database


@pytest.fixture
def migrated_backends(servers, empty_database):
    """Like `backends`, with the catalog's tables already made."""
    with closing(Backends(servers, empty_database)) as own:
        yield own.settings


@pytest.fixture
def any_directory(request, tmp_path, monkeypatch, empty_folder):
    """An embedded directory or, with --cluster, one on the real servers."""
    if request.config.getoption("cluster"):
        for name, value in request.getfixturevalue("migrated_backends").items():
            monkeypatch.setenv(name, value)
    else:
        shutil.copytree(empty_folder, tmp_path / "data")
    with Directory(tmp_path / "data") as opened:
        yield opened
