"""How each interface is asked for a feature. A `{name}` stands for that thing of `Things`."""

import re
import shlex
from dataclasses import dataclass
from operator import attrgetter
from urllib.parse import quote

import httpx

from acird import Directory
from tests.support.commands import Commands


@dataclass
class Running:
    commands: Commands
    client: httpx.Client
    directory: Directory


class Step:
    """`prepare` gets the things ready, and gives the function that is timed."""

    # The first run may fill caches.
    runs = 2

    def __init__(self, target, /, *arguments, **fields):
        self.target, self.arguments, self.fields = target, arguments, fields


class Command(Step):
    # It starts cold every time.
    runs = 1

    def prepare(self, running, things):
        words = filled(shlex.split(self.target), things)
        return lambda: running.commands(*words)


class Api(Step):
    """The fields are the JSON body, except that `file` is uploaded."""

    prefix, body, headers = "/api/v1", "json", ()

    @property
    def route(self):
        method, path = self.target.split()
        return method, self.prefix + path

    def prepare(self, running, things):
        method, path = self.route
        path = re.sub(r"{(\w+)}", lambda found: quote(str(things[found[1]]), safe=""), path)
        fields = filled(self.fields, things)
        if file := fields.pop("file", None):
            body = {"files": {"file": (file.name, file.read_bytes())}, "data": fields}
        else:
            body = {self.body: fields} if method in ("POST", "PUT", "PATCH") else {}
        return lambda: self.send(running.client, method, path, body)

    def send(self, client, method, path, body):
        answer = client.request(method, path, headers=self.headers, **body)
        assert answer.is_success, answer.text
        return answer


class Annif(Api):
    prefix = "/v1"


class AnnifForm(Annif):
    body = "data"


class Web(Api):
    """A screen, or a form as its script sends it."""

    prefix, body = "", "data"
    headers = (("Accept", "text/html"), ("X-Requested-With", "fetch"))


class Python(Step):
    def prepare(self, running, things):
        method = attrgetter(self.target)(running.directory)
        arguments, fields = filled(self.arguments, things), filled(self.fields, things)
        return lambda: method(*arguments, **fields)


class Tool(Step):
    """One of the tools at /mcp."""

    def prepare(self, running, things):
        call = {"name": self.target, "arguments": filled(self.fields, things)}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        headers = {"Accept": "application/json, text/event-stream"}

        def send():
            answer = running.client.post("/mcp", json=message, headers=headers)
            assert not answer.json()["result"].get("isError"), answer.text

        return send


COLUMNS = {
    "Command": (Command,),
    "API": (Api,),
    "Web app": (Web,),
    "Python": (Python,),
    "MCP or Annif": (Tool, Annif, AnnifForm),
}


def filled(value, things):
    """A string that is one name alone becomes the thing itself, of whatever type."""
    if isinstance(value, dict):
        return {key: filled(each, things) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [filled(each, things) for each in value]
    if not isinstance(value, str):
        return value
    alone = re.fullmatch(r"{(\w+)}", value)
    return things[alone[1]] if alone else value.format_map(things)
