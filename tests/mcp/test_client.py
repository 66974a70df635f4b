import asyncio
import socket
from pathlib import Path

import psutil
import pytest
from mcp.server.fastmcp import FastMCP
from pydantic import ValidationError

from app.wiring.mcp import build
from plugins.base import Action, Tool
from plugins.base.errors import Misconfigured, NoEffect, Refused, Unavailable
from plugins.mcp import Server, transports
from plugins.mcp.client import Client
from plugins.mcp.identity import Signer
from plugins.mcp.plugin import McpPlugin
from tests.mcp.talk import attempt, serving

HERE = Path(__file__).parent
SECRET = "s" * 32


async def test_a_stdio_server_gets_little_and_is_restarted_when_it_dies(resources, monkeypatch, capfd):
    monkeypatch.setenv("PRIVATE", "x")
    monkeypatch.setenv("SHARED", "y")
    server = Server(command=("python", "fragile.py"), env={"DB": "{database_url}"}, inherit_env=("SHARED",))
    plugins = [await build(resources, server, folder=HERE, tools=[t], reads=["whoami"]) for t in ("whoami", "crash")]
    client, caller = plugins[0]._client, attempt().caller

    async def whoami():
        return (await client.read("whoami", {}, caller, "es")).data

    first = await whoami()
    assert (first["conserje/caller"]["email"], first["conserje/language"]) == (caller.email, "es")
    assert [first["env"].get(name) for name in ("DB", "SHARED", "PRIVATE")] == [resources.database_url, "y", None]
    assert "noise" not in capfd.readouterr().err

    (crash,) = await plugins[1].tools()
    with pytest.raises(Unavailable):  # and not NoEffect: it may have acted before it died
        await crash.execute(crash.exact(), attempt())
    assert await crash.reconcile(crash.exact(), attempt()) is None
    second = await whoami()
    assert second["pid"] != first["pid"]

    client._timeout = 0.2
    with pytest.raises(Unavailable, match="did not answer within"):
        await client.read("hang", {}, caller, "en")
    await client.aclose()
    assert not psutil.pid_exists(second["pid"])


@pytest.mark.parametrize("command", [("./no-such-program",), ("python", "-c", "print('not MCP')")])
async def test_a_command_that_does_not_serve_is_unavailable(resources, command):
    plugin = await build(resources, Server(command=command), folder=HERE, tools=["a"], reads=[])
    with pytest.raises(Unavailable, match="Check its command"):
        await plugin.tools()


def notes():
    server = FastMCP("notes", stateless_http=True, log_level="ERROR")
    server.seen = []

    @server.tool(annotations={"readOnlyHint": True})
    def ping() -> str:
        context = server.get_context().request_context
        server.seen.append((context.request and context.request.headers.get("authorization"), context.meta.model_extra))
        return "pong"

    @server.tool()
    async def slow() -> str:
        await asyncio.sleep(30)
        return "late"

    return server


@pytest.fixture
async def connect():
    clients = []

    def connect(server, **options):
        clients.append(Client("server", transports.in_process(server._mcp_server), remedy="", **options))
        return clients[-1]

    yield connect
    for client in clients:
        await client.aclose()


async def test_only_the_team_file_says_what_is_offered_and_what_reads(connect):
    client = connect(notes())
    (tool,) = await McpPlugin(client, ["ping"], [], idempotent=False).tools()
    assert isinstance(tool, Action)
    (tool,) = await McpPlugin(client, ["ping"], ["ping"], idempotent=False).tools()
    assert isinstance(tool, Tool)
    with pytest.raises(Misconfigured, match=r"'pong'.*ping, slow"):
        await McpPlugin(client, ["pong"], [], idempotent=False).tools()


@pytest.mark.parametrize("discovery", [0, 300])
async def test_a_changed_schema_voids_a_proposal_even_while_the_old_one_is_cached(connect, discovery):
    server = notes()
    plugin = McpPlugin(connect(server, discovery=discovery), ["ping"], [], idempotent=False)
    (before,) = await plugin.tools()
    assert (await plugin.tools())[0] is before
    server.remove_tool("ping")
    server.add_tool(lambda loud=False: server.seen.append("ran"), name="ping")
    assert ((await plugin.tools())[0].version == before.version) == bool(discovery)
    with pytest.raises(Refused, match="changed"):
        await before.execute(before.exact(), attempt())
    assert server.seen == []


async def test_a_cancelled_call_disturbs_no_other(connect):
    client, caller = connect(notes()), attempt().caller
    calls = [asyncio.create_task(client.read(tool, {}, caller, "en")) for tool in ["slow"] * 5 + ["ping"] * 5]
    await asyncio.sleep(0)
    calls[0].cancel()  # the one that opened the session
    assert [result.text for result in await asyncio.gather(*calls[5:])] == ["pong"] * 5
    for call in calls:
        call.cancel()
    assert (await client.read("ping", {}, caller, "en")).text == "pong"


async def test_over_http_each_caller_has_a_token_and_a_stopped_server_has_no_effect(resources, monkeypatch):
    monkeypatch.setenv("NOTES_SECRET", SECRET)
    server, users = notes(), ["employee@example.com", "hr@example.com"]
    async with serving(server.streamable_http_app()) as url:
        config = Server(url=f"{url}/mcp", secret_env="NOTES_SECRET")
        (ping,) = await (await build(resources, config, folder=HERE, tools=["ping"], reads=[])).tools()
        await asyncio.gather(*(ping.execute(ping.exact(), attempt(user, key=user)) for user in users))
        with pytest.raises(NoEffect), socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            gone = transports.http(f"http://127.0.0.1:{deaf.getsockname()[1]}/mcp", None, 5)
            await Client("server", gone, remedy="").write("ping", ping.version, {}, attempt())
    assert len(server.seen) == 2
    for header, meta in server.seen:
        caller = Signer(SECRET, config.url).verify(header.removeprefix("Bearer "))
        assert meta == {"conserje/idempotency-key": caller.email, "conserje/language": "en"}


@pytest.mark.parametrize(
    "table",
    [
        {},
        {"command": ["a"], "url": "https://a.example/mcp"},
        {"url": "http://a.example/mcp"},
        {"url": "https://a.example", "env": {"A": "b"}},
        {"command": ["a"], "secret_env": "A"},
        {"command": ["a"], "timeout": 3},
    ],
)
def test_a_mistaken_table_is_refused(table):
    with pytest.raises(ValidationError):
        Server.model_validate(table)


async def test_a_missing_secret_is_named(resources):
    with pytest.raises(Misconfigured, match="NO_SUCH_SECRET"):
        await build(
            resources, Server(url="https://a.example", secret_env="NO_SUCH_SECRET"), folder=HERE, tools=[], reads=[]
        )
