"""What a check is, and what it comes to."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Literal

import httpx

from app.core.failures import explain
from app.settings import Settings
from app.wiring.azure import AzureIdentity
from app.wiring.runtime import Runtime
from plugins.base import Record

CHECK_SECONDS = 120

Status = Literal["ok", "skipped", "warning", "failed"]
Trial = Callable[[], Awaitable[str]]
"""Says what it found in order, or raises."""


class Check(Record):
    name: str
    status: Status
    detail: str
    fix: str | None = None
    """None where nothing is wrong, or where the detail itself names the remedy."""


class Diagnosis(Record):
    healthy: bool
    checks: tuple[Check, ...]


class Problem(Exception):
    def __init__(self, detail: str, fix: str | None, status: Status = "failed") -> None:
        super().__init__(detail)
        self.fix, self.status = fix, status


@dataclass(frozen=True)
class Context:
    """What the checks that need no database share."""

    settings: Settings
    identity: AzureIdentity | None
    runtime: Runtime
    http: httpx.AsyncClient
    stack: AsyncExitStack


def missing_role(role: str, resource: str) -> str:
    return f"Give the identity in CONSERJE_AZURE_IDENTITY the role {role} on {resource}. It can take ten minutes."


async def attempt(name: str, trial: Trial, seconds: float | None = CHECK_SECONDS) -> Check:
    try:
        async with asyncio.timeout(seconds):
            return Check(name=name, status="ok", detail=await trial())
    except Exception as error:
        return failure(name, error)


def failure(name: str, error: Exception) -> Check:
    if isinstance(error, TimeoutError):
        error = Problem("It did not answer in time.", "Check that the network lets this machine reach it.")
    if isinstance(error, httpx.TransportError):
        error = Problem(f"{error.request.url.host} cannot be reached.", "Check its address, DNS and the firewall.")
    if isinstance(error, Problem):
        return Check(name=name, status=error.status, detail=str(error), fix=error.fix)
    return Check(name=name, status="failed", detail=str(explain(error)))
