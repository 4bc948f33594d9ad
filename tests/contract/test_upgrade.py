"""Format 0001 is upgraded in place, all or nothing, and what it merged away comes back.

`saved/0001-merged.backup` was written by that release after these crawls: /p0 to /p3, found from
/list, turned to one short text; /item0 and /item1 name one canonical page; /loaf and /loaf/ were
filed in different classes; and /article came to redirect to the front page.
"""

import base64
import gzip
import hashlib
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import create_engine, inspect, text

from acird import Directory
from acird.errors import AcirdError
from acird.stages.curate.advice import undo
from acird.stages.operate.backup import restore
from acird.storage.catalog import dumps
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.fetch_queue import due_hosts
from acird.storage.catalog.job_kinds import Priority
from acird.storage.catalog.sessions import session_holder
from acird.storage.catalog.tokens import revoke_token, token_holder
from acird.storage.catalog.upgrades import SCHEMA_REVISION
from tests.support.contents import exported, records
from tests.support.crawling import where
from tests.support.pages import texts
from tests.support.saved_directory import SAVED
from tests.support.skos import PREFIXES

BACKUP = SAVED / "0001-merged.backup"
SITE = "http://127.0.0.1:20801"
# Upgrades a catalog, and is killed at the given statement.
KILLED_UPGRADE = """
import os, sys
from sqlalchemy import Engine, event
from acird.storage.catalog.database import Catalog

def upgrade(url, fatal):
    statements = []
    def count(*_):
        statements.append(1)
        if len(statements) == fatal:
            os._exit(9)
    event.listen(Engine, "after_cursor_execute", count)
    with Catalog(url).read():
        os._exit(0)

import alembic.command, sqlalchemy.dialects.postgresql.psycopg, sqlalchemy.dialects.sqlite
for fatal in range(1, 1000, int(sys.argv[2])):
    if not (child := os.fork()):
        upgrade(sys.argv[1], fatal)
    if not os.waitpid(child, 0)[1]:
        break
print(fatal)
"""


def rows_of_backup():
    binary_columns = dumps.binary_columns("0001")
    with gzip.open(BACKUP) as lines:
        for table, values in map(json.loads, lines.readlines()[1:-1]):
            for name in binary_columns[table]:
                values[name] = values[name] and base64.b64decode(values[name])
            yield dumps.DumpedRow(table, values)


@pytest.fixture
def old_url(request, tmp_path, monkeypatch):
    """A database in format 0001, which `Directory(tmp_path)` opens."""
    url = f"sqlite:///{tmp_path / 'catalog.sqlite'}"
    if request.config.getoption("cluster"):
        settings = request.getfixturevalue("backends")
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        url = settings["ACIRD_DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:")
    dumps.write_old_catalog(url, "0001", rows_of_backup())
    # A backup does not hold the counters, and the last page and class were deleted.
    for table, last in (("pages", 12), ("classes", 4), ("advice", 1), ("models", 9), ("jobs", 999)):
        if url.startswith("sqlite"):
            run(url, f"UPDATE sqlite_sequence SET seq = {last} WHERE name = '{table}'")
        else:
            run(url, f"SELECT setval('{table}_id_seq', {last})")
    return url


def run(url, statement):
    engine = create_engine(url)
    with engine.begin() as db:
        result = db.execute(text(statement))
        found = result.scalar() if result.returns_rows else inspect(db).get_table_names()
    engine.dispose()
    return found


def check_recovered(directory):
    directory.add([])
    pages = {page["url"].removeprefix(SITE): page for page in records(directory)}
    assert len(pages) == 11
    assert [pages[path]["classes"] for path in ("/loaf", "/loaf/")] == [["Bread"], ["Ovens"]]
    assert [hit.classes for hit in directory.search("loaf").pages] == [["Bread", "Ovens"]]
    assert [path for path, page in pages.items() if page.get("found")] == [
        f"/p{n}" for n in range(4)
    ]
    words = {"/item1": "own1x7", "/article": "sourdough", "/p0": "topic0x", "/p3": "topic3x"}
    for path, word in words.items():
        assert directory.search(word, mode="flat").pages[0].url == SITE + path
    assert where(directory.system, f"{SITE}/article").link == "suspect"

    # The class that this advice took the page from is gone, and a new one must not pass for it.
    directory.add(texts("afterwards", classes=["New"]))
    undo(directory.system, who="editor")
    assert where(directory.system, "urn:tea").classes == []
    assert directory.search("afterwards").total == 1


