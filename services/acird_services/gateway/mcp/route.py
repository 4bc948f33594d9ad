"""/mcp. It keeps no session, so any process of the gateway can answer any request."""

from typing import TYPE_CHECKING

from fastapi import APIRouter, HTTPException, Response
from starlette.types import Receive, Scope, Send

from acird import limits
from acird.errors import AcirdError
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import OpenSystem, Reader, discreetly
from acird_services.gateway.mcp.protocol import PATH

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

router = APIRouter(include_in_schema=False)


@router.post(PATH)
def mcp(system: OpenSystem, caller: Reader) -> Response:
    try:
        # Loaded late, since the SDK is optional and slow to import.
        from acird_services.gateway.mcp.server import create_server
    except AcirdError as error:
        raise HTTPException(501, str(error)) from None
    wording = str if caller.may(Role.ADMIN) else discreetly
    may_edit = caller.may(Role.EDITOR)
    return _Exchange(create_server(system, caller.name, may_edit=may_edit, wording=wording))


class _Exchange(Response):
    """Leaves it to the SDK to read the request and to answer."""

    def __init__(self, server: "MCPServer") -> None:
        super().__init__()
        self._server = server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.transport_security import TransportSecuritySettings

        self._server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=limits.REQUEST_BYTES,
            # The gate has checked Host and Origin. The SDK's check would refuse all but localhost.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        async with self._server.session_manager.run():
            await self._server.session_manager.handle_request(scope, receive, send)
