"""Store a value made of dataclasses, arrays and JSON. Reading it runs no code, unlike pickle."""

import io
import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from scipy import sparse

from acird.method.arrays import Array


def pack(value: object) -> bytes:
    arrays: dict[str, Any] = {}

    def describe(part: Any) -> object:
        if isinstance(part, np.ndarray):
            arrays[name := f"a{len(arrays)}"] = part
            return {"$array": name}
        if isinstance(part, sparse.csr_array):
            return {"$matrix": [part.data, part.indices, part.indptr], "shape": part.shape}
        if is_dataclass(part):
            values = {field.name: getattr(part, field.name) for field in fields(part)}
            return {"$type": type(part).__name__, **values}
        return part.item()

    outline = json.dumps(value, default=describe).encode()
    buffer = io.BytesIO()
    np.savez(buffer, outline=np.frombuffer(outline, np.uint8), **arrays)
    return buffer.getvalue()


def unpack(packed: bytes, types: Iterable[type]) -> Any:
    """Rebuild a packed value, which may hold only the dataclasses in `types`."""
    known = {kind.__name__: kind for kind in types}
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:

        def rebuild(part: dict[str, Any]) -> object:
            if "$array" in part:
                array: Array = arrays[part["$array"]]
                return array
            if "$matrix" in part:
                return sparse.csr_array(tuple(part["$matrix"]), shape=tuple(part["shape"]))
            return known[part.pop("$type")](**part) if "$type" in part else part

        return json.loads(arrays["outline"].tobytes(), object_hook=rebuild)