def test_a_database_is_upgraded_in_place(old_url, tmp_path):
    with Directory(tmp_path) as directory:
        check_recovered(directory)
        assert where(directory.system, "urn:test:0").id == 13


def test_a_fetch_that_had_booked_a_far_turn_is_due_at_its_host(old_url, tmp_path):
    run(
        old_url,
        "INSERT INTO jobs (queue, kind, subject, payload, size, priority, state, again, attempts, "
        "crashes, created_at, not_before, published_at, cause_code, cause) "
        "SELECT 'fetch', 'fetch', id, '{}', 0, 1, 'waiting', false, 0, 0, 0, 9e9, 0, '', '' "
        f"FROM pages WHERE url = '{SITE}/article'",
    )
    with Directory(tmp_path) as directory, directory.system.catalog.read() as db:
        assert due_hosts(db, Priority.BULK, "", 9) == [SITE.removeprefix("http://")]


def test_tokens_and_sessions_outlast_the_upgrade(old_url, tmp_path):
    token, session = (hashlib.sha256(each).hexdigest() for each in (b"token", b"session"))
    run(old_url, f"INSERT INTO tokens VALUES (7, 'desk', '{token}', 'editor', 0)")
    run(old_url, f"INSERT INTO sessions VALUES ('{session}', 7, {time.time() + 600})")
    with Directory(tmp_path) as directory, directory.system.catalog.write() as db:
        holder = session_holder(db, "session")
        assert (holder.name, holder.role, holder) == ("desk", "editor", token_holder(db, "token"))
        revoke_token(db, "desk")
        assert session_holder(db, "session") is None


def test_a_backup_is_upgraded(directory):
    restore(directory.system, BACKUP)
    check_recovered(directory)


def test_an_upgrade_killed_at_any_point_changes_nothing(old_url, tmp_path):
    command = [sys.executable, "-c", KILLED_UPGRADE, old_url, "9"]
    assert int(subprocess.run(command, capture_output=True, check=True).stdout) > 50
    with Directory(tmp_path) as directory:
        check_recovered(directory)


def test_several_may_start_at_once_and_one_reports_its_steps(old_url):
    def open_catalog(_):
        steps = []
        with closing(Catalog(old_url, steps.append)) as catalog, catalog.read() as db:
            return bool(steps), db.scalar(text("SELECT version_num FROM alembic_version"))

    with ThreadPoolExecutor(3) as pool:
        outcomes = sorted(pool.map(open_catalog, range(3)))
    assert outcomes == [(False, SCHEMA_REVISION)] * 2 + [(True, SCHEMA_REVISION)]


def test_a_newer_format_is_refused_untouched(old_url, tmp_path):
    tables = run(old_url, "UPDATE alembic_version SET version_num = '0999'")
    with pytest.raises(AcirdError, match="a newer ACIRD wrote this directory, in format 0999"):
        Directory(tmp_path)
    assert run(old_url, "UPDATE alembic_version SET version_num = '0001'") == tables


def test_a_newer_backup_is_refused(directory, tmp_path):
    newer = gzip.decompress(BACKUP.read_bytes()).replace(b'"0001"', b'"0999"', 1)
    (tmp_path / "newer").write_bytes(gzip.compress(newer))
    with pytest.raises(AcirdError, match="a newer ACIRD wrote this backup"):
        restore(directory.system, tmp_path / "newer")


def test_a_vocabulary_keeps_its_renames_and_knows_its_next_version(old_url, tmp_path):
    add = text(
        "INSERT INTO classes (id, name, labels, description, uri, manual_only)"
        " VALUES (:id, :name, :labels, '', :uri, false)"
    )
    engine = create_engine(old_url)
    with engine.begin() as db:
        for number, (name, label) in enumerate([("Oak", "Oak"), ("Ash", "Ash"), ("Yew", "Elm")]):
            labels, uri = json.dumps({"en": [label]}), f"http://v.test/{label}"
            db.execute(add, {"id": 900 + number, "name": name, "labels": labels, "uri": uri})
    engine.dispose()
    concepts = (f':{name} a skos:Concept; skos:prefLabel "{name}"@en .' for name in ("Oak", "Elm"))
    (tmp_path / "trees.ttl").write_text(PREFIXES + "\n".join(concepts))
    with Directory(tmp_path) as directory:
        changes = directory.import_file(tmp_path / "trees.ttl").changes
        assert list(map(str, changes)) == ["removed: Ash"]
        written = exported(directory, "skos")
    assert 'skos:altLabel "Elm"@en ;\n    skos:prefLabel "Yew"@en' in written
