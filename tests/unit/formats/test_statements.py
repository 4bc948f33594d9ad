"""A parent's many children are restated together, since each change rewrites its whole list."""

from collections import Counter

import pytest

from acird.formats.statements import SKOS, Statements

CHILDREN = [f":c{number}" for number in range(30)]


def scheme(language="en"):
    lines = [
        f"@prefix skos: <{SKOS.base}> . @prefix : <http://example.test/> .",
        f":old skos:narrower {', '.join(CHILDREN)} .",
        *(
            f'{each} a skos:Concept; skos:prefLabel "{each[1:]}"@{language} .'
            for each in (":new", *CHILDREN)
        ),
        ":old a skos:Concept .",
    ]
    return "\n".join(lines)


@pytest.fixture
def rewrites(monkeypatch):
    """How often each subject's values of each predicate have been rewritten."""
    counts = Counter()

    def counting(change):
        def counted(self, subject, predicate, *values):
            counts[subject, predicate] += 1
            change(self, subject, predicate, *values)

        return counted

    monkeypatch.setattr(Statements, "add", counting(Statements.add))
    monkeypatch.setattr(Statements, "remove", counting(Statements.remove))
    return counts


def test_an_export_moves_all_children_at_once(directory, load, rewrites, tmp_path):
    load(scheme(), "a.ttl")
    directory.classes.merge("old", "new")
    directory.export_file(tmp_path / "out.ttl", "skos")
    exported = (tmp_path / "out.ttl").read_text()
    assert (exported.count("skos:broader :new"), exported.count("skos:narrower")) == (30, 1)
    assert max(rewrites.values()) <= 2


def test_a_new_version_drops_the_old_links_at_once(load, rewrites):
    load(scheme(), "a.ttl")
    load(scheme(), "a.ttl")
    load(scheme("de"), "b.ttl")
    assert rewrites
    assert max(rewrites.values()) <= 4
