"""The deployment files, checked by their own tools. No container is run."""

import json
import subprocess
from pathlib import Path

from deploy.servers import install

ROOT = Path(__file__).parents[2]


def test_the_compose_file_is_valid_and_publishes_only_the_gateway_on_loopback():
    secrets = {f"{name}_PASSWORD": "secret" for name in ("POSTGRES", "REDIS", "ELASTIC", "FLOWER")}
    [compose] = [path for path in install().rglob("docker-compose") if path.is_file()][:1]
    command = [compose, "--env-file", "/dev/null", "--profile", "*", "config", "--format", "json"]
    services = json.loads(
        subprocess.run(command, cwd=ROOT, env=secrets, capture_output=True, check=True).stdout
    )["services"]
    assert {
        name: [port["host_ip"] for port in each["ports"]]
        for name, each in services.items()
        if "ports" in each
    } == {"gateway": ["127.0.0.1"]}
    assert {name for name, each in services.items() if "healthcheck" not in each} == {
        "flower",
        "prometheus",
    }
    assert len(services) == 9
