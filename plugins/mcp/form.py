"""One remote tool's draft and exact arguments, and the way from one to the other: resolve, or ask."""

from dataclasses import dataclass

from pydantic import ValidationError

from plugins.base import Job, Option, Origin, Pending, Question, Retry, State
from plugins.mcp.client import Remote
from plugins.mcp.drafts import draft_model
from plugins.mcp.parameters import Parameter, exact_model, label, parameters
from plugins.mcp.resolving import NEEDED, Resolver
from plugins.mcp.values import Unclear
from plugins.text.phrases import Phrase

MAX_OPTIONS = 12

WRONG = Phrase("That won't do ({problem}). What should it be?", "Eso no es válido ({problem}). ¿Qué debo poner?")
UNCHANGED = Phrase("What should I change on that card?", "¿Qué debo cambiar en esa propuesta?")


@dataclass(frozen=True)
class Filled:
    values: State
    origins: dict[str, Origin]
    omitted: tuple[str, ...]
    replaces: str | None


class Form:
    def __init__(self, remote: Remote, *, writes: bool) -> None:
        self.remote, self.writes, self.name = remote, writes, remote.name
        self.title = remote.title or label(remote.name).capitalize()
        self.exact = exact_model(remote.name, remote.schema)
        self.parameters = parameters(remote.schema)
        self.compares = not writes and any(parameter.required for parameter in self.parameters)
        self.draft = draft_model(self.parameters, compares=self.compares)

    def fill(self, given: State, job: Job) -> Filled | Question | Retry:
        """Complete and valid arguments, or what to ask for."""
        card = self._card(job)
        resolver = Resolver(self.parameters, given, job, card.arguments if card else {})
        try:
            values = resolver.run()
            if resolver.missing:
                raise self._choice(resolver, job) or resolver.wanted()
            self._check(values, job)
        except Unclear as unclear:
            return Retry(reason=unclear.reason, otherwise=unclear.question) if unclear.reason else unclear.question
        if card and self.writes and values == card.arguments and not given.get("unsupported"):
            return Question(text=UNCHANGED(job.language), state={})
        origins = (card.origins if card else {}) | resolver.origins
        return Filled(values, origins, tuple(resolver.omitted), card.id if card else None)

    def _card(self, job: Job) -> Pending | None:
        """A read on the way to a corrected write is about the same thing as that write."""
        card = job.revises
        return card if card and (card.tool == self.name or not self.writes) else None

    def _choice(self, resolver: Resolver, job: Job) -> Unclear | None:
        """Asked alone: among numbered options, "3" could not also mean three hours."""
        for name, parameter in resolver.missing.items():
            if 0 < len(values := self._options(parameter, job)) <= MAX_OPTIONS:
                options = [Option(label=str(value), changes={name: value}) for value in values]
                return Unclear(NEEDED(job.language, needed=parameter.label), [name], options)
        return None

    def _options(self, parameter: Parameter, job: Job) -> list[str | int]:
        if parameter.kind != "reference":
            return list(parameter.schema["enum"]) if parameter.kind == "choice" else []
        # The receipts of earlier writes, on which this tool has not been used.
        spent = {reference for tool, reference in job.episodes if tool == self.name}
        unspent = dict.fromkeys(reference for _, reference in job.episodes[::-1] if reference not in spent)
        fitting = [one for one in unspent if one.isdecimal() or not parameter.numeric]
        return [int(one) if parameter.numeric else one for one in fitting[:MAX_OPTIONS]]

    def _check(self, values: State, job: Job) -> None:
        try:
            self.exact.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            wrong = [name for p in self.parameters if problem.startswith(f"{p.name}:") for name in p.fields]
            raise Unclear(WRONG(job.language, problem=problem), wrong) from error
