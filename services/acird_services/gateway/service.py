"""Run the gateway."""

import os
import socket
import sys
import threading
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from acird.errors import AcirdError
from acird.memory import settle_memory
from acird.runtime.system import System
from acird.settings import Settings
from acird.stages.retrieve.classification import prepare_to_classify
from acird_services.gateway.app import create_app
from acird_services.gateway.sign_on.claims import role_groups

# How long requests under way get to finish, once the gateway is told to stop.
DRAIN_SECONDS = 20
_BACKLOG = 2_048
# Longer than Caddy keeps an idle connection, so that it never sends on one that we are closing.
_KEEP_ALIVE_SECONDS = 130


def listen(host: str, port: int, *, is_joining: bool = False) -> socket.socket:
    """Listen on a port. On Linux, a process that `is_joining` gets its share of the connections."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if ":" in host:
            listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
        if is_joining:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        listener.bind((host, port))
        # The first process allows others only once it is bound, so a second gateway is still refused.
        if sys.platform == "linux":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        listener.listen(_BACKLOG)
    except OSError as error:
        listener.close()
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise AcirdError("cannot listen on {0} port {1}: {2}", host, port, cause) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_gateway(system: System, listener: socket.socket) -> None:
    address, port = listener.getsockname()[:2]
    where = f"[{address}]" if ":" in address else address
    is_open = _is_open(system, listener)
    app = create_app(system, is_open=is_open)
    place = f"http://{where}:{port}/"
    if public_url := system.settings.public_url:
        place = f"{public_url}/ (listening on {place})"
    hint = "" if is_open else f" {_how_to_get_in(system.settings)}"
    print(f"ACIRD is at {place}{hint}", file=sys.stderr, flush=True)
    _server(app).run([listener])


def join_gateway(system: System, stop: threading.Event, descriptor: float) -> None:
    """Answer requests beside the process that has opened this socket, until told to stop."""
    listener = socket.socket(fileno=int(descriptor))
    server = _server(create_app(system, is_open=_is_open(system, listener), sweeps=False))
    if sys.platform == "linux":
        # On one socket, whichever process wakes first takes a whole burst of connections.
        with listener as inherited:
            listener = listen(*inherited.getsockname()[:2], is_joining=True)

    def wait_for_stop() -> None:
        stop.wait()
        server.should_exit = True

    threading.Thread(target=wait_for_stop, daemon=True).start()
    server.run([listener])


def _how_to_get_in(settings: Settings) -> str:
    if not settings.oidc_issuer:
        return "Requests need a token: `acird token create NAME --role admin`."
    if any(role_groups(settings).values()):
        return f"People sign in at {settings.oidc_issuer}."
    return "Nobody can sign on until a role has a group: set ACIRD_OIDC_ADMIN_GROUPS."


def _is_open(system: System, listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback and not system.settings.needs_sign_in


def _server(app: FastAPI) -> uvicorn.Server:
    prepare_to_classify()
    settle_memory()
    config = uvicorn.Config(
        app,
        log_config=None,
        # An access log would record what people search for.
        access_log=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    return uvicorn.Server(config)
