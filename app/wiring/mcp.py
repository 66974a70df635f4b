"""A team file's MCP server, as a plugin."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values

from app.wiring.resources import Resources
from plugins.base import Plugin
from plugins.base.errors import Misconfigured
from plugins.mcp import Server, transports
from plugins.mcp.client import Client
from plugins.mcp.config import DATABASE_URL
from plugins.mcp.identity import signer
from plugins.mcp.plugin import McpPlugin

# Specialists that name the same server share one process.
_clients: dict[tuple[int, str], Client] = {}


async def build(
    resources: Resources, server: Server, *, folder: Path, tools: Sequence[str], reads: Sequence[str]
) -> Plugin:
    """Nothing is started until the plugin is asked for its tools."""
    digest = hashlib.sha256(f"{folder.resolve()} {server.model_dump_json()}".encode()).hexdigest()[:8]
    if (key := (id(resources), digest)) not in _clients:
        client = _clients[key] = _remote(resources, server) if server.url else _local(resources, server, folder, digest)
        resources.stack.callback(_clients.pop, key)
        resources.stack.push_async_callback(client.aclose)
    return McpPlugin(_clients[key], tools, reads, idempotent=server.idempotent)


def _remote(resources: Resources, server: Server) -> Client:
    url, variable = server.url or "", server.secret_env
    signs = signer(_variable(resources, variable), server.audience or url, setting=variable) if variable else None
    return Client(
        f"MCP server at {urlsplit(url).hostname}",
        transports.http(url, signs, server.timeout_seconds),
        remedy=f"Check its URL in the team file{f', and {variable}' if variable else ''}.",
        timeout=server.timeout_seconds,
        discovery=server.discovery_seconds,
    )


def _local(resources: Resources, server: Server, folder: Path, digest: str) -> Client:
    env = {name: value.replace(DATABASE_URL, resources.database_url) for name, value in server.env.items()}
    env |= {name: _variable(resources, name) for name in server.inherit_env}
    log = resources.settings.home / "logs" / f"mcp-{digest}.log"
    program = next((part for part in server.command[1:] if part.endswith((".py", ".js"))), server.command[0])
    return Client(
        f"MCP server {Path(program).stem}",
        transports.stdio(server.command, folder.resolve(), env, log),
        remedy=f"Check its command in the team file, and logs/{log.name} in CONSERJE_HOME.",
        timeout=server.timeout_seconds,
        discovery=server.discovery_seconds,
    )


def _variable(resources: Resources, name: str) -> str:
    """From the environment or `.env`, like any setting."""
    file = resources.settings.model_config.get("env_file")
    written = dotenv_values(str(file), encoding="utf-8-sig") if file else {}
    if value := os.environ.get(name) or written.get(name):
        return value
    raise Misconfigured(
        f"The team file names the variable {name}, which is not set. Set it in the environment or .env."
    )
