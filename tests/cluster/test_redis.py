"""Celery reaches Redis as ACIRD's settings say: over verified TLS, or a socket, under the prefix."""

import runpy
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import redis
import trustme
from celery import Celery
from kombu.exceptions import OperationalError

from acird import Directory
from acird.errors import BackendDownError
from acird.runtime.wiring import miner_app, open_system
from acird.settings import load_settings
from acird.stages.learn.versions import ask_to_learn
from acird.storage.queues.port import LEARN_TASK
from deploy.local import free_port
from deploy.servers import install
from tests.support.commands import eventually
from tests.support.pages import filed_pages

PASSWORD = "p@ss/w:rd;+"
LOGIN = f":{quote(PASSWORD, safe='')}@"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Redis on a socket, and on a port whose certificate is for 127.0.0.1 alone."""
    folder, port, authority = tmp_path_factory.mktemp("redis"), free_port(), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "own")
    options = (
        f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-cert-file own --tls-key-file own "
        f"--tls-auth-clients no --unixsocket socket --requirepass {PASSWORD} --logfile log"
    )
    process = subprocess.Popen([install() / "bin/redis-server", *options.split()], cwd=folder)
    socket_url = f"unix://{LOGIN}{folder}/socket?db=3"
    client = redis.Redis.from_url(socket_url, decode_responses=True)

    def answers():
        with suppress(redis.ConnectionError):
            return client.ping()

    try:
        eventually(answers)
        untrusted = f"rediss://{LOGIN}127.0.0.1:{port}/3"
        trusted = f"{untrusted}?ssl_ca_certs={folder}/ca.pem"
        yield SimpleNamespace(
            client=client,
            urls={
                "socket": socket_url,
                "trusted": trusted,
                "unknown authority": untrusted,
                "another host's": trusted.replace("127.0.0.1", "localhost"),
            },
        )
    finally:
        process.kill()
        process.wait()


def flower_app():
    app = Celery(set_as_current=False)
    app.conf.update(
        runpy.run_path(str(Path(__file__).parents[2] / "deploy/flower/celeryconfig.py"))
    )
    return app


@pytest.mark.parametrize("certificate", ["unknown authority", "another host's"])
def test_a_server_that_is_not_verified_gets_no_password(server, certificate, tmp_path, monkeypatch):
    monkeypatch.setenv("ACIRD_REDIS_URL", server.urls[certificate])
    settings = load_settings(tmp_path)
    server.client.config_resetstat()
    with closing(open_system(settings)) as system, pytest.raises(BackendDownError, match="certif"):
        system.broker.ping()
    for app in (miner_app(settings), flower_app()):
        with pytest.raises(OperationalError, match="certif"):
            app.connection_for_write().ensure_connection(max_retries=0)
    assert server.client.info("commandstats").keys() == {"cmdstat_config|resetstat"}


@pytest.mark.parametrize("way", ["trusted", "socket"])
def test_a_miner_learns_by_our_settings_alone(server, way, acird, monkeypatch):
    with Directory(acird.settings["ACIRD_DATA"]) as directory:
        directory.add(filed_pages())
    server.client.flushall()
    monkeypatch.setenv("ACIRD_REDIS_URL", server.urls[way])
    monkeypatch.setenv("ACIRD_PREFIX", "ours")
    with monkeypatch.context() as another_program:
        for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
            another_program.setenv(f"CELERY_{name}", f"redis://127.0.0.1:{free_port()}")
        for name in ("CONFIG_MODULE", "LOADER"):
            another_program.setenv(f"CELERY_{name}", "not.installed")
        with Directory(acird.settings["ACIRD_DATA"]) as directory:
            ask_to_learn(directory.system.catalog, directory.system.broker)
            [message] = server.client.lrange("ours:learn", 0, -1)
            assert LEARN_TASK in message
            acird.start("worker", "miner")
            eventually(lambda: directory.status().model)
    assert {key.partition(":")[0] for key in server.client.scan_iter()} == {"ours"}
    assert server.client.info("keyspace").keys() == {"db3"}
    if way == "trusted":
        assert flower_app().control.ping(timeout=60, limit=1)
