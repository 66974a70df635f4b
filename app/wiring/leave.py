"""The HR system: a company's own over HTTP, or the sample's in this process."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from app.settings import Settings
from app.wiring.resources import Resources
from plugins.base import Plugin
from plugins.base.errors import Misconfigured

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    from plugins.mcp.identity import Signer
    from plugins.mcp.transports import Transport


def enabled(settings: Settings) -> bool:
    return settings.sample or settings.hr_url is not None


async def build(resources: Resources) -> Plugin:
    from plugins.leave.plugin import LeavePlugin
    from plugins.mcp.client import Client

    remedy = "Check CONSERJE_HR_URL and CONSERJE_HR_SECRET." if resources.settings.hr_url else "Try again."
    client = Client("HR system", await _transport(resources), remedy=remedy)
    resources.stack.push_async_callback(client.aclose)
    return LeavePlugin(client)


async def install(resources: Resources) -> None:
    """Make the shipped server's tables and, in the sample, fill them."""
    from app.local.sample.leave import seed
    from plugins.leave.hr import store

    await store.install(resources.pool)
    if resources.settings.sample:
        await resources.once("sample leave", lambda: seed(resources.pool, resources.clock().date()))


async def hr_server(resources: Resources) -> Server[Any, Any]:
    from plugins.leave.hr.rules import load_rules
    from plugins.leave.hr.server import Office, build_server

    rules = load_rules(resources.settings.hr_rules)
    await install(resources)
    return build_server(Office(resources.pool, rules, lambda: resources.clock()))


def hr_signer(settings: Settings) -> Signer:
    from plugins.leave.contract import AUDIENCE
    from plugins.mcp.identity import signer

    secret = settings.hr_secret.get_secret_value() if settings.hr_secret else None
    return signer(secret, AUDIENCE, setting="CONSERJE_HR_SECRET")


async def _transport(resources: Resources) -> Transport:
    from plugins.mcp import transports
    from plugins.mcp.config import TIMEOUT_SECONDS

    settings = resources.settings
    if not enabled(settings):
        raise Misconfigured("No HR system is connected. Set CONSERJE_HR_URL and CONSERJE_HR_SECRET.")
    if settings.hr_url:
        return transports.http(settings.hr_url, hr_signer(settings), TIMEOUT_SECONDS)
    return transports.in_process(await hr_server(resources))
