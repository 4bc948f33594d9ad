"""The deployment files, checked by their own tools. No container is run."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from acird.settings import Settings
from deploy.servers import install

ROOT = Path(__file__).parents[2]
WORKERS = ("crawler", "parser", "miner")
SETTINGS = {f"ACIRD_{name.upper()}" for name in Settings.model_fields} - {"ACIRD_DATA"}


@pytest.fixture
def make_up(tmp_path):
    """Runs `make up` after these lines in .env, with a `docker` that only notes what it is asked."""
    docker = tmp_path / "docker"
    docker.write_text('#!/bin/sh\necho "$*" >> asked\necho "secret-$$"\n')
    docker.chmod(0o755)

    def run(**given):
        (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in given.items()))
        path = {"PATH": f"{tmp_path}:{os.defpath}"}
        subprocess.run(["sh", ROOT / "deploy/up.sh"], cwd=tmp_path, env=path, check=True)
        files = ["-f", ROOT / "docker-compose.yml", "--project-directory", tmp_path]
        command = [install() / "bin/docker-compose", *files, "--profile", "*", "config"]
        config = subprocess.run(
            [*command, "--format", "json"], env={}, stdout=subprocess.PIPE, check=True
        )
        return json.loads(config.stdout)["services"]

    return run


def started(folder):
    [line] = [line for line in (folder / "asked").read_text().splitlines() if " up " in line]
    return set(line.partition("--no-deps")[2].split())


def given_to(service):
    return {name: value for name, value in service["environment"].items() if value}


def test_the_stack_is_valid_and_publishes_only_the_gateway_on_loopback(make_up, tmp_path):
    services = make_up()
    ports = {name: each["ports"] for name, each in services.items() if "ports" in each}
    assert {name: [port["host_ip"] for port in own] for name, own in ports.items()} == {
        "gateway": ["127.0.0.1"]
    }
    optional = {name for name, each in services.items() if "healthcheck" not in each}
    assert optional == {"flower", "prometheus", "grafana"}
    assert started(tmp_path) == services.keys() - optional
    assert given_to(services["parser"])["ACIRD_DATABASE_URL"].endswith("@postgres/acird")
    for name in optional:
        for mount in services[name]["volumes"]:
            source = Path(mount["source"])
            if mount["type"] == "bind" and source.name != "certs":
                assert (ROOT / source.relative_to(tmp_path)).exists()


def test_every_setting_is_passed_on_and_no_other_secret(make_up, tmp_path):
    given = {name: name.lower() for name in SETTINGS}
    services = make_up(**given)
    assert "ADMIN_TOKEN=secret" in (tmp_path / ".env").read_text()
    assert given_to(services["gateway"]) == given
    about_access = ("ACIRD_OIDC_", "ACIRD_PUBLIC_", "ACIRD_REQUIRE_TOKEN", "ACIRD_GATEWAY_")
    for_workers = {k: v for k, v in given.items() if not k.startswith(about_access)}
    assert [given_to(services[name]) for name in WORKERS] == [for_workers] * 3
    assert started(tmp_path) == {"gateway", *WORKERS}


def test_opensearch_can_take_the_place_of_elasticsearch(make_up, tmp_path):
    services = make_up(ACIRD_OPENSEARCH_URL="https://search.test", ACIRD_ELASTICSEARCH_URL="")
    assert "ACIRD_ELASTICSEARCH_URL" not in given_to(services["parser"])
    assert started(tmp_path) == {"gateway", *WORKERS, "postgres", "redis"}


def test_every_service_can_read_the_folder_of_certificates(make_up, tmp_path):
    services = make_up()
    assert (tmp_path / "certs").stat().st_mode & 0o777 == 0o755
    for name in ("gateway", *WORKERS):
        [mount] = [each for each in services[name]["volumes"] if each["target"] == "/certs"]
        assert (mount["source"], mount["read_only"]) == (str(tmp_path / "certs"), True)
