"""Errors in the form that MCP's clients show."""

from starlette.responses import JSONResponse, Response

PATH = "/mcp"
# JSON-RPC leaves this code to the server's own errors.
_SERVER_ERROR = -32000


def rpc_error(status: int, detail: str, headers: dict[str, str]) -> Response:
    """Refuse a request before it is read, and so before its id is known."""
    error = {"code": _SERVER_ERROR, "message": detail}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status, headers)
