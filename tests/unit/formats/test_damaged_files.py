"""Damage to one row of a file costs no other row unsaid, and ends in no traceback.

Set EXAMPLES for a longer run.
"""

import json
import os
import random

import pytest

from tests.support.documents import workbook_of
from tests.support.read_files import zip_of

ROWS = 6
ROUNDS = int(os.environ.get("EXAMPLES", 60))
JUNK = [
    *"\"'\\,;|\t\n\r\x00<>&{}[]:/#=é字\ufeff",
    *("<script>", "<!--", "-->", "</DL>", "<DL>", "<DT>", "<DD>", "<A HREF=", "</A>", "<H3>", "<li>"),
    *("<textarea>", "&#xD800;", "&#99999999;", "\\ud800", "null", "[[]]", "{}", '"children":', "1e999"),
    *("http://[", "<urn:a>", "url", "1 mar 2024", "9" * 30, "[" * 2_000, " " * 2_000, "<a " * 500),
]  # fmt: skip
ANCHOR = '<DT><A HREF="@" ADD_DATE="1700000000" TAGS="a,b">Title</A>\n<DD>A <b>note</b>\n'
# What comes before the rows, a row with @ for its mark, and what comes after them.
TEMPLATES = {
    "csv": ("url,title,class,tags,saved\n", "@,Title,A/B,a|b,2024-01-31\n", ""),
    "quoted csv": ("Site URL;Notes;Folder\n", '"@";"One\nTwo";"[""a""]"\n', ""),
    "tsv": ("link\tname\n", "@\tTitle\n", ""),
    "corpus": ("text,subject_uris\n", "Some words on @,<urn:v:1> <urn:v:2>\n", ""),
    "short texts": ("", "Some words on @\t<urn:v:1>\n", ""),
    "vocabulary": ("", "<@>\tLabel\n", ""),
    "addresses": ("", "@ | Title, more\n", ""),
    "json lines": ("", '{"url": "@", "category": "A", "tags": [{"name": "a"}], "body": "b"}\n', ""),
    "json": ('{"bookmarks": [\n', '{"content": {"url": "@"}, "lists": ["1"], "tags": ["a"]},\n',
             '{"url": "urn:z"}], "lists": [{"id": "1", "name": "A"}]}'),
    "xml": ('<?xml version="1.0"?><posts>\n', '<post href="@" extended="" tag="a b"/>\n', "</posts>"),
    "bookmarks": ("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n",
                  f"<DT><H3>Folder</H3>\n<DL><p>\n{ANCHOR}</DL><p>\n", "</DL>"),
    "read later": ("<html><title>Pocket Export</title><h1>Unread</h1><ul>\n",
                   '<li><a href="@" time_added="1700000000" tags="a">Title</a></li>\n', "</ul>"),
    "opml": ("<opml><body>\n", '<outline text="Title" xmlUrl="@"/>\n', "</body></opml>"),
}  # fmt: skip


def mark(number):
    return f"http://row{number}.test/"


def damaged(text, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(text) + 1)
        text = (
            text[:at]
            + chance.choice([*JUNK, "", "", ""])
            + text[at + chance.choice([0, 0, 1, 5]) :]
        )
    return text


def has_complaint(read):
    return bool(read.refusal or any(skip.is_error for skip in read.skips))


@pytest.mark.parametrize("kind", TEMPLATES)
def test_damage_to_one_row_loses_no_other_unsaid(reading, kind):
    start, row, end = TEMPLATES[kind]
    chance = random.Random(kind)
    for _ in range(ROUNDS):
        rows = [row.replace("@", mark(number)) for number in range(ROWS)]
        victim = chance.randrange(ROWS)
        rows[victim] = damaged(rows[victim].removesuffix("\n"), chance) + "\n"
        read = reading(content := start + "".join(rows) + end)
        found = " ".join([*read.classes, *read.column("url"), *filter(None, read.column("text"))])
        lost = [n for n in range(ROWS) if n != victim and mark(n) not in found]
        assert not lost or has_complaint(read), content


def any_json(chance, depth=0):
    keys = "url uri title name text content tags classes subjects lists links children roots id".split()
    keys += "parentId collections data notes highlights date type folder metadata".split()
    kind = chance.randrange(3 if depth < 4 else 1) if depth else chance.randint(1, 2)
    if kind == 1:
        return [any_json(chance, depth + 1) for _ in range(chance.randrange(4))]
    if kind == 2:
        return {
            chance.choice(keys): any_json(chance, depth + 1) for _ in range(chance.randrange(6))
        }
    return chance.choice([None, True, 1, 1.5, "", "1", "A/B", mark(1), mark(2), *JUNK[:30]])


def test_json_of_any_shape(reading):
    chance = random.Random(1)
    for _ in range(5 * ROUNDS):
        values = [any_json(chance) for _ in range(chance.choice([1, 1, 3]))]
        read = reading("\n".join(map(json.dumps, values)), "file.json")
        assert all(skip.reason for skip in read.skips)


@pytest.mark.parametrize("kind", ["zip", "xlsx"])
def test_damaged_bytes_give_every_row_or_a_complaint(reading, kind):
    rows = [["url"], *([mark(number)] for number in range(ROWS))]
    table = "".join(f"{cell}\n" for [cell] in rows)
    whole = zip_of({"a.csv": table}) if kind == "zip" else workbook_of(rows)
    chance = random.Random(kind)
    for _ in range(ROUNDS):
        content = bytearray(whole)
        content[chance.randrange(len(content))] = chance.randrange(256)
        read = reading(bytes(content))
        assert len(read.pages) == ROWS or has_complaint(read), bytes(content)
