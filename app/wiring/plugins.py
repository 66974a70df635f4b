"""Each specialist's plugin, built when it is first needed and then shared."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from importlib import import_module
from typing import Protocol

from app.core.results import TeamRequest
from app.core.roster import Roster, SpecialistConfig
from app.core.teamfile import DEFAULT_TEAM, Toolset, read_team
from app.settings import Settings
from app.wiring import leave
from app.wiring.resources import Resources
from plugins.base import Caller, DayOff, Employee, Evidence, Job, Plugin
from plugins.base.errors import ConserjeError

DIRECTORY_SECONDS = 3
EMPLOYEE_SECONDS = 300
KNOWN_EMPLOYEES = 2000

BUILT_IN = {
    "documents": Toolset(reads=("search",)),
    "data": Toolset(reads=("metric", "select")),
    "office": Toolset(
        reads=("find_person", "read_mail", "agenda", "free_slots"),
        writes=(
            *("send_mail", "reply_mail", "save_draft", "set_auto_reply"),
            *("create_event", "move_event", "cancel_event", "respond_event"),
        ),
    ),
    "leave": Toolset(
        reads=("leave_balance", "leave_status", "team_calendar", "check_leave"),
        writes=("request_leave", "cancel_leave", "decide_leave"),
    ),
    "escalations": Toolset(reads=(), writes=("ask_person",)),
}


def load_roster(settings: Settings) -> Roster:
    """The team, less any specialist whose system is not connected."""
    roster = read_team(settings.team or DEFAULT_TEAM, BUILT_IN)
    connected = {"leave": leave.enabled(settings), "data": settings.sample or bool(settings.data_url)}
    connected["escalations"] = bool(roster.groups)
    for name, config in roster.specialists.items():
        if not connected.get(config.plugin or "", True):
            roster = roster.without(name)
    return roster


class Guarded(Protocol):
    async def may_read(self, caller: Caller, evidence: Evidence) -> bool | None: ...


@dataclass
class Plugins:
    resources: Resources
    roster: Roster
    built: dict[str, Plugin | None] = field(default_factory=dict)
    """By the specialist's full name."""
    _sources: dict[str, Guarded] = field(default_factory=dict)
    _locks: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    _employees: dict[str, tuple[float, Employee]] = field(default_factory=dict)

    async def of(self, specialist: str) -> Plugin | None:
        async with self._locks[specialist]:
            if specialist not in self.built:
                config = self.roster.configs().get(specialist)
                self.built[specialist] = await self._build(specialist, config) if config else None
        return self.built[specialist]

    def load_own(self) -> None:
        """A company's plugins, now: a mistake in one must stop the start, and not an employee's request."""
        for name, config in self.roster.configs().items():
            if config.has_own_plugin and name not in self.built:
                from app.kernel.loader import load

                self.built[name] = load(name, config)

    async def may_read(self, specialist: str, caller: Caller, evidence: Evidence) -> bool | None:
        # A record was the caller's own to read, and asking about it would mean starting its system.
        if evidence.kind == "record":
            return None
        try:
            source = self.built.get(specialist) or await self._source(specialist)
            return await source.may_read(caller, evidence) if source else False
        except ConserjeError:
            return False

    async def _source(self, specialist: str) -> Guarded | None:
        """What a plugin reads from. The plugin itself would load Semantic Kernel, which `history` must not wait for."""
        config = self.roster.configs().get(specialist)
        if config is None or config.plugin not in ("documents", "data"):
            return await self.of(specialist)
        async with self._locks[specialist]:
            if specialist not in self._sources:
                self._sources[specialist] = await self._open(config)
        return self._sources[specialist]

    async def _open(self, config: SpecialistConfig) -> Guarded:
        if config.plugin == "data":
            from app.wiring import data

            return await data.database(self.resources)
        from app.wiring import documents

        return await (
            documents.folder_library(self.resources, config.documents)
            if config.documents
            else documents.library(self.resources)
        )

    async def employee(self, caller: Caller) -> Employee:
        """From the directory, at most every few minutes. A request is worth answering without it."""
        until, known = self._employees.get(caller.id, (0, Employee()))
        office = next((name for name, config in self.roster.configs().items() if config.plugin == "office"), None)
        if office and until < time.monotonic():
            with suppress(ConserjeError, TimeoutError):
                plugin = await self.of(office)
                async with asyncio.timeout(DIRECTORY_SECONDS):
                    known = await plugin.employee(caller) if plugin else known
            if len(self._employees) >= KNOWN_EMPLOYEES:
                self._employees.clear()
            self._employees[caller.id] = time.monotonic() + EMPLOYEE_SECONDS, known
        return known

    async def awaiting(self, caller: Caller) -> list[TeamRequest]:
        now = self.resources.clock().astimezone(caller.zone)
        job = Job(caller=caller, goal="", words=(), language=caller.language, now=now)
        return [
            TeamRequest(**dict(request), specialist=name)
            for name, config in self.roster.specialists.items()
            if config.plugin == "leave" and (plugin := await self.of(name))
            for request in await plugin.awaiting(job)
            if all(choice.tool in config.writes for choice in request.choices)
        ]

    async def days_off(self, job: Job, first: date, last: date) -> Sequence[DayOff]:
        """From the HR system, if there is one. A meeting is worth proposing without them."""
        if name := next((name for name, config in self.roster.configs().items() if config.plugin == "leave"), None):
            with suppress(ConserjeError, TimeoutError):
                plugin = await self.of(name)
                async with asyncio.timeout(DIRECTORY_SECONDS):
                    return await plugin.days_off(job, first, last) if plugin else ()
        return ()

    async def forget(self, caller: Caller) -> None:
        self._employees.pop(caller.id, None)
        for name, config in self.roster.configs().items():
            if config.plugin in ("office", "leave") and (plugin := await self.of(name)):
                await plugin.forget(caller)

    async def _build(self, name: str, config: SpecialistConfig) -> Plugin | None:
        plugin: Plugin | None = None
        if config.mcp:
            from app.wiring import mcp

            plugin = await mcp.build(
                self.resources, config.mcp, folder=config.folder, tools=config.tools, reads=config.reads
            )
        elif config.has_own_plugin:
            self.load_own()
            plugin = self.built[name]
        elif config.documents:
            from app.wiring import documents

            plugin = await documents.build_from(self.resources, config.documents)
        elif config.plugin == "office":
            from app.wiring import office

            plugin = await office.build(self.resources, self.days_off)
        elif config.plugin == "escalations":
            from app.wiring import escalations

            plugin = escalations.build(self.resources, self.roster.groups)
        elif config.plugin:
            plugin = await import_module(f"app.wiring.{config.plugin}").build(self.resources)
        return plugin
