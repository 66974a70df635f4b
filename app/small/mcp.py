"""Any server's tools for a weak model. A field's choices are closed to what the resolvers can read of the message."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from app.small import drafts
from app.small.lessons import lessons
from app.small.work import Work
from plugins.base import Denied, Foreign, Job, NotFound, Outcome, Proposed, Schema, Seen, State, Stated, one_of
from plugins.language.days import ImpossibleDate, find_days
from plugins.language.lengths import scan_minutes
from plugins.language.quantities import written
from plugins.language.times import time_spans
from plugins.mcp import rendering
from plugins.mcp.drafts import MAX_COMPARED, VERSUS
from plugins.mcp.form import Filled, Form
from plugins.mcp.parameters import Parameter
from plugins.mcp.plugin import McpPlugin
from plugins.mcp.values import ADDRESS
from plugins.text.words import FUNCTION_WORDS, blank, mentions, words

TEXT_LENGTH = 200
SHORT_REPLY = 3
MAX_CHOICES = 8
REPLY_TOKENS = 200
NONE = "none"

_CODE = re.compile(r"(?<![\w-])(?=[\w-]{0,64}\d)\w[\w-]{0,63}(?![\w-])")
_SORTS = {
    "date": ("day",),
    "time": ("time",),
    "moment": ("day", "time"),
    "hours": ("length",),
    "minutes": ("length",),
    "days": ("number",),
    "number": ("number",),
    "reference": ("code",),
}
"""The sort of span that each of a parameter's fields takes."""
_WORDED = ("text", "name", "address")
"""The kinds whose values may be any words at all."""

Choices = dict[str, list[Any]]


@dataclass
class Spans:
    """The stretches of a message that a resolver can read, by their sort, and the words that are left."""

    rest: str
    found: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str, job: Job, *, dated: bool = False) -> "Spans":
        """With `dated`, doubtful words about a day are offered whole, so that they are asked about."""
        spans = cls(unicodedata.normalize("NFC", text[: drafts.REQUEST_LENGTH]))
        spans._cut("address", (match.span() for match in ADDRESS.finditer(spans.rest)))
        doubtful = []
        for strict in (dated, False):
            try:
                days = find_days(spans.rest, job.requested_at.date(), language=job.language, strict=strict)
            except ImpossibleDate as error:
                doubtful, days = [error.words], []
            else:
                break
        spans._cut("day", (one.span for one in days))
        sure = [day for day in spans.found["day"] if not any(mentions(doubt, day) for doubt in doubtful)]
        spans.found["day"] = [*doubtful, *sure]
        spans._cut("length", (span for _, span, distance in scan_minutes(spans.rest) if not distance))
        spans._cut("time", time_spans(spans.rest))
        spans.found["code"] = _CODE.findall(spans.rest)
        spans._cut("number", dict.fromkeys((one.start, one.end) for one in written(spans.rest)))
        return spans

    def _cut(self, sort: str, spans: Iterable[tuple[int, int]]) -> None:
        places = list(spans)
        self.found[sort] = [" ".join(self.rest[start:end].split()) for start, end in places]
        self.rest = blank(self.rest, places)


async def begin(work: Work[McpPlugin]) -> Outcome:
    if (form := await _form(work)) is None:
        return NotFound() if work.optional else Foreign()
    spans = Spans.of(work.text, work.job, dated=any("day" in _SORTS.get(p.kind, ()) for p in form.parameters))
    choices = _choices(form, spans, work)
    draft = _cases(form, choices)
    if (rest := _plain(form, choices, draft, spans, work)) is None:
        if work.optional:
            return NotFound()
        rest = await _filled(form, {name: one for name, one in choices.items() if name not in draft}, work)
    draft |= rest
    if unsupported := [*_unplaced(form, spans), *rest.get("unsupported", ())]:
        draft["unsupported"] = [*dict.fromkeys(unsupported)][:MAX_COMPARED]
    if form.writes:
        return await _propose(form, draft, work)
    return _stated(await work.call(form.name, form.draft.model_validate(draft)), work.job)


async def _form(work: Work[McpPlugin]) -> Form | None:
    job, forms = work.job, work.plugin.forms
    settled = [job.asked and job.asked.tool, job.revises and job.revises.tool]
    if name := next((name for name in settled if name and name in work.tools), None):
        return forms[name]
    # A write that the plan allows though the examples do not suggest it has none of its own.
    unranked = [name for name in work.tools if name in job.writes and name not in work.likely]
    names = [work.likely[0], *unranked] if work.likely else list(work.tools)
    if len(names) == 1:
        return forms[names[0]]
    if not names or work.optional:
        return None
    lesson = lessons("mcp")["tool"]
    listed = [f"- {name}: {work.tools[name].description[:TEXT_LENGTH]}" for name in names]
    examples = [(example.request, example.arguments) for example in lesson.examples]
    schema = _object({"choice": one_of([*names, NONE])}, ["choice"])
    reply = await work.ask(lesson.instructions, examples, "\n".join([*listed, drafts.request(work)]), schema, 30)
    return forms.get(reply["choice"]) if reply else None


