import sqlite3

import pytest

from acird import Directory
from acird.errors import AcirdError, BackendDownError


def test_an_old_sqlite_is_refused_in_plain_words(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(AcirdError, match=r"SQLite 3\.35 or later, and this Python has 3\.34\.1"):
        Directory(tmp_path)


@pytest.mark.parametrize(
    ("setting", "statement", "kind"),
    [
        ("query_only = ON", "DELETE FROM pages", BackendDownError),
        ("max_page_count = 1", "INSERT INTO lexicon VALUES ('', zeroblob(9e6))", BackendDownError),
        ("query_only = OFF", "SELECT a statement that it cannot read", AcirdError),
    ],
)
def test_only_outages_of_sqlite_are_waited_out(system, setting, statement, kind):
    def run(db):
        db.exec_driver_sql(f"PRAGMA {setting}")
        db.exec_driver_sql(statement)

    with pytest.raises(AcirdError) as raised:
        system.catalog.write_shared(run)
    assert raised.type is kind
