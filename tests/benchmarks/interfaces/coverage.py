"""The commands, routes and methods that no step asks for."""

import re
from inspect import getmembers, isfunction

from fastapi.routing import iter_route_contexts

from acird import Directory
from acird.directory.classes import Classes
from acird.directory.sources import Sources
from acird_services.cli import registry
from acird_services.gateway.app import create_app
from acird_services.gateway.mcp import tools
from acird_services.gateway.mcp.protocol import PATH as MCP_PATH
from tests.benchmarks.interfaces.steps import Api, Command, Python, Tool


def uncovered(steps, system):
    lines = [step.target + " " for step in steps if isinstance(step, Command)]
    yield from (
        f"acird {name}"
        for name in _commands()
        if not any(line.startswith(name + " ") for line in lines)
    )
    asked = [" ".join(step.route).partition("?")[0] for step in steps if isinstance(step, Api)]
    for route in _routes(system):
        pattern = re.sub(r"{[^}]+}", "[^/]+", route)
        if not any(re.fullmatch(pattern, each) for each in asked):
            yield route
    for kind, owners in (
        (Python, {Directory: "", Classes: "classes.", Sources: "sources."}),
        (Tool, {tools.ReaderTools: "", tools.EditorTools: ""}),
    ):
        names = {prefix + name for owner, prefix in owners.items() for name in _methods(owner)}
        called = {step.target for step in steps if isinstance(step, kind)}
        yield from (f"{name}()" for name in sorted(names - called))


def _commands():
    for name, command in registry.COMMANDS.items():
        inner = getattr(registry.load(command), "commands", None)
        yield from [f"{name} {each}" for each in inner] if inner else [name]


def _routes(system):
    """The API's routes and the web app's forms. Its screens are timed by `screens`."""
    for route in iter_route_contexts(create_app(system, is_open=True).routes):
        for method in sorted(route.methods or ()):
            is_form = method == "POST" and route.path != MCP_PATH
            if is_form or route.path.startswith(("/api/", "/v1/")):
                yield f"{method} {route.path}"


def _methods(owner):
    return [name for name, _ in getmembers(owner, isfunction) if not name.startswith("_")]
