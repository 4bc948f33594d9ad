"""Store a value made of dataclasses, arrays and JSON. Reading it runs no code, unlike pickle.

A packed value is a NumPy `.npz` archive. Its member `outline` is JSON, in which

- `{"$array": NAME}` is the archive's member of that name;
- `{"$matrix": [VALUES, COLUMNS, ROW_STARTS], "shape": SHAPE}` is a sparse matrix in CSR form;
- `{"$type": NAME, FIELD: VALUE, ...}` is a dataclass, under the names that its `Layout` states.
"""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Layout:
    """The names under which a dataclass is stored. They never change, whatever the code calls things.

    `renamed` gives the attribute for each stored field that the code calls something else.
    """

    stored_name: str
    kind: type
    stored_fields: Sequence[str]
    renamed: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A field left out here would be lost without a word.
        if set(map(self.attribute, self.stored_fields)) != {f.name for f in fields(self.kind)}:
            raise TypeError(f"the layout {self.stored_name} does not match {self.kind.__name__}")

    def attribute(self, stored_field: str) -> str:
        """The code's name for a stored field."""
        return self.renamed.get(stored_field, stored_field)


def pack(value: object, layouts: Iterable[Layout]) -> bytes:
    """Turn a value into bytes. It may hold only the dataclasses in `layouts`."""
    layout_of = {layout.kind: layout for layout in layouts}
    arrays: dict[str, Any] = {}
    # An array that several parts share is stored once, and shared again when it is read.
    names: dict[int, str] = {}

    def describe(part: Any) -> object:
        if isinstance(part, np.generic):
            return part.item()
        if isinstance(part, np.ndarray):
            name = names.setdefault(id(part), f"a{len(names)}")
            arrays[name] = part
            return {"$array": name}
        if isinstance(part, sparse.csr_array):
            return {"$matrix": [part.data, part.indices, part.indptr], "shape": part.shape}
        layout = layout_of[type(part)]
        values = {name: getattr(part, layout.attribute(name)) for name in layout.stored_fields}
        return {"$type": layout.stored_name, **values}

    outline = json.dumps(value, default=describe).encode()
    buffer = io.BytesIO()
    np.savez(buffer, outline=np.frombuffer(outline, np.uint8), **arrays)
    return buffer.getvalue()


def unpack(packed: bytes, layouts: Iterable[Layout]) -> Any:
    """Rebuild a packed value. It may hold only the dataclasses in `layouts`."""
    layout_named = {layout.stored_name: layout for layout in layouts}
    with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
        arrays = dict(archive)
        matrices: dict[tuple[int, ...], object] = {}

        def rebuild(part: dict[str, Any]) -> object:
            if "$array" in part:
                return arrays[part["$array"]]
            if "$matrix" in part:
                matrix = sparse.csr_array(tuple(part["$matrix"]), shape=tuple(part["shape"]))
                return matrices.setdefault((*map(id, part["$matrix"]), *matrix.shape), matrix)
            if "$type" in part:
                layout = layout_named[part.pop("$type")]
                values = {layout.attribute(name): value for name, value in part.items()}
                return layout.kind(**values)
            return part

        return json.loads(arrays["outline"].tobytes(), object_hook=rebuild)
