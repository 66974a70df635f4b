"""One conversation with the plugin, driven as the team drives it, with drafts in place of a model."""

from dataclasses import dataclass

from app.local.sample.staff import DEFAULT_USER, employee
from plugins.base import Action, Asked, Attempt, Pending, Prepared, Question, Retry, Stated, new_id
from tests.support.jobs import job


@dataclass
class Turn:
    outcome: object

    @property
    def findings(self):
        stated = self.outcome if isinstance(self.outcome, Stated) else getattr(self.outcome, "stated", None)
        return stated.findings if stated else ()

    @property
    def options(self):
        return [option.label for option in self.outcome.options]

    @property
    def text(self):
        rows = [" | ".join(row) for finding in self.findings if finding.table for row in finding.table.rows]
        ending = getattr(self.outcome, "text", None) or getattr(self.outcome, "reason", "")
        return "\n".join([*(finding.statement for finding in self.findings), *rows, ending])

    @property
    def arguments(self):
        assert isinstance(self.outcome, Prepared), self.text
        return self.outcome.arguments.model_dump(mode="json")

    @property
    def dates(self):
        return " ".join(filter(None, (self.arguments[name] for name in ("first_day", "last_day", "half"))))


class Conversation:
    def __init__(self, plugin, user=DEFAULT_USER, **fields):
        self.plugin, self.user, self.fields = plugin, user, fields
        self.state, self.pending, self.handles, self.asked = {}, (), (), None

    async def call(self, tool, job_fields=None, /, **draft):
        self.tools = {one.name: one for one in await self.plugin.tools()}
        chosen = self.tools[tool]
        task = job("", self.user, **{"state": self.state, "pending": self.pending, **self.fields, **(job_fields or {})})
        run = chosen.prepare if isinstance(chosen, Action) else chosen.run
        outcome = await run(chosen.arguments.model_validate(draft), task)
        self.tool, self.turn = tool, Turn(outcome.otherwise if isinstance(outcome, Retry) else outcome)
        self._keep(self.turn.outcome, draft, task)
        return self.turn

    async def follow(self, tool, **draft):
        return await self.call(tool, {"follows": True, "handles": self.handles}, **draft)

    async def correct(self, **draft):
        return await self.call(self.pending[-1].tool, {"follows": True, "revises": self.pending[-1]}, **draft)

    async def reply(self, **changes):
        context = {"follows": True, "asked": self.asked, "revises": self.revises, "handles": self.handles}
        return await self.call(self.tool, context, **(self.asked.draft | changes))

    async def pick(self, number):
        return await self.reply(**self.turn.outcome.options[number - 1].changes)

    def attempt(self, key=None):
        return Attempt(key or new_id(), employee(self.user).caller, "en", self.fields["now"], {}, None)

    async def approve(self, key=None):
        self.pending = ()
        return await self.tools[self.tool].execute(self.turn.outcome.arguments, self.attempt(key))

    def _keep(self, outcome, draft, task):
        if isinstance(outcome, Prepared):
            card = Pending(id=new_id(), tool=self.tool, arguments=self.turn.arguments, origins=dict(outcome.origins))
            self.pending = (*(old for old in self.pending if old.id != outcome.replaces), card)
            outcome = outcome.stated
        if isinstance(outcome, Question):
            self.asked, self.revises = (
                Asked(request="", question=outcome.text, tool=self.tool, draft=draft),
                task.revises,
            )
        if getattr(outcome, "state", None) is not None:
            self.state = outcome.state
        if shown := [handle for finding in self.turn.findings for handle in finding.handles]:
            self.handles = tuple(
                handle.model_copy(update={"position": sum(one.kind == handle.kind for one in shown[: at + 1])})
                for at, handle in enumerate(shown)
            )
