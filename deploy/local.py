"""What the scripts that run ACIRD on this machine share."""

import os
import socket
import sys
from pathlib import Path

ACIRD = str(Path(sys.executable).with_name("acird"))


def free_port(wanted: int = 0) -> int:
    """`wanted` if it is free, and else any free port."""
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            # A connection that has just closed keeps the kernel from giving the port to another.
            with socket.create_connection(probe.getsockname()):
                probe.accept()[0].close()
            return int(probe.getsockname()[1])
    except OSError:
        if not wanted:
            raise
        return free_port()


def environment_without_settings() -> dict[str, str]:
    """The user's own settings could point at a real directory."""
    return {name: value for name, value in os.environ.items() if not name.startswith("ACIRD_")}
