"""Redis, PostgreSQL and OpenSearch on loopback, from conda-forge, without Docker."""

import os
import secrets
import shutil
import signal
import subprocess
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psycopg
import redis
from filelock import FileLock

from deploy.local import free_port

PACKAGES = ["opensearch=3.5.0", "redis-server", "postgresql", "docker-compose"]
IS_ROOT = os.geteuid() == 0
# PostgreSQL and OpenSearch refuse to run as root.
_NOBODY = 65534
_UNPRIVILEGED: dict[str, Any] = (
    {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if IS_ROOT else {}
)
_START_SECONDS = 180


def install(name: str = "servers", packages: list[str] = PACKAGES) -> Path:
    """Returns the folder with the programs, which `nobody` must be able to read."""
    cache = Path("/var/cache") if IS_ROOT else Path.home() / ".cache"
    programs = cache / f"acird-{name}"
    done = programs / "installed"
    # Suites that run side by side share one installation.
    with FileLock(cache / f"acird-{name}.lock"):
        if not done.exists() or done.read_text().split() != packages:
            _create_environment(programs, packages)
            done.write_text(" ".join(packages))
    return programs


def _create_environment(programs: Path, packages: list[str]) -> None:
    if not (tool := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)):
        raise SystemExit("The servers come from conda-forge: install micromamba, mamba or conda.")
    shutil.rmtree(programs, ignore_errors=True)
    channel = ["--override-channels", "-c", "conda-forge"]
    subprocess.run([tool, "create", "-qy", "-p", programs, *channel, *packages], check=True)
    for opensearch in programs.glob("libexec/opensearch"):
        (opensearch / "plugins").mkdir(exist_ok=True)
        (opensearch / "extensions").mkdir(exist_ok=True)


class Servers:
    """Their data stays in `folder`. Any of them can be stopped and started again."""

    NAMES = ("opensearch", "postgresql", "redis")

    def __init__(self, folder: Path, java_options: str = "") -> None:
        self.programs, self.folder, self._java_options = install(), folder, java_options
        self._ports = {name: free_port() for name in (*self.NAMES, "transport")}
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        if not (folder / "postgresql").exists():
            self._prepare()
        self._password = (folder / "password").read_text()
        self.settings = {
            "ACIRD_DATABASE_URL": f"postgresql://acird:{self._password}@127.0.0.1:{self._ports['postgresql']}/postgres",
            "ACIRD_REDIS_URL": f"redis://:{self._password}@127.0.0.1:{self._ports['redis']}/0",
            "ACIRD_OPENSEARCH_URL": f"http://127.0.0.1:{self._ports['opensearch']}",
        }

    def __enter__(self) -> Self:
        try:
            self.start(*self.NAMES)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self.running):
            self.stop(name)

    def start(self, *names: str) -> None:
        environment = {
            "PATH": f"{self.programs}/bin:{os.defpath}",
            "OPENSEARCH_JAVA_HOME": str(self.programs / "lib/jvm"),
            "OPENSEARCH_JAVA_OPTS": self._java_options,
            "OPENSEARCH_PATH_CONF": str(self.folder / "opensearch/config"),
        }
        for name in names:
            with (self.folder / f"{name}.log").open("ab") as log:
                options: dict[str, Any] = {
                    "cwd": self.folder,
                    "env": environment,
                    "stdout": log,
                    "stderr": log,
                }
                self.running[name] = subprocess.Popen(
                    self._command(name), start_new_session=True, **options, **_UNPRIVILEGED
                )
        for name in names:
            self._wait_for(name)

    def stop(self, name: str) -> None:
        process = self.running.pop(name)
        # For PostgreSQL, SIGTERM would wait until every client has left.
        signals = [signal.SIGINT, signal.SIGQUIT] if name == "postgresql" else [signal.SIGTERM]
        for each in signals:
            process.send_signal(each)
            with suppress(subprocess.TimeoutExpired):
                process.wait(60)
        process.kill()
        process.wait()

    def _prepare(self) -> None:
        folder, config = self.folder, self.folder / "opensearch/config"
        shutil.copytree(self.programs / "libexec/opensearch/config", config, dirs_exist_ok=True)
        options = config / "jvm.options"
        options.write_text(options.read_text().replace("logs/", f"{folder}/opensearch/"))
        (folder / "password").write_text(secrets.token_hex(16))
        folder.chmod(0o700)
        for path in (folder, *folder.rglob("*")) if IS_ROOT else ():
            os.chown(path, _NOBODY, _NOBODY)
        command = [
            f"{self.programs}/bin/initdb",
            "-D",
            "postgresql",
            "-U",
            "acird",
            "-E",
            "UTF8",
            "--no-locale",
        ]
        command += ["--pwfile", "password", "--auth", "scram-sha-256"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **_UNPRIVILEGED)

    def _command(self, name: str) -> list[str]:
        port, programs, folder = self._ports[name], self.programs, self.folder
        if name == "redis":
            options = (
                f"--bind 127.0.0.1 --port {port} --appendonly yes --requirepass {self._password}"
            )
            return [f"{programs}/bin/redis-server", *options.split()]
        if name == "postgresql":
            return [
                f"{programs}/bin/postgres",
                "-D",
                "postgresql",
                "-h",
                "127.0.0.1",
                "-p",
                str(port),
                "-k",
                "",
            ]
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": self._ports["transport"],
            "path.data": folder / "opensearch/data",
            "path.logs": folder / "opensearch",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        return [
            f"{programs}/libexec/opensearch/bin/opensearch",
            *(f"-E{k}={v}" for k, v in settings.items()),
        ]

    def _wait_for(self, name: str) -> None:
        health = self.settings["ACIRD_OPENSEARCH_URL"] + "/_cluster/health?wait_for_status=yellow"
        probes: dict[str, Callable[[], Any]] = {
            "redis": lambda: redis.Redis.from_url(self.settings["ACIRD_REDIS_URL"]).ping(),
            "postgresql": lambda: psycopg.connect(self.settings["ACIRD_DATABASE_URL"]).close(),
            "opensearch": lambda: (
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(health).close()
            ),
        }
        deadline = time.monotonic() + _START_SECONDS
        while self.running[name].poll() is None and time.monotonic() < deadline:
            with suppress(OSError, redis.RedisError, psycopg.OperationalError):
                probes[name]()
                return
            time.sleep(0.2)
        raise RuntimeError(
            f"{name} did not start:\n{(self.folder / f'{name}.log').read_text()[-2000:]}"
        )
