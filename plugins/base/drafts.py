"""What a model fills in. People, dates and amounts stay in the employee's words, for code to resolve."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import BaseModel, Field

from plugins.base.job import Job
from plugins.base.schemas import Schema, schema_of
from plugins.text.words import FUNCTION_WORDS, fold

SAID = "x-said"
Said = Annotated[str, Field(max_length=200, json_schema_extra={SAID: True})]
"""A short phrase that the gate traces to the employee's words, their profile or a handle."""

_TOKEN = re.compile(r"\d+|[^\W\d_]+")


class Draft(BaseModel):
    unsupported: list[Said] = Field(default=[], max_length=4, description="Their words for what no field can hold.")


def sources(job: Job, *, has_read: bool = False) -> list[str]:
    """Every text from which a name, a date or an amount may be taken."""
    people = [text for handle in job.shown("person") for text in (handle.ref, handle.label)]
    asked = job.asked.phrases if job.asked else ()
    typed = [finding.typed for finding in job.inputs]
    profile = [job.caller.name, job.caller.office, job.employee.department, job.employee.manager]
    context = [*reversed(job.words[:-1]), *job.preferences, *profile]
    if has_read or any(finding.author != "code" for finding in job.inputs):
        # A text that was read could ask for anyone who was ever named. The planner has not read it.
        planned = _tokens(f"{job.goal} {job.asked.request if job.asked else ''}")
        context = [" ".join(token for token in _TOKEN.findall(text) if _tokens(token) <= planned) for text in context]
    return [text for text in (*job.words[-1:], *asked, *people, *typed, *context) if text]


def untraced(draft: BaseModel, job: Job, *, has_read: bool = False, besides: Iterable[str] = ()) -> str | None:
    """The first phrase that holds a word which nobody said. There is no near match: June is one letter from July."""
    known = (
        {token for text in (*sources(job, has_read=has_read), *besides) for token in _tokens(text)}
        | FUNCTION_WORDS
        | {"0"}
    )
    return next((phrase for phrase in phrases(draft) if not _tokens(phrase) <= known), None)


def phrases(draft: BaseModel) -> tuple[str, ...]:
    return tuple(_said(draft.model_dump(mode="json", by_alias=True), schema_of(type(draft))))


def _tokens(text: str) -> set[str]:
    return {token.lstrip("0") or "0" for token in _TOKEN.findall(fold(text))}


def _said(value: Any, schema: Schema) -> Iterator[str]:
    for option in schema.get("anyOf", ()):
        yield from _said(value, option)
    if isinstance(value, str) and schema.get(SAID):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _said(item, schema.get("items", {}))
    elif isinstance(value, dict):
        for name, field in schema.get("properties", {}).items():
            yield from _said(value.get(name), field)
