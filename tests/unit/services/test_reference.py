"""docs/reference.md names every command and route, and no others."""

import re

from acird_services.cli.registry import COMMANDS, load
from acird_services.gateway.app import create_app
from tests.support.manual import ROOT

REFERENCE = (ROOT / "docs/reference.md").read_text("utf-8")


def column(heading):
    """For each cell under this heading, the pieces of code in it."""
    cells, place = [], None
    for line in REFERENCE.splitlines():
        row = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)]
        if not line.startswith("|"):
            place = None
        elif heading in row:
            place = row.index(heading)
        elif place:
            cells.append(re.findall(r"`([^`]+)`", row[place].replace(r"\|", "|")))
    return cells


def runnable_commands():
    """Each command and subcommand that does something, by the words that run it."""
    found = {}
    for name, entry in COMMANDS.items():
        command = load(entry)
        if command.callback:
            found[name] = command
        for subname, subcommand in getattr(command, "commands", {}).items():
            found[f"{name} {subname}"] = subcommand
    return found


def documented_commands():
    """Yield each command's words and options. `jobs retry|discard` is two commands."""
    for cell in column("Command"):
        for usage in cell:
            name, subnames = re.match(r"(\S+)(?: ([a-z][a-z|-]*))?", usage).groups()
            options = re.findall(r"--[a-z-]+", usage)
            if subnames:
                yield from ((f"{name} {each}", options) for each in subnames.split("|"))
            else:
                yield name, options


def documented_routes():
    """Yield methods and paths. A lone method takes the next path; a lone path, the last methods."""
    for cell in column("Route"):
        methods, waiting = [], []
        for piece in cell:
            method, path = re.match(r"([A-Z]*) ?([^?]*)", piece).groups()
            if method:
                waiting.append(method)
            if path:
                methods, waiting = waiting or methods, []
                assert methods, f"{path} has no method"
                yield from ((each, "/api/v1" + path) for each in methods)


def without_names(path):
    return re.sub(r"{\w+}", "{}", path)


def test_the_commands_are_those_that_exist():
    assert {words for words, _ in documented_commands()} == set(runnable_commands())


def test_the_options_exist():
    commands = runnable_commands()
    for words, options in documented_commands():
        real = {option for parameter in commands[words].params for option in parameter.opts}
        assert set(options) <= real, words


def test_the_routes_are_those_that_exist(system):
    paths = create_app(system, is_open=True).openapi()["paths"]
    real = {(method.upper(), without_names(path)) for path in paths for method in paths[path]}
    documented = {(method, without_names(path)) for method, path in documented_routes()}
    at_root = re.search(r"^(.*) stand at the root", REFERENCE, re.MULTILINE)[1]
    documented |= {("GET", path) for path in re.findall(r"`(/[^`]+)`", at_root)}
    assert documented == real
