"""A remote tool as the team sees it: a read, or an action that waits for approval."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from plugins.base import (
    Action,
    Attempt,
    Caller,
    Evidence,
    Job,
    NotFound,
    Outcome,
    Prepared,
    Preview,
    Receipt,
    Seen,
    State,
    Stated,
    Tool,
)
from plugins.base.errors import Refused, Unavailable
from plugins.mcp import rendering
from plugins.mcp.client import UNCERTAIN, Result, ToolHost
from plugins.mcp.drafts import MAX_COMPARED, VERSUS
from plugins.mcp.form import Filled, Form
from plugins.text.phrases import Language, Phrase

MAX_DESCRIPTION = 600
MAX_SUMMARY = 500

DONE = Phrase("{title}: done.", "{title}: hecho.")
FAILED = Phrase("{title} failed.", "{title}: no ha sido posible.")


@dataclass(frozen=True)
class Reader:
    form: Form
    client: ToolHost

    def tool(self) -> Tool[Any]:
        return Tool(self.form.name, _description(self.form), self.form.draft, self.run)

    async def run(self, draft: BaseModel, job: Job) -> Outcome:
        calls: list[State] = []
        for case in self._cases(draft.model_dump(mode="json"), job):
            if not isinstance(filled := self.form.fill(case, job), Filled):
                return filled
            if filled.values not in calls:
                calls.append(filled.values)
        found: list[Evidence] = []
        cited: list[Evidence] = []
        for values in calls:
            result = await self.client.read(self.form.name, values, job.caller, job.language)
            if result.error.get("code") == UNCERTAIN:
                raise Unavailable(f"{self.client.name} failed to answer. Try again later.")
            if result.failed:
                return NotFound(reason=_reason(result, self.form, job.language))
            found.append(rendering.evidence(result, self.form.title, self.client.source, job.language))
            cited += rendering.cited(result)
        if cited:
            return Seen(evidence=tuple(cited), essential=tuple(one.id for one in cited))
        if len(found) > 1:
            compared = rendering.comparison(found, _headings(calls), job.language)
            return Stated(findings=(compared,), evidence=tuple(found))
        if job.asked and job.asked.tool == self.form.name and not job.writes:
            # The employee has just completed this very call, so its result is the answer.
            return Stated(findings=(rendering.finding(found[0], job.language),), evidence=tuple(found))
        return Seen(evidence=tuple(found), essential=(found[0].id,))

    def _cases(self, given: dict[str, Any], job: Job) -> list[State]:
        """High autonomy tries the other options unasked."""
        others = given.get(VERSUS) or []
        choice = next((p for p in self.form.parameters if p.required and p.kind == "choice"), None)
        if job.autonomy == "high" and choice and not others and not job.writes:
            (name,) = choice.fields
            others = [{name: option} for option in choice.schema["enum"] if option != given.get(name)]
        return [given, *(given | other for other in others)][:MAX_COMPARED]


def _headings(calls: list[State]) -> list[str]:
    """What sets each call apart."""
    differing = {name for values in calls for name in values if any(one.get(name) != values[name] for one in calls)}
    return [", ".join(str(value) for name, value in values.items() if name in differing) or "—" for values in calls]


class Writer(Action[BaseModel, BaseModel]):
    def __init__(self, form: Form, client: ToolHost, *, idempotent: bool) -> None:
        self._form, self._client, self._idempotent = form, client, idempotent
        self.name, self.description, self.version = form.name, _description(form), form.remote.version
        self.arguments, self.exact = form.draft, form.exact
        self.guarded = tuple(parameter.name for parameter in form.parameters if parameter.guarded)
        self.editable = tuple(parameter.name for parameter in form.parameters)

    async def prepare(self, draft: BaseModel, job: Job) -> Prepared[BaseModel] | Outcome:
        filled = self._form.fill(draft.model_dump(mode="json"), job)
        if not isinstance(filled, Filled):
            return filled
        exact = self.exact.model_validate(filled.values)
        return Prepared(exact, filled.origins, replaces=filled.replaces, omitted=filled.omitted)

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
            raise Refused(_reason(result, self._form, attempt.language)).plainly()
        summary = " ".join(rendering.readable(result).split())[:MAX_SUMMARY]
        done = DONE(attempt.language, title=self._form.title)
        return Receipt(reference=rendering.reference(result) or attempt.key, summary=summary or done)


def _description(form: Form) -> str:
    return " ".join(form.remote.description.split())[:MAX_DESCRIPTION] or form.title


def _reason(result: Result, form: Form, language: Language) -> str:
    return result.message.removeprefix(f"Error executing tool {form.name}: ") or FAILED(language, title=form.title)