def _choices(form: Form, spans: Spans, work: Work[McpPlugin]) -> Choices:
    """What this message offers for each field; or else the request that it follows, or a preference."""
    job, choices = work.job, _offered(form, spans, work.text)
    for name in (asked := _asked(job)):
        if name not in choices and _takes_words(form, name):
            whole = len(asked) == 1 and len(words(work.text)) <= SHORT_REPLY
            choices[name] = [work.text.strip()[:TEXT_LENGTH]] if whole else spans.found["number"]
    if not job.revises and not (job.asked and job.asked.tool):
        earlier = job.asked.request if job.asked else work.earlier
        choices = _offered(form, Spans.of(earlier, job), earlier) | choices
        for parameter in (p for p in form.parameters if p.required and p.kind == "choice" and form.writes):
            choices.setdefault(parameter.fields[0], _named(parameter, "\n".join(job.preferences)))
    return {name: values[:MAX_CHOICES] for name, values in choices.items() if values}


def _offered(form: Form, spans: Spans, text: str) -> Choices:
    choices: Choices = {}
    for parameter in form.parameters:
        if parameter.kind == "choice":
            choices[parameter.fields[0]] = _named(parameter, text)
        elif parameter.kind == "address":
            choices[parameter.fields[0]] = spans.found["address"]
        for name, sort in zip(parameter.fields, _SORTS.get(parameter.kind, ()), strict=False):
            numbered = sort == "code" and parameter.numeric
            choices[name] = (
                [int(one) for one in spans.found[sort] if one.isdecimal()] if numbered else spans.found[sort]
            )
            if sort == "time" and parameter.closes:
                choices[name] = [*choices[name], *spans.found["length"]]
    return {name: list(dict.fromkeys(values)) for name, values in choices.items() if values}


def _named(parameter: Parameter, text: str) -> list[Any]:
    """The options that the text names, in its order. Of "studio" and "studio plus", the longer one."""
    said = f" {' '.join(words(text))} "
    places = {option: said.find(f" {' '.join(words(str(option)))} ") for option in parameter.schema["enum"]}
    named = [option for option, place in places.items() if place >= 0]
    whole = [one for one in named if not any(other != one and mentions(str(other), str(one)) for other in named)]
    return sorted(whole, key=places.__getitem__)


def _asked(job: Job) -> list[str]:
    names = job.state.get("asked") if job.asked and job.asked.tool else None
    return [str(name) for name in names] if isinstance(names, list) else []


def _takes_words(form: Form, name: str) -> bool:
    return any(name in p.fields and p.kind not in ("choice", "reference") and not p.parts for p in form.parameters)


def _cases(form: Form, choices: Choices) -> dict[str, Any]:
    """A read of several named options compares them. "A for 2 hours and B for 3" is two cases, not four."""
    several = {name: values for name, values in choices.items() if len(values) > 1}
    if not form.compares or not any(p.kind == "choice" and p.fields[0] in several for p in form.parameters):
        return {}
    combine = zip if len({len(values) for values in several.values()}) == 1 else product
    first, *others = (dict(zip(several, values, strict=True)) for values in combine(*several.values()))
    return first | {VERSUS: others[: MAX_COMPARED - 1]}


def _plain(form: Form, choices: Choices, settled: State, spans: Spans, work: Work[McpPlugin]) -> dict[str, Any] | None:
    """The draft of a read, or of a bare reply, in which each value has one place and no word goes unread."""
    asked = _asked(work.job)
    closing = {name for p in form.parameters if p.closes and not asked for name in p.fields}
    open_ = {name: values for name, values in choices.items() if name not in settled}
    open_ = {name: values for name, values in open_.items() if name in asked} or open_
    draft = {name: values[0] for name, values in open_.items() if name not in closing}
    if any(len(values) > 1 for values in open_.values()) or len({*map(str, draft.values())}) < len(draft):
        return None
    unread = set(words(spans.rest)) - FUNCTION_WORDS - set(words(json.dumps([choices], ensure_ascii=False)))
    if asked:
        return draft if not unread and draft.keys() == choices.keys() else None
    if form.writes or (unread and any(p.kind in _WORDED for p in form.parameters)):
        return None
    wordings = [*work.examples.get(form.name, ()), *work.examples.get("*", ()), form.title, form.remote.description]
    known = {word for wording in wordings for word in words(Spans.of(wording, work.job).rest)}
    return draft if not form.parameters or unread <= known else None


