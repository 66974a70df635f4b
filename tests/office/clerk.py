"""Driving the plugin as the team does, one tool at a time."""

from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from app.local.sample.staff import employee
from plugins.base import Action, Attempt, Pending, Prepared, Question, Stated
from tests.support.jobs import job

# A Wednesday, four days before Madrid's clocks go forward.
NOW = datetime(2027, 3, 24, 8, tzinfo=UTC)
MADRID = ZoneInfo("Europe/Madrid")
ELENA = employee().caller
MARTA, FELIX, ROSA = "manager@example.com", "finance@example.com", "hr@example.com"
ITZEL = "itzel.montiel@example.com"
ROOMS = ("sala.atocha@example.com", "sala.coyoacan@example.com", "sala.retiro@example.com")


def madrid(text):
    return datetime.fromisoformat(text).replace(tzinfo=MADRID)


def attempt(key="key-1", caller=ELENA, now=NOW):
    notes = {}

    async def note(facts):
        notes.update(facts)

    return Attempt(key=key, caller=caller, language="en", now=now, notes=notes, note=note)


class Clerk:
    """One conversation."""

    def __init__(self, plugin):
        self.plugin, self.words, self.state, self.pending, self.last = plugin, (), {}, (), None

    async def tool(self, name):
        return next(tool for tool in await self.plugin.tools() if tool.name == name)

    async def ask(self, name, text, draft=None, **fields):
        """`draft` is what a model filled in."""
        self.words += (text,)
        context = {"now": NOW, "words": self.words, "state": self.state, "pending": self.pending, "writes": (name,)}
        self.job = job(text, **context | fields)
        return await self._call(name, (await self.tool(name)).arguments(**draft or {}))

    async def reply(self, text):
        self.words += (text,)
        self.job = replace(self.job, goal=text, words=self.words, state=self.state, follows=True, inputs=())
        await self.plugin.begin(self.job, self._call)
        return self.last

    async def _call(self, name, draft):
        tool = await self.tool(name)
        self.last = await (tool.prepare if isinstance(tool, Action) else tool.run)(draft, self.job)
        if isinstance(self.last, Question | Stated) and self.last.state is not None:
            self.state = self.last.state
        if isinstance(self.last, Prepared):
            assert all(
                self.last.origins[field] != "model" for field in tool.guarded if getattr(self.last.arguments, field)
            )
            stored = self.last.arguments.model_dump(mode="json")
            self.pending = (Pending(id=f"p{len(self.words)}", tool=name, arguments=stored, origins=self.last.origins),)
        return self.last

    async def propose(self, name, text, draft=None, **fields):
        prepared = await self.ask(name, text, draft, **fields)
        assert isinstance(prepared, Prepared), prepared
        return prepared.arguments

    async def run(self, name, arguments, **fields):
        return await (await self.tool(name)).execute(arguments, attempt(**fields))

    async def card(self, name, arguments):
        return (await self.tool(name)).preview(arguments, ELENA, "en")
