"""Form fields that several pages share."""

from typing import Annotated

from fastapi import Form

Text = Annotated[str, Form()]
Flag = Annotated[bool, Form()]
