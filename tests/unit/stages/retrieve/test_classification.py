import random
import re

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from acird.errors import InputError
from acird.stages.curate import class_edits
from acird_services.cli.main import app
from acird_services.gateway.app import create_app
from tests.support.pages import SUBJECTS, filed_pages, texts
from tests.support.topics import make_page, make_topics


def test_a_longer_list_of_suggestions_begins_as_a_shorter_one(directory):
    chance = random.Random(0)
    topics = make_topics(chance, branches=6, classes=6, topics=1)
    directory.add(make_page(chance, topic, 20, 0.7) for topic in topics * 2)
    directory.learn()
    text = make_page(chance, topics[0], 20, 0.7)["text"]
    one, five, all_of_them = (directory.classify(text=text, limit=each) for each in (1, 5, 100))
    assert all_of_them.suggestions[:5] == five.suggestions
    assert (one.suggestions, one.filed) == (five.suggestions[:1], five.filed)
    assert len({each.id for each in all_of_them.suggestions}) == len(all_of_them.suggestions) == 36
    confidences = [each.confidence for each in all_of_them.suggestions]
    assert confidences == sorted(confidences, reverse=True)
    assert len(directory.classify("paper", text=text, limit=7).suggestions) == 7
    for limit in (0, 101):
        with pytest.raises(InputError, match="from 1 to 100"):
            directory.classify(text=text, limit=limit)


def test_a_suggestion_has_its_classs_uri_and_notation(directory, load):
    load("<urn:subject:1>\tBirds\t598\n<urn:subject:2>\tFish\t597\n", "subjects.tsv")
    directory.learn()
    best = directory.classify(text="birds").suggestions[0]
    assert (best.path, best.uri, best.notation) == ("Birds", "urn:subject:1", "598")


def test_a_scheme_with_no_pages_shows_no_percentage(directory, tmp_path):
    class_edits.create_class(directory.system, "Customs and tradition")
    class_edits.create_class(directory.system, "Sport")
    directory.add(texts("customs of our customers"))
    directory.learn()
    (page := tmp_path / "page.txt").write_text("customs of our customers")
    environment = {"ACIRD_DATA": str(tmp_path / "data")}
    shown = [
        CliRunner().invoke(app, words, env=environment).stdout
        for words in (["review"], ["classify", str(page)])
    ]
    client = TestClient(create_app(directory.system, is_open=True), "http://localhost:8000")
    screens = ("/review", "/review?many=true", "/quick?url=urn:test:1&text=customs")
    for text in shown + [client.get(path).text for path in screens]:
        assert "Customs and tradition" in text
        assert not re.search(r"\d%(?![0-9A-F]{2})", text)


def test_confidences_count_as_measured_only_with_held_out_pages(directory):
    for path in SUBJECTS:
        class_edits.create_class(directory.system, path)
    for pages_a_class, is_measured in ((0, False), (2, False), (5, True)):
        directory.add(filed_pages(pages_a_class))
        directory.learn()
        assert directory.classify(text="We went sailing").measured is is_measured
    assert not directory.classify("paper", text="We went sailing").measured
