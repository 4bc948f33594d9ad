"""What is stored keeps its names when the code's names change."""

import io
import json
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

from acird.storage.packing import Layout, pack, unpack


@dataclass
class Before:
    size: object


@dataclass
class After:
    length: object = None


BEFORE = [Layout("Thing", Before, ["size"])]
AFTER = [Layout("Thing", After, ["size"], renamed={"size": "length"})]


def test_a_renamed_dataclass_reads_what_was_stored_before():
    matrix = sparse.csr_array([[0, 1.5], [2, 0]])
    read = unpack(pack(Before({"matrix": matrix, "count": np.int32(3)}), BEFORE), AFTER)
    assert read.length["count"] == 3
    assert read.length["matrix"].toarray().tolist() == [[0, 1.5], [2, 0]]


def test_only_the_stated_names_are_stored():
    with np.load(io.BytesIO(pack(After(3), AFTER))) as archive:
        assert json.loads(archive["outline"].tobytes()) == {"$type": "Thing", "size": 3}


def test_a_layout_must_state_every_field():
    with pytest.raises(TypeError, match="does not match After"):
        Layout("Thing", After, [])
