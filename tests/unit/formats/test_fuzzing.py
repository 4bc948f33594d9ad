"""The parsers that are the project's own end in a result or a clear error, on anything.

Set EXAMPLES for a longer run.
"""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.readers import read_items
from acird.method.knowledge.paths import format_path, parse_path
from acird.method.knowledge.taxonomy import taxonomy_of
from acird.method.search.engine import Phrase
from acird.method.search.lexicon import Lexicon
from acird.method.search.query import read_query
from acird.method.text.analyser import Analyser
from acird.stages.ingest.imports import Importer, ImportOptions


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=25).map("".join)


FILES = {
    "<!DOCTYPE NETSCAPE-Bookmark-file-1>": [
        "<DL>",
        "</DL>",
        "<DT>",
        "<DD>",
        "<H3>",
        "</H3>",
        "<A HREF=",
        '"http://a.test/"',
        " TAGS=/,",
        ">",
        "</A>",
        "x",
        "/",
    ],
    "<opml>": [
        "<outline ",
        "</outline>",
        'text="',
        'xmlUrl="',
        "http://a.test/",
        '" ',
        "/>",
        ">",
        "&#0;",
        "&#xD800;",
        "<!--",
        "</body>",
    ],
    "url,title,class\n": [*',\n"|;>/\\\r\x00', "http://a.test/", "http://[", "<urn:a>", "x"],
    "id;parent;name;uri\n": [*';\n"|/\x00', "1", "2", "3", "x", "urn:a"],
    "Tier 1\tTier 2\n": [*"\t\n/ ", "x", "X"],
    "": [*'\t\n>/,{}[]"<:', "http://a.test/", "<urn:a>", "x", "1 - ", "url", "@prefix "],
}


@given(
    soup(
        *'()"-: ',
        " AND ",
        " OR ",
        " NOT ",
        "site:",
        "class:",
        "title:",
        "lang:",
        "A",
        "/",
        "字",
        "http://",
        "[",
        "\ud800",
    )
)
def test_queries(text):
    query = read_query(text, Analyser(), taxonomy_of(["A/B"]), ["de", "ko", "ru"], Lexicon())
    phrases = [part for part in query.weights if isinstance(part, Phrase)]
    assert all(phrase.tokens and all(phrase.tokens) for phrase in phrases)


@given(soup(*"/\\ \n\x00a"))
def test_class_paths(text):
    with suppress(InputError):
        names = parse_path(text)
        assert parse_path(format_path(names)) == names


def test_files(system, tmp_path):
    @given(
        st.sampled_from(sorted(FILES)).flatmap(lambda start: soup(*FILES[start]).map(start.__add__))
    )
    def check(content):
        (path := tmp_path / "file").write_text(content)
        importer = Importer(system, ImportOptions(dry_run=True))
        importer.read("file", read_items(InputFile(path)))
        report = importer.report
        assert report.rows == report.imported + report.merged + report.skipped
        assert all(skip.reason and "reading it" not in skip.reason for skip in report.skips)

    check()
