"""Filling in a remote tool's arguments, with an honest account of where each value came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationError

from plugins.base import Job, Origin, Question, State
from plugins.language.dates import ImpossibleDate
from plugins.language.phrases import Phrase
from plugins.mcp.client import Remote
from plugins.mcp.parameters import Parameter, draft_model, exact_model, label, parameters
from plugins.mcp.sources import Sources

MAX_OPTIONS = 12

NEEDED = Phrase("To go on I need: {needed}.", "Para continuar necesito: {needed}.")
WRONG = Phrase("That won't do ({problem}). What should it be?", "Eso no es válido ({problem}). ¿Qué debo poner?")
_KINDS = {"moment": Phrase("day and time", "día y hora"), "date": Phrase("a day", "un día")}


@dataclass
class Filled:
    values: State = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    missing: list[Parameter] = field(default_factory=list)

    def add(self, parameter: Parameter, drafted: Any, sources: Sources) -> None:
        value, origin = sources.value(parameter, drafted)
        # A large model that offers an optional value has usually been told of one.
        meant = sources.options(parameter) or (drafted is not None and sources.job.profile == "large")
        if origin:
            self.values[parameter.name], self.origins[parameter.name] = value, origin
        elif parameter.required or meant:
            self.missing.append(parameter)


class Form:
    def __init__(self, remote: Remote, *, writes: bool) -> None:
        self.remote, self.writes, self.name = remote, writes, remote.name
        self.title = remote.title or label(remote.name).capitalize()
        self.exact = exact_model(remote.name, remote.schema)
        self.parameters = parameters(remote.schema)
        self.draft = draft_model(self.parameters)

    def sources(self, job: Job) -> Sources:
        return Sources(self.name, self.parameters, self.writes, job)

    def fill(self, draft: BaseModel, job: Job) -> Filled | Question:
        """Complete and valid arguments, or what to ask for."""
        sources, drafted, filled = self.sources(job), draft.model_dump(mode="json"), Filled()
        try:
            for parameter in self.parameters:
                filled.add(parameter, drafted.get(parameter.name), sources)
        except ImpossibleDate as error:
            return Question(text=error.say(job.language), state={"tool": self.name, "values": sources.carried})
        if filled.missing:
            needed = ", ".join(_wanted(parameter, sources.options(parameter), job) for parameter in filled.missing)
            return Question(text=NEEDED(job.language, needed=needed), state=self._asking(filled, filled.missing, job))
        return self._objection(filled, job) or filled

    def state(self, filled: Filled) -> State:
        """A model's drafts are left out: next time they would pass for the employee's words."""
        return {"tool": self.name, "values": {k: v for k, v in filled.values.items() if filled.origins[k] != "model"}}

    def _objection(self, filled: Filled, job: Job) -> Question | None:
        try:
            self.exact.model_validate(filled.values)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            wrong = [p for p in self.parameters if problem.startswith(f"{p.name}:")]
            for parameter in wrong:
                del filled.values[parameter.name]
            return Question(text=WRONG(job.language, problem=problem), state=self._asking(filled, wrong, job))
        return None

    def _asking(self, filled: Filled, missing: Sequence[Parameter], job: Job) -> State:
        # "Tomorrow" and then "at ten" make one moment.
        partial = self.sources(job).text if any(parameter.kind == "moment" for parameter in missing) else ""
        return self.state(filled) | {"asked": [parameter.name for parameter in missing], "said": partial}


def _wanted(parameter: Parameter, said: Sequence[Any], job: Job) -> str:
    if options := said or parameter.schema.get("enum", ()):
        return f"{parameter.label} ({' / '.join(map(str, options[:MAX_OPTIONS]))})"
    return (
        f"{parameter.label} ({_KINDS[parameter.kind](job.language)})" if parameter.kind in _KINDS else parameter.label
    )
