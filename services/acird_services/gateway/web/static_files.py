"""Styles and scripts, at an address that changes with them, so that browsers can keep them."""

import hashlib
from functools import cache
from pathlib import Path

from fastapi import Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).with_name("static")


class LastingFiles(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=_FOLDER)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response


@cache
def static_path() -> str:
    content = b"".join(file.read_bytes() for file in sorted(_FOLDER.iterdir()))
    return f"/static/{hashlib.sha256(content).hexdigest()[:10]}"
