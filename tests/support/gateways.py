"""A real gateway on a port of this machine, in this process. It has no workers."""

import threading
from contextlib import contextmanager

import uvicorn

from acird.storage.catalog import tokens
from acird.storage.catalog.tokens import Role
from acird_services.gateway.app import create_app
from acird_services.gateway.service import listen


@contextmanager
def running_gateway(system, *, is_open, port=0, keeps_up=False):
    """Yield its address."""
    app = create_app(system, is_open=is_open)
    lifespan = "on" if keeps_up else "off"
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan=lifespan))
    with listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def token_for(system, role):
    with system.catalog.write() as db:
        return tokens.create_token(db, role, Role(role))
