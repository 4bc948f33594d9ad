from datetime import UTC, date, datetime

import pytest

from acird import limits
from acird.errors import InputError
from acird.formats.records import Record


def record(**fields):
    return Record.read({"url": "urn:a", **fields})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("2024-01-31", datetime(2024, 1, 31, tzinfo=UTC)),
        (date(2024, 1, 31), datetime(2024, 1, 31, tzinfo=UTC)),
        ("2024-01-31 09:30", datetime(2024, 1, 31, 9, 30, tzinfo=UTC)),
        ("2024-01-31T09:30:00+08:00", datetime(2024, 1, 31, 1, 30, tzinfo=UTC)),
    ],
)
def test_the_saved_date_is_in_utc(given, expected):
    saved = record(saved=given).saved
    assert (saved, saved.tzinfo) == (expected, UTC)


@pytest.mark.parametrize("given", ["01/02/2024", "2024-02-30", "0001-01-01T00:00+08:00", 5, []])
def test_a_date_that_is_not_iso_8601_is_refused(given):
    with pytest.raises(InputError, match=r'"saved": .* is not an ISO 8601 date, such as 2024'):
        record(saved=given)


def test_empty_values_are_no_values():
    assert record(saved="", tags=None, description=None) == record(saved=None, tags="")
    assert (record(saved="").saved, record(tags="").tags) == (None, [])


def test_tags_are_cleaned_and_keep_their_first_spelling():
    assert record(tags=["To\nread", "", "a, b", "TO READ", 2024]).tags == [
        "To read",
        "a, b",
        "2024",
    ]
    assert record(tags="sea birds, ,鳥，海").tags == ["sea birds", "鳥", "海"]


@pytest.mark.parametrize(
    "tags", [["x" * (limits.TAG_CHARACTERS + 1)], list(range(limits.TAGS_PER_PAGE + 1))]
)
def test_tags_past_a_limit_are_refused(tags):
    with pytest.raises(InputError, match="past the limit"):
        record(tags=tags)


def test_a_note_keeps_its_lines():
    assert record(description=" a\r\n\r\n  b\rc\x00d\n").description == "a\n\n  b\nc d"


@pytest.mark.parametrize(
    ("fields", "title"),
    [
        ({"title": "Own", "html": "<title>Own</title>"}, ""),
        ({"title": "Edited", "html": "<title>Own</title>"}, "Edited"),
        ({"title": "Own"}, "Own"),
    ],
)
def test_a_pages_own_title_is_left_to_its_content(fields, title):
    assert record(page_title="Own", **fields).title == title
