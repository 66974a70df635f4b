"""Any MCP server as a specialist's plugin. Code fills in what the employee said; a model decides the rest."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from plugins.base import (
    DECLINE,
    Action,
    Briefing,
    Call,
    Evidence,
    Foreign,
    Job,
    Outcome,
    Plugin,
    Question,
    Schema,
    Seen,
    State,
    Stated,
    Tool,
)
from plugins.language.dates import ImpossibleDate
from plugins.language.words import words
from plugins.mcp import rendering
from plugins.mcp.client import Client
from plugins.mcp.form import Filled, Form
from plugins.mcp.hearing import Speech
from plugins.mcp.tools import Writer, reader

MAX_COMPARED = 4
SHORT_QUESTION = 5
SMALL_TEXT = 200
SMALL_TOKENS = 160

_NO_ARGUMENTS: Schema = {"type": "object", "properties": {}, "required": []}


class McpPlugin(Plugin):
    def __init__(self, client: Client, tools: Sequence[str], reads: Sequence[str], *, idempotent: bool) -> None:
        self._client, self._names, self._reads, self._idempotent = client, tools, reads, idempotent
        self._forms: dict[str, Form] = {}
        self._tools: dict[str, Tool[Any] | Action[Any, Any]] = {}

    async def tools(self) -> Sequence[Tool[Any] | Action[Any, Any]]:
        for remote in await self._client.tools(self._names):
            if remote.name not in self._forms or self._forms[remote.name].remote != remote:
                form = self._forms[remote.name] = Form(remote, writes=remote.name not in self._reads)
                self._tools[remote.name] = (
                    Writer(form, self._client, idempotent=self._idempotent)
                    if form.writes
                    else reader(form, self._client)
                )
        return list(self._tools.values())

    async def begin(self, job: Job, call: Call) -> Briefing | Outcome | None:
        forms = self._choices(job)
        try:
            if job.profile == "large":
                return await _prime(forms, job, call)
            if not forms or _ignores_question(forms[0], job):
                return Foreign()
            if len(forms) > 1 or _undecided(forms[0], job):
                return _briefing(forms, job)
            return await (self._propose if forms[0].writes else _read)(forms[0], job, call)
        except ImpossibleDate as error:
            return Question(text=error.say(job.language), state={**job.state, "tool": forms[0].name})

    def _choices(self, job: Job) -> list[Form]:
        allowed = [name for name in self._forms if name in self._reads or name in job.writes]
        likely, last = [name for name in job.likely if name in allowed], job.state.get("tool") if job.follows else None
        if job.profile == "large":
            return [self._forms[name] for name in allowed]
        if last in allowed:
            form = self._forms[str(last)]
            if "asked" in job.state or (not job.writes and form.sources(job).says_anything):
                return [form]
        # A write that the plan allows though the examples do not suggest it has none of its own.
        unranked = [name for name in allowed if name in job.writes and name not in likely]
        return [self._forms[name] for name in ([likely[0], *unranked] if likely else allowed)]

    async def _propose(self, form: Form, job: Job, call: Call) -> Outcome | None:
        """A read that takes the same arguments, such as a quote before a booking, is shown with the card."""
        filled, seen = form.fill(form.draft(), job), None
        if isinstance(filled, Filled) and (companion := self._companion(filled.values)):
            given = {p.name: filled.values[p.name] for p in companion.parameters if p.name in filled.values}
            if not isinstance(companion.fill(companion.draft(**given), job), Question):
                seen = await call(companion.name, companion.draft(**given))
                if not isinstance(seen, Seen):
                    return seen
        outcome = await call(form.name, form.draft())
        return _stated(seen.evidence, job) if outcome is None and isinstance(seen, Seen) else outcome

    def _companion(self, values: State) -> Form | None:
        for form in self._forms.values():
            needed = {parameter.name for parameter in form.parameters if parameter.required}
            if not form.writes and needed and needed <= values.keys():
                return form
        return None


async def _prime(forms: Sequence[Form], job: Job, call: Call) -> Briefing | Outcome:
    """A large model starts with the only read there is already made, if the employee's words settle it."""
    if len(forms) == 1 and not forms[0].writes and not _undecided(forms[0], job):
        variants = _variants(forms[0], job)
        if all(isinstance(forms[0].fill(forms[0].draft(**variant), job), Filled) for variant in variants):
            outcome = await _read(forms[0], job, call)
            if outcome and len(variants) > 1:
                return outcome
    return Briefing()


