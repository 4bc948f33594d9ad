"""Parameters that several routes share."""

from typing import Annotated

from fastapi import Path, Query

Id = Annotated[int, Path(ge=1, le=2**53)]
Limit = Annotated[int, Query(ge=0, le=1_000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
DryRun = Annotated[bool, Query(description="Say what would change, and change nothing")]
