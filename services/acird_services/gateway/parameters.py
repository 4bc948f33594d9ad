"""Parameters that several routes share, in the API and the web app."""

from typing import Annotated

from fastapi import Depends, Path, Query
from pydantic import Field

from acird.stages.retrieve.lattice import surviving_class
from acird_services.gateway.access import OpenSystem

# JavaScript's numbers are exact up to here.
LARGEST_ID = 2**53
Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]
QueryId = Annotated[int | None, Query(ge=1, le=LARGEST_ID)]
BodyId = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Limit = Annotated[int, Query(ge=0, le=1_000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
Siblings = Annotated[
    int,
    Query(ge=0, le=100_000, description="How many top classes, and children of `within`, to list"),
]
DryRun = Annotated[bool, Query(description="Say what would change, and change nothing")]


def _surviving(system: OpenSystem, class_id: Id) -> int:
    return surviving_class(system.catalog, class_id)


# For reading: the id of a class that was merged stands for its successor.
ClassId = Annotated[int, Depends(_surviving)]
