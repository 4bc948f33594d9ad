"""A model by hub name is the model in its folder. The hub is a mock, and the model a toy."""

import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from acird.errors import AcirdError
from acird.method.semantic.embedder import Embedder
from tests.support.sites import Answer
from tests.support.toy_model import lookup_graph, word_tokenizer

WORDS = ["[UNK]", "find", "doc", "red", "fox"]
WIDTH = 4
COMMIT = {"X-Repo-Commit": "a" * 40}
# The hub's client reads its settings on import, so each use needs a process.
EMBED = """import json
from acird.method.semantic.embedder import Embedder
model = Embedder("toys/tiny")
vectors = [model.embed_query("red fox").tolist(), model.embed_page("", "red fox").tolist()]
print(json.dumps([model.identity, vectors]))"""


@pytest.fixture
def folder(tmp_path):
    settings = {
        "tokenizer.json": word_tokenizer(WORDS),
        "1_Pooling/config.json": {"pooling_mode_max_tokens": True},
        "config_sentence_transformers.json": {"prompts": {"query": "find ", "document": "doc "}},
    }
    files = {name: json.dumps(content).encode() for name, content in settings.items()}
    files["onnx/model.onnx"] = lookup_graph("model.onnx_data", len(WORDS), WIDTH)
    table = np.random.default_rng(0).normal(size=(len(WORDS), WIDTH))
    files["onnx/model.onnx_data"] = table.astype("<f4").tobytes()
    for name, content in files.items():
        path = tmp_path / "model" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return tmp_path / "model"


@pytest.fixture
def hub(site, folder):
    site.fallback = Answer(status=404, headers={"X-Error-Code": "EntryNotFound", **COMMIT})
    for path in folder.rglob("*.*"):
        content = path.read_bytes()
        headers = {"ETag": hashlib.sha256(content).hexdigest(), **COMMIT}
        for revision in ("main", *COMMIT.values()):
            address = f"/toys/tiny/resolve/{revision}/{path.relative_to(folder).as_posix()}"
            site[address] = Answer(content, headers=headers)
    return site


@pytest.fixture
def by_name(hub, tmp_path):
    def embed(**more):
        settings = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        settings |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "cache")}
        settings |= {"HF_HUB_DISABLE_TELEMETRY": "1", **more}
        run = subprocess.run(
            [sys.executable, "-c", EMBED], env=settings, capture_output=True, text=True, check=False
        )
        return json.loads(run.stdout) if run.returncode == 0 else run.stderr

    return embed


def from_folder(folder):
    model = Embedder(str(folder))
    vectors = [model.embed_query("red fox").tolist(), model.embed_page("", "red fox").tolist()]
    return [model.identity, vectors]


def test_a_hub_name_gives_the_folders_vectors_and_is_downloaded_once(hub, folder, by_name):
    assert by_name() == from_folder(folder)
    hub.visits.clear()
    assert by_name() == from_folder(folder)
    assert not hub.visits


def test_a_mirrors_plain_404_means_that_the_model_lacks_that_file(hub, folder, by_name):
    hub.fallback = Answer(status=404)
    assert by_name() == from_folder(folder)


def test_a_download_that_broke_off_is_refused_and_later_completed(hub, folder, by_name):
    address = "/toys/tiny/resolve/main/1_Pooling/config.json"
    hub[address] = [Answer(status=403), hub.routes[address]]
    assert "could not be downloaded" in by_name()
    assert by_name() == from_folder(folder)


def test_a_cached_model_works_without_the_hub(folder, by_name, tmp_path):
    by_name()
    # Not every mirror lets the cache note which files a model lacks.
    [note] = (tmp_path / "cache").glob("**/.no_exist/*/config.json")
    note.unlink()
    assert by_name(HF_HUB_OFFLINE="1") == from_folder(folder)


def test_the_data_file_is_part_of_the_model(folder):
    before = Embedder(str(folder)).identity
    data = folder / "onnx/model.onnx_data"
    data.write_bytes(np.ones((len(WORDS), WIDTH), "<f4").tobytes())
    assert Embedder(str(folder)).identity != before
    data.unlink()
    with pytest.raises(AcirdError, match=r"has no model\.onnx_data"):
        Embedder(str(folder))
