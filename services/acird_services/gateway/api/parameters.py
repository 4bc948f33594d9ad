"""Parameters that several routes share."""

from typing import Annotated

from fastapi import Path, Query

# JavaScript's numbers are exact up to here.
LARGEST_ID = 2**53
Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]
Limit = Annotated[int, Query(ge=0, le=1_000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
DryRun = Annotated[bool, Query(description="Say what would change, and change nothing")]