async def _read(form: Form, job: Job, call: Call) -> Outcome | None:
    variants, found = _variants(form, job), list[Evidence]()
    for variant in variants:
        outcome = await call(form.name, form.draft(**variant))
        if not isinstance(outcome, Seen):
            return outcome
        found += outcome.evidence
    if len(found) > 1:
        headings = [", ".join(map(str, variant.values())) for variant in variants]
        compared = rendering.comparison(found, headings, job.language)
        return Stated(findings=(compared,), state=_state(form, variants, job))
    return _stated(found, job).model_copy(update={"state": _state(form, variants, job)})


def _stated(found: Sequence[Evidence], job: Job) -> Stated:
    return Stated(findings=tuple(rendering.finding(one, job.language) for one in found))


def _state(form: Form, variants: Sequence[State], job: Job) -> State:
    filled = form.fill(form.draft(**variants[0]), job)
    assert isinstance(filled, Filled)
    for differing in variants[0] if len(variants) > 1 else ():
        del filled.values[differing]
    return form.state(filled)


def _variants(form: Form, job: Job) -> list[State]:
    """One call for each thing named. "A for 2 hours and B for 3" is two calls, not four.

    High autonomy tries the other options unasked.
    """
    sources = form.sources(job)
    several = {p.name: options for p in form.parameters if len(options := sources.options(p)) > 1}
    choice = next((p for p in form.parameters if p.required and p.kind == "choice"), None)
    if job.autonomy == "high" and choice and not several and (named := sources.options(choice)):
        several[choice.name] = list(dict.fromkeys([*named, *choice.schema["enum"]]))
    combine = zip if len({len(options) for options in several.values()}) == 1 else product
    return [dict(zip(several, values, strict=True)) for values in combine(*several.values())][:MAX_COMPARED]


def _ignores_question(form: Form, job: Job) -> bool:
    """Asked for a value, the employee spoke of something else, or asked something that merely has a number in it."""
    sources = form.sources(job)
    if not sources.asked:
        return False
    speech = Speech.of(sources.text, job)
    named = speech.days or speech.clocks or any(p.kind == "choice" and p.name in sources.heard for p in sources.asked)
    inquires = "?" in sources.text and len(words(sources.text)) > SHORT_QUESTION
    return not sources.says_anything or (inquires and not named)


def _undecided(form: Form, job: Job) -> bool:
    """Text is to be drafted, or numbers are to be told apart."""
    sources = form.sources(job)
    drafts = any(p.required and p.kind == "text" and not sources.options(p) for p in form.parameters)
    return drafts or sum(p.kind == "number" and len(sources.options(p)) > 1 for p in form.parameters) > 1


def _briefing(forms: Sequence[Form], job: Job) -> Briefing:
    offers: dict[str, Schema | None] = {form.name: _open_parts(form, job) for form in forms}
    if len(forms) > 1:
        offers[DECLINE] = _NO_ARGUMENTS
    return Briefing(offers=offers, max_tokens=SMALL_TOKENS)


def _open_parts(form: Form, job: Job) -> Schema:
    """Only what code could not settle. A small model's reply is flat JSON, in which "tool" is taken."""
    sources, properties = form.sources(job), dict[str, Schema]()
    for parameter in (p for p in form.parameters if p.name != "tool"):
        options = sources.options(parameter)
        if len(options) > 1:
            properties[parameter.name] = {"enum": options}
        elif parameter.required and parameter.kind == "text" and not options:
            limit = min(SMALL_TEXT, parameter.schema.get("maxLength", SMALL_TEXT))
            properties[parameter.name] = parameter.schema | (
                {"maxLength": limit} if "maxLength" in parameter.schema else {}
            )
    return {"type": "object", "properties": properties, "required": list(properties)}
