"""With a real model, downloaded from huggingface.co."""

import json

import numpy as np
import pytest

from acird.errors import AcirdError
from acird.method.semantic.embedder import Embedder
from acird.method.semantic.model_files import find_model
from acird.stages.curate.class_edits import create_class
from tests.support.pages import SUBJECTS, filed_pages, new_page, texts

MODEL = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def embedded(monkeypatch):
    """The text of each page that gets embedded."""
    seen, embed = [], Embedder.embed_in_parts
    monkeypatch.setattr(
        Embedder,
        "embed_in_parts",
        lambda self, title, text: seen.append(text) or embed(self, title, text),
    )
    return seen


@pytest.fixture
def variant(tmp_path):
    """The same weights in a folder, set to pool and prefix differently."""
    files, folder = find_model(MODEL), tmp_path / "variant"
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "model.onnx").symlink_to(files.weights)
    (folder / "tokenizer.json").symlink_to(files.tokenizer)
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    (folder / "config_sentence_transformers.json").write_text(
        json.dumps({"prompts": {"query": "find: ", "document": "doc: "}})
    )
    return folder


def test_classes_with_no_pages_are_found_by_meaning(reopen):
    with reopen(MODEL) as directory:
        for path in ("Cooking", "Astronomy", "Law"):
            create_class(directory.system, path)
        directory.learn()
        pages = [
            "Simmer the onions in butter",
            "Saturn's rings through a telescope",
            "The judge dismissed the appeal",
        ]
        assert [directory.classify(text=text).suggestions[0].path for text in pages] == [
            "Cooking",
            "Astronomy",
            "Law",
        ]


def test_pages_are_embedded_once_and_again_when_the_model_changes(reopen, embedded, variant):
    with reopen("") as directory:
        directory.add(filed_pages())
        assert "meaning" not in directory.learn().weights
    for name, expected in ((MODEL, 60), (MODEL, 60), (variant, 120)):
        with reopen(name) as directory:
            assert "meaning" in directory.learn().weights
        assert len(embedded) == expected


def test_a_process_without_the_model_still_files_by_words(reopen):
    with reopen(MODEL) as directory:
        directory.add(filed_pages())
        directory.learn()
    with reopen("") as directory:
        assert [directory.classify(text=new_page(path)["text"]).filed for path in SUBJECTS] == [
            [path] for path in SUBJECTS
        ]


def test_a_models_pooling_and_prefixes_are_honoured(variant):
    changed = Embedder(str(variant))
    assert np.array_equal(changed.embed_query("x"), changed._embed("find: x"))
    assert np.array_equal(changed.embed_page("", "x"), changed._embed("doc: x"))
    assert changed.embed_query("x") @ Embedder(MODEL).embed_query("find: x") < 0.95


def test_search_prefers_the_page_that_means_the_query(reopen):
    with reopen(MODEL) as directory:
        directory.add(
            texts(
                "The jaguar sedan has leather seats",
                "The jaguar stalks prey through jungle",
                "Other words",
                "More words",
            )
        )
        assert directory.search("jaguar wild animal", mode="flat").pages[0].url == "urn:test:0"
        assert directory.search("jaguar wild animal").pages[0].url == "urn:test:1"


def test_a_folder_without_a_model_is_explained(reopen, tmp_path):
    with pytest.raises(AcirdError, match=f"no ONNX weights.*{MODEL}"):
        reopen(tmp_path)


def test_nonsense_does_not_find_other_nonsense(reopen):
    with reopen(MODEL) as directory:
        directory.add(texts("qzxjv kfhgq", "The judge dismissed the appeal"))
        assert directory.search("kfjhgz qxzvk").total == 0
        assert directory.search("court ruling").by_meaning == 1
