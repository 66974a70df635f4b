"""Driving the plugin as the team does, one tool at a time."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from app.local.sample.staff import employee
from plugins.base import Action, Asked, Attempt, Pending, Prepared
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
    """One conversation, with a model whose drafts are right."""

    def __init__(self, plugin):
        self.plugin, self.card_shown, self.last = plugin, None, None

    async def tool(self, name):
        return next(tool for tool in await self.plugin.tools() if tool.name == name)

    async def ask(self, name, draft=None, text="", **fields):
        tool = await self.tool(name)
        self.call = name, draft or {}, text, fields
        given = job(text, **{"now": NOW, "writes": (name,)} | fields)
        self.last = await (tool.prepare if isinstance(tool, Action) else tool.run)(tool.arguments(**draft or {}), given)
        if isinstance(self.last, Prepared):
            arguments, origins = self.last.arguments, self.last.origins
            assert all(origins[field] != "model" for field in tool.guarded if getattr(arguments, field))
            self.card_shown = Pending(
                id="card", tool=name, arguments=arguments.model_dump(mode="json"), origins=origins
            )
        return self.last

    async def reply(self, changes):
        """With the fields that the reply gives, or the number of an option."""
        name, draft, text, fields = self.call
        changes = self.last.options[changes - 1].changes if isinstance(changes, int) else changes
        asked = Asked(request=text, question="?", tool=name, draft=draft)
        return await self.ask(name, draft | changes, text, **fields | {"asked": asked})

    async def propose(self, name, draft=None, text="", **fields):
        prepared = await self.ask(name, draft, text, **fields)
        assert isinstance(prepared, Prepared), prepared
        return prepared.arguments

    async def correct(self, draft, **fields):
        arguments = await self.propose(self.card_shown.tool, draft, revises=self.card_shown, **fields)
        assert self.last.replaces == "card"
        return arguments

    async def edit(self, **changes):
        tool, card = await self.tool(self.card_shown.tool), self.card_shown
        reviewed = await tool.review(
            tool.exact.model_validate(card.arguments | changes), job("", now=NOW, revises=card)
        )
        return reviewed.arguments

    async def run(self, name, arguments, **fields):
        return await (await self.tool(name)).execute(arguments, attempt(**fields))

    async def card(self, name, arguments):
        return (await self.tool(name)).preview(arguments, ELENA, "en")
