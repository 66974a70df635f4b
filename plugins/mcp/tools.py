"""A remote tool as the team sees it: a read, or an action that waits for approval."""

from typing import Any

from pydantic import BaseModel

from plugins.base import (
    Action,
    Attempt,
    Caller,
    Job,
    Nothing,
    Outcome,
    Prepared,
    Preview,
    Question,
    Receipt,
    Seen,
    Tool,
)
from plugins.base.errors import Refused, Unavailable
from plugins.language.phrases import Language, Phrase
from plugins.mcp import rendering
from plugins.mcp.client import UNCERTAIN, Client, Result
from plugins.mcp.form import Form

MAX_DESCRIPTION = 600
MAX_SUMMARY = 500

DONE = Phrase("{title}: done.", "{title}: hecho.")
FAILED = Phrase("{title} failed.", "{title}: no ha sido posible.")


def reader(form: Form, client: Client) -> Tool[Any]:
    async def run(draft: BaseModel, job: Job) -> Outcome:
        filled = form.fill(draft, job)
        if isinstance(filled, Question):
            return filled
        result = await client.read(form.name, filled.values, job.caller, job.language)
        if result.error.get("code") == UNCERTAIN:
            raise Unavailable(f"{client.name} failed to answer. Try again later.")
        if result.failed:
            return Nothing(reason=_reason(result, form, job.language))
        found = rendering.evidence(result, form.title, client.source, job.language)
        return Seen(evidence=(found,), essential=(found.id,))

    return Tool(form.name, _description(form), form.draft, run)


class Writer(Action[BaseModel, BaseModel]):
    def __init__(self, form: Form, client: Client, *, idempotent: bool) -> None:
        self._form, self._client, self._idempotent = form, client, idempotent
        self.name, self.description, self.version = form.name, _description(form), form.remote.version
        self.arguments, self.exact = form.draft, form.exact
        self.guarded = tuple(parameter.name for parameter in form.parameters if parameter.guarded)
        self.editable = tuple(parameter.name for parameter in form.parameters)

    async def prepare(self, draft: BaseModel, job: Job) -> Prepared[BaseModel] | Outcome:
        filled = self._form.fill(draft, job)
        if isinstance(filled, Question):
            return filled
        card = self._form.sources(job).card
        return Prepared(self.exact.model_validate(filled.values), filled.origins, card.id if card else None)

    def preview(self, arguments: BaseModel, caller: Caller, language: Language) -> Preview:
        values = arguments.model_dump(mode="json")
        given = (parameter for parameter in self._form.parameters if parameter.name in values)
        fields = tuple((p.label.capitalize(), rendering.shown(values[p.name], p, language)) for p in given)
        return Preview(title=self._form.title, fields=fields)

    async def execute(self, arguments: BaseModel, attempt: Attempt) -> Receipt:
        result = await self._client.write(self.name, self.version, arguments.model_dump(mode="json"), attempt)
        return self._receipt(result, attempt)

    async def reconcile(self, arguments: BaseModel, attempt: Attempt) -> Receipt | None:
        if not self._idempotent:
            return None
        result = await self._client.repeat(self.name, arguments.model_dump(mode="json"), attempt)
        # An error now does not prove that the first try failed.
        return None if result.failed else self._receipt(result, attempt)

    def _receipt(self, result: Result, attempt: Attempt) -> Receipt:
        if result.failed:
            raise Refused(_reason(result, self._form, attempt.language))
        summary = " ".join(rendering.readable(result).split())[:MAX_SUMMARY]
        done = DONE(attempt.language, title=self._form.title)
        return Receipt(reference=rendering.reference(result) or attempt.key, summary=summary or done)


def _description(form: Form) -> str:
    return " ".join(form.remote.description.split())[:MAX_DESCRIPTION] or form.title


def _reason(result: Result, form: Form, language: Language) -> str:
    return result.message.removeprefix(f"Error executing tool {form.name}: ") or FAILED(language, title=form.title)
