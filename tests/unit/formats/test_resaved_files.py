"""Exports that have been through a spreadsheet, or that say less than they seem to."""

import csv
import io
import json
from datetime import UTC, datetime

import openpyxl
import pytest

from acird.formats.dates import read_date
from tests.support.contents import filed, records

LINES = ["url,title,tags", 'https://a.example/1,"Owls, at night",birds', "https://a.example/2,Rye,"]
TITLES = {"https://a.example/1": "Owls, at night", "https://a.example/2": "Rye"}


def as_csv(quoting):
    out = io.StringIO()
    csv.writer(out, delimiter=";", quoting=quoting).writerows([line] for line in LINES)
    return out.getvalue()


def as_workbook():
    workbook, out = openpyxl.Workbook(), io.BytesIO()
    for line in LINES:
        workbook.active.append([line])
    workbook.save(out)
    return out.getvalue()


def titles(directory):
    return {record["url"]: record["title"] for record in records(directory)}


@pytest.mark.parametrize(
    "content",
    [as_csv(csv.QUOTE_MINIMAL), as_csv(csv.QUOTE_ALL), as_workbook()],
    ids=["some lines quoted", "all lines quoted", "workbook"],
)
def test_a_csv_file_that_was_squeezed_into_one_column(directory, load, content):
    assert load(content).skipped == 0
    assert titles(directory) == TITLES


def test_a_lone_cell_with_a_comma_stays_whole(directory, load):
    load('url,title\n"https://a.example/1,2"\n')
    assert titles(directory) == {"https://a.example/1,2": ""}


@pytest.mark.parametrize("written", ["13.5.2023 9.30", "13.5.2023 klo 9.30.00", "13.05.2023 09.30"])
def test_a_time_with_dots(written):
    assert read_date(written) == datetime(2023, 5, 13, 9, 30, tzinfo=UTC)


def test_an_address_is_no_title_and_replaces_none(directory, load):
    load("url,title\nhttps://a.example/1,Owls\n")
    load("url,title\n" + "".join(f"{url},{url}\n" for url in TITLES))
    assert titles(directory) == {"https://a.example/1": "Owls", "https://a.example/2": ""}


def test_a_title_in_a_list(directory, load):
    load(json.dumps([{"DOI": "10.1000/1", "title": ["Owls"]}]))
    assert titles(directory) == {"https://doi.org/10.1000/1": "Owls"}


def test_a_file_that_is_one_collection(directory, load):
    load(json.dumps({"slug": "x", "title": "Trip", "items": [{"url": "https://a.example/1"}]}))
    load(json.dumps({"title": "My links", "items": [{"url": "https://a.example/2"}]}))
    assert filed(directory) == {"https://a.example/1": ["Trip"], "https://a.example/2": []}
