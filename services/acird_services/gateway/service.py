"""Run the gateway."""

import socket
import sys
from ipaddress import ip_address

import uvicorn

from acird.errors import AcirdError
from acird.runtime.system import System
from acird_services.gateway.app import create_app

# How long requests under way get to finish, once the gateway is told to stop.
_DRAIN_SECONDS = 20


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise AcirdError(f"cannot listen on {host} port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_gateway(system: System, listener: socket.socket) -> None:
    address, port = listener.getsockname()[:2]
    is_open = ip_address(address).is_loopback and not system.settings.require_token
    where = f"[{address}]" if ":" in address else address
    hint = "" if is_open else " Requests need a token: `acird token create NAME --role admin`."
    print(f"ACIRD is at http://{where}:{port}/{hint}", file=sys.stderr, flush=True)
    config = uvicorn.Config(
        create_app(system, is_open=is_open),
        log_config=None,
        # An access log would record what people search for.
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    uvicorn.Server(config).run([listener])
