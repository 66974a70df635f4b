"""Driving a plugin as the team does, without the team."""

import asyncio
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import uvicorn

from app.local.sample.staff import DEFAULT_USER, employee
from plugins.base import Action, Attempt, Pending, Prepared, Question, Stated, new_id
from tests.support.jobs import job


def attempt(user=DEFAULT_USER, key=None, language="en"):
    return Attempt(key or new_id(), employee(user).caller, language, datetime.now(UTC), {}, None)


@dataclass
class Turn:
    calls: list = field(default_factory=list)
    findings: list = field(default_factory=list)
    prepared: Prepared | None = None
    outcome: object = None

    @property
    def text(self):
        rows = [" | ".join(row) for finding in self.findings if finding.table for row in finding.table.rows]
        ending = getattr(self.outcome, "text", None) or getattr(self.outcome, "reason", "")
        return "\n".join([*(finding.statement for finding in self.findings), *rows, ending])

    @property
    def arguments(self):
        assert self.prepared, self.text
        return self.prepared.arguments.model_dump(mode="json")


class Talk:
    """One conversation with one plugin. `tool` stands in for the router, and `draft` for a model's call."""

    def __init__(self, plugin, user=DEFAULT_USER, **fields):
        self.plugin, self.user, self.fields = plugin, user, fields
        self.words, self.state, self.pending = (), {}, ()

    async def say(self, text, tool, draft=None, **fields):
        self.tools = {one.name: one for one in await self.plugin.tools()}
        self.words += (text,)
        writes = (tool,) if isinstance(self.tools[tool], Action) else ()
        task = job(text, self.user, words=self.words, state=self.state, pending=self.pending, **self.fields)
        task, turn = replace(task, **{"likely": (tool,), "writes": writes, **fields}), Turn()

        async def call(name, arguments):
            turn.calls.append(name)
            chosen = self.tools[name]
            run = chosen.prepare if isinstance(chosen, Action) else chosen.run
            return self._take(turn, name, await run(arguments, task))

        if draft is None:
            turn.outcome = self._take(turn, tool, await self.plugin.begin(task, call))
        else:
            turn.outcome = await call(tool, self.tools[tool].arguments.model_validate(draft))
        return turn

    async def approve(self, turn, key=None):
        return await self.tools[turn.calls[-1]].execute(turn.prepared.arguments, attempt(self.user, key))

    def _take(self, turn, tool, outcome):
        if isinstance(outcome, Prepared):
            turn.prepared = outcome
            card = Pending(id=new_id(), tool=tool, arguments=turn.arguments, origins=dict(outcome.origins))
            self.pending = (*(old for old in self.pending if old.id != outcome.replaces), card)
            return None
        if isinstance(outcome, Stated):
            turn.findings += [finding for finding in outcome.findings if finding not in turn.findings]
        if isinstance(outcome, Stated | Question) and outcome.state is not None:
            self.state = outcome.state
        return outcome


@asynccontextmanager
async def serving(app):
    """The application on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running
