"""Form fields that several pages share."""

from typing import Annotated

from fastapi import Form
from pydantic import Field

Text = Annotated[str, Form()]
PageId = Annotated[int, Field(gt=0, lt=2**63)]
Flag = Annotated[bool, Form()]
