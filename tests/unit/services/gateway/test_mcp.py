"""The official SDK's client, against the gateway and against `acird mcp`."""

import asyncio
import json
import os
import shutil
import sys
from contextlib import asynccontextmanager

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from deploy.local import ACIRD
from tests.support.gateways import running_gateway, token_for
from tests.support.pages import html_of, new_page, texts

READING = {"search", "read_page", "browse_classes", "classify"}
EDITING = {"add_page", "file_page"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


class Assistant:
    def __init__(self, client):
        self.client = client

    async def tools(self):
        return {tool.name for tool in (await self.client.list_tools()).tools}

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@asynccontextmanager
async def over_http(address, token="", mode="auto"):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        transport = streamable_http_client(f"{address}/mcp", http_client=http)
        async with Client(transport, mode=mode) as client:
            yield Assistant(client)


@asynccontextmanager
async def over_stdio(system, *options):
    environment = os.environ | {"ACIRD_DATA": str(system.settings.data)}
    command = StdioServerParameters(command=ACIRD, args=["mcp", *options], env=environment)
    async with Client(command) as client:
        yield Assistant(client)


def converse(connection, conversation):
    async def run():
        async with connection as assistant:
            await conversation(assistant)

    asyncio.run(run())


@pytest.fixture
def gateway(system):
    with running_gateway(system, is_open=True) as address:
        yield address


async def use_every_tool(ask):
    assert await ask.tools() == READING | EDITING
    hit = (await ask("search", query="regatta", limit=3))["pages"][0]
    assert hit["classes"] == ["Sport/Sailing"]
    assert "sailing" in (await ask("read_page", page=hit["id"]))["text"]

    assert [each["class"] for each in (await ask("browse_classes"))["classes"]] == [
        "Money",
        "Sport",
    ]
    sport = await ask("browse_classes", path="Sport", limit=1, offset=1)
    assert (sport["count"], sport["class_count"]) == (30, 2)
    assert [each["class"] for each in sport["classes"]] == ["Sport/Sailing"]
    assert (await ask("browse_classes", containing="foot"))["classes"][0]["count"] == 15

    found = await ask("classify", text=new_page("Money/Banks")["text"])
    assert found["suggestions"][0]["class"] == "Money/Banks"

    added = await ask("add_page", title="Knots", text="A bowline holds", tags=["rope"])
    assert (await ask("add_page", title="Knots", text="A bowline holds"))["id"] == added["id"]
    filed = await ask("file_page", page=added["url"], classes=["Sport/Sailing"])
    assert (filed["classes"], filed["tags"]) == (["Sport/Sailing"], ["rope"])
    assert (await ask("search", query="bowline"))["pages"][0]["id"] == added["id"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_every_tool_works_over_http(learned, gateway, mode):
    converse(over_http(gateway, mode=mode), use_every_tool)


def test_every_tool_works_over_stdio_and_an_address_is_fetched(learned, site):
    site["/loan"] = html_of(new_page("Money/Banks"))

    async def conversation(ask):
        await use_every_tool(ask)
        await ask("add_page", url=site / "loan")
        while "bank" not in (await ask("read_page", page=site / "loan"))["text"]:
            await asyncio.sleep(0.1)

    converse(over_stdio(learned.system), lambda ask: asyncio.wait_for(conversation(ask), 120))


def test_read_only_has_only_a_readers_tools_and_mends_a_lost_index(directory, system):
    directory.add(texts("green tea"))
    directory.close()
    shutil.rmtree(system.settings.data / "index")

    async def conversation(ask):
        assert (await ask("search", query="tea"))["total"] == 1
        assert await ask.tools() == READING

    converse(over_stdio(system, "--read-only"), conversation)


def test_each_role_has_its_own_tools(directory, system):
    directory.add(texts("green tea", classes=["Tea"]))

    async def as_reader(ask):
        assert await ask.tools() == READING
        await ask.refusal("add_page", text="spam")
        await ask.refusal("file_page", page=1, action="reject")

    async def as_editor(ask):
        await ask("file_page", page=1, action="accept")

    with running_gateway(system, is_open=False) as address:
        assert httpx.post(f"{address}/mcp", json=LIST_TOOLS, trust_env=False).status_code == 401
        converse(over_http(address, token_for(system, "reader")), as_reader)
        converse(over_http(address, token_for(system, "editor")), as_editor)
        with pytest.raises(ExceptionGroup) as refused:
            converse(over_http(address, "wrong"), as_reader)
        assert refused.group_contains(Exception, match="the token is not valid")
    assert directory.status().pages == 1
    assert [each.who for each in directory.page(1).history] == ["editor"]


def test_it_keeps_no_session_and_refuses_other_sites(gateway):
    accept = {"Accept": "application/json, text/event-stream"}
    with httpx.Client(base_url=gateway, headers=accept, trust_env=False) as http:
        answer = http.post("/mcp", json=LIST_TOOLS)
        assert answer.json()["result"]["tools"]
        assert "mcp-session-id" not in answer.headers
        assert http.get("/mcp").status_code == 405
        for headers in ({"Origin": "http://elsewhere.test"}, {"Host": "rebound.test"}):
            assert http.post("/mcp", json=LIST_TOOLS, headers=headers).status_code == 403


def test_a_long_page_comes_in_bounded_parts(directory, gateway):
    text = " ".join(f"word{number}" for number in range(3_000))
    directory.add([{"url": "urn:long", "text": text, "tags": [f"t{n}" for n in range(900)]}])

    async def conversation(ask):
        parts, offset = [], 0
        while offset is not None:
            part = await ask("read_page", page="urn:long", offset=offset)
            assert len(json.dumps(part)) < 12_000
            parts.append(part["text"])
            offset = part["next_offset"]
        assert "".join(parts) == text

    converse(over_http(gateway), conversation)


def test_an_assistant_is_told_what_is_wrong(directory, gateway):
    directory.add(texts("green tea", classes=["Food/Tea"]))

    async def conversation(ask):
        assert "did you mean Food/Tea" in await ask.refusal(
            "file_page", page=1, classes=["Food/Te"]
        )
        assert "not in the directory" in await ask.refusal("read_page", page="urn:other")
        assert "no model" in await ask.refusal("classify", text="tea")
        assert "a url or a text" in await ask.refusal("add_page", title="Nothing")
        assert "limit" in await ask.refusal("search", query="tea", limit=10_000)
        assert "note is not one of" in await ask.refusal("add_page", text="Black tea", note="Mine")
        assert "class is not one of" in await ask.refusal(
            "file_page", page=1, action="accept", **{"class": "Food"}
        )

    converse(over_http(gateway), conversation)


def test_without_the_sdk_the_extra_is_named(gateway, monkeypatch):
    monkeypatch.delitem(sys.modules, "acird_services.gateway.mcp.server", raising=False)
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    answer = httpx.post(f"{gateway}/mcp", json=LIST_TOOLS, trust_env=False)
    assert (answer.status_code, "`mcp` extra" in answer.json()["error"]["message"]) == (501, True)
