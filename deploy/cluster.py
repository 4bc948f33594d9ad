"""`make cluster`: the three servers and the four services on this machine, until Ctrl-C."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

from deploy.local import ACIRD, free_port
from deploy.servers import IS_ROOT, Servers


def main(port: int) -> None:
    # As root the servers run as `nobody`, who may not be able to enter this checkout.
    folder = Path("/var/lib/acird-cluster") if IS_ROOT else Path("data/cluster").resolve()
    stop = threading.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: stop.set())
    print(f"Starting Redis, PostgreSQL and OpenSearch, with their data in {folder}", flush=True)
    with Servers(folder) as servers:
        environment = {**os.environ, "ACIRD_ELASTICSEARCH_URL": "", **servers.settings}
        Path("data").mkdir(exist_ok=True)
        (exports := Path("data/cluster.env")).touch(0o600)
        exports.write_text(
            "".join(f"export {k}={shlex.quote(v)}\n" for k, v in servers.settings.items())
        )
        print(f"For commands to use this cluster: source {exports}", flush=True)
        commands = [["worker", name] for name in ("crawler", "parser", "miner")]
        commands.append(["serve", "--port", str(free_port(port))])

        def start(command: list[str]) -> subprocess.Popen[bytes]:
            return subprocess.Popen([ACIRD, *command], env=environment, start_new_session=True)

        running = list(map(start, commands))
        while not stop.wait(2):
            running = [
                p if p.poll() is None else start(c) for p, c in zip(running, commands, strict=True)
            ]
        for process in running:
            process.terminate()
        for process in running:
            process.wait()


if __name__ == "__main__":
    main(int(sys.argv[1]))
