"""Every command is registered, and loads only what it needs."""

import inspect
import pkgutil
import socket
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from acird_services.cli import commands
from acird_services.cli.main import app
from acird_services.cli.registry import COMMANDS, load
from deploy.local import ACIRD, environment_without_settings

HEAVY = {"numpy", "sklearn", "celery", "fastapi"}


def imported_by(arguments, settings):
    """The top-level packages that the real command imports."""
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ACIRD, *arguments],
        env=environment_without_settings() | settings,
        capture_output=True,
        text=True,
        check=True,
    )
    names = [line.rpartition("|")[2].strip() for line in done.stderr.splitlines()]
    return {name.partition(".")[0] for name in names}


@pytest.fixture(params=["embedded", "with Redis"])
def settings(request, tmp_path):
    settings = {"ACIRD_DATA": str(tmp_path)}
    with socket.create_server(("127.0.0.1", 0)) as silent_redis:
        if request.param == "with Redis":
            settings["ACIRD_REDIS_URL"] = f"redis://127.0.0.1:{silent_redis.getsockname()[1]}"
        yield settings


def test_help_loads_nothing_of_the_directory(settings):
    imported = imported_by(["--help"], settings)
    assert "typer" in imported
    assert not imported & (HEAVY | {"sqlalchemy", "pydantic", "pydantic_core"})


def test_status_loads_no_heavy_library(settings):
    imported = imported_by(["status"], settings)
    assert "sqlalchemy" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize("command", ["import", "add", "delete"])
def test_taking_pages_in_or_out_loads_no_heavy_library(command):
    assert not imported_by([command, "--help"], {}) & HEAVY


def test_every_command_file_is_registered():
    files = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    assert files == {command.code.partition(":")[0] for command in COMMANDS.values()}


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_summary_is_written_only_in_the_registry(command):
    loaded = load(command)
    assert (loaded.name, loaded.help) == (command.name, command.summary)
    assert not (loaded.callback and inspect.getdoc(loaded.callback))


def test_a_typo_gets_a_suggestion():
    result = CliRunner().invoke(app, ["serach"])
    assert result.exit_code == 2
    assert "Did you mean 'search'" in result.output


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rei", "reindex"), ("classes ren", "rename"), ("search --exp", "--explain")],
)
def test_the_shell_completes_commands_and_options(typed, offered):
    asked = {
        "_ACIRD_COMPLETE": "complete_bash",
        "COMP_WORDS": f"acird {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    result = CliRunner().invoke(app, env=asked, prog_name="acird")
    assert result.output.split() == [offered]