def _unplaced(form: Form, spans: Spans) -> list[str]:
    """A day or a time that a read cannot take. In a write, it is as likely to be background or part of a text."""
    taken = {sort for p in form.parameters for sort in _SORTS.get(p.kind, ())}
    if form.writes or any(p.kind == "text" for p in form.parameters):
        return []
    return [phrase for sort in ("day", "time") if sort not in taken for phrase in spans.found[sort]]


async def _filled(form: Form, choices: Choices, work: Work[McpPlugin]) -> dict[str, Any]:
    """Every field is written, if only as null: this model skips an optional one."""
    job, lesson = work.job, lessons("mcp")["form"]
    closed = drafts.form(work, form.name)["properties"]
    fields: dict[str, Schema] = {}
    for parameter in form.parameters:
        for name in parameter.fields:
            if name in choices:
                fields[name] = {"enum": [*choices[name], None]}
            elif open_field := _open(parameter, closed[name], work):
                fields[name] = {"anyOf": [open_field, {"type": "null"}]}
    wishes = [wish for wish in job.preferences if any(_named(p, wish) for p in form.parameters if p.kind == "choice")]
    lines = [_heading(form, fields, choices), *(f"Prefers: {wish}" for wish in wishes), drafts.request(work)]
    examples = [(example.request, _written(example.request, example.arguments)) for example in lesson.examples]
    schema = _object(fields | {"unsupported": closed["unsupported"]}, list(fields))
    reply = await work.ask(lesson.instructions, examples, "\n".join(lines), schema, REPLY_TOKENS) or {}
    # It lists here a value that the employee rejected, which is nothing that they asked for.
    offered = [words(str(value)) for values in choices.values() for value in values]
    reply["unsupported"] = [phrase for phrase in reply.get("unsupported", ()) if words(phrase) not in offered]
    return {name: value for name, value in reply.items() if value is not None and (value or name != "unsupported")}


def _open(parameter: Parameter, closed: Schema, work: Work[McpPlugin]) -> Schema | None:
    """The schema of a field for which no span can be found. A flag is offered only if it is required or named."""
    if parameter.kind not in _WORDED:
        return None
    if closed.get("type") == "boolean" and not (parameter.required or mentions(work.text, parameter.label)):
        return None
    return closed | {"maxLength": min(TEXT_LENGTH, closed["maxLength"])} if "maxLength" in closed else closed


def _heading(form: Form, fields: Iterable[str], choices: Choices) -> str:
    """The model never sees a schema, and cannot know that a van is a "car" unless the option is named here."""
    chosen = {p.fields[0] for p in form.parameters if p.kind == "choice"}
    names = [f"{name} ({' / '.join(map(str, choices[name]))})" if name in chosen else name for name in fields]
    return f'Form "{form.title}": {", ".join(names)}'


def _written(request: str, given: State) -> State:
    """TOML has no null, so an example's are put in from its heading."""
    fields = request.partition("\n")[0].rpartition(": ")[2].split(", ")
    return dict.fromkeys(name.partition(" ")[0] for name in fields) | given


def _object(fields: dict[str, Schema], required: Sequence[str]) -> Schema:
    return {"type": "object", "properties": fields, "required": list(required), "additionalProperties": False}


async def _propose(form: Form, draft: State, work: Work[McpPlugin]) -> Outcome:
    """A read that takes the same arguments, such as a quote before a booking, is shown with the card."""
    job, seen = work.job, None
    whole = (job.asked.draft if job.asked else {}) | draft
    if isinstance(filled := form.fill(whole, job), Filled) and (companion := _companion(filled.values, work)):
        given = {name: whole[name] for p in companion.parameters for name in p.fields if name in whole}
        if isinstance(companion.fill(given, job), Filled):
            seen = await work.call(companion.name, companion.draft.model_validate(given))
            if isinstance(seen, NotFound | Denied):
                return seen
    outcome = await work.call(form.name, form.draft.model_validate(draft))
    return _stated(seen, job) if seen and isinstance(outcome, Proposed) else outcome


def _companion(values: State, work: Work[McpPlugin]) -> Form | None:
    reads = (form for name, form in work.plugin.forms.items() if name in work.tools and form.compares)
    return next((form for form in reads if all(p.name in values for p in form.parameters if p.required)), None)


def _stated(outcome: Outcome, job: Job) -> Outcome:
    if not isinstance(outcome, Seen):
        return outcome
    return Stated(findings=tuple(rendering.finding(one, job.language) for one in outcome.evidence))
