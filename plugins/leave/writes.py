"""What the three writes share: the HR system runs each once under the proposal's key."""

from abc import abstractmethod
from typing import TypeVar

from pydantic import BaseModel

from plugins.base import Action, Attempt, Job, Nothing, Notice, Outcome, Prepared, Receipt
from plugins.language.phrases import Language, Phrase
from plugins.language.words import mentions
from plugins.leave import statements
from plugins.leave.contract import Message, Request
from plugins.leave.system import Denied, System
from plugins.leave.wishes import Unclear

Draft = TypeVar("Draft", bound=BaseModel)
Exact = TypeVar("Exact", bound=BaseModel)

LANGUAGES: tuple[Language, ...] = ("en", "es")
DATES = Phrase("Dates", "Fechas")
DAYS = Phrase("Working days", "Días laborables")


class Write(Action[Draft, Exact]):
    sends: type[Message]
    """The part of the exact arguments that the HR system takes. The rest is there for the card."""

    def __init__(self, system: System, version: str) -> None:
        self.system, self.version = system, version

    @abstractmethod
    async def resolve(self, draft: Draft, job: Job) -> Prepared[Exact] | Outcome: ...

    @abstractmethod
    def receipt(self, request: Request, attempt: Attempt) -> Receipt: ...

    async def prepare(self, draft: Draft, job: Job) -> Prepared[Exact] | Outcome:
        try:
            return await self.resolve(draft, job)
        except Unclear as unclear:
            return asked(unclear, self.name)
        except Denied as denied:
            return Nothing(reason=str(denied))

    async def execute(self, arguments: Exact, attempt: Attempt) -> Receipt:
        return self.receipt(await self.system.write(self.name, self.version, self._sent(arguments), attempt), attempt)

    async def reconcile(self, arguments: Exact, attempt: Attempt) -> Receipt | None:
        request = await self.system.repeat(self.name, self._sent(arguments), attempt)
        return self.receipt(request, attempt) if request else None

    def _sent(self, arguments: Exact) -> Message:
        return self.sends.model_validate(arguments.model_dump())


def asked(unclear: Unclear, tool: str) -> Outcome:
    return unclear.question.model_copy(update={"state": unclear.question.state or {"tool": tool, "asked": True}})


def quoted(text: str | None, job: Job) -> str:
    """A note goes to other people in the employee's name, so it must be in their own words."""
    return text if text and text.isprintable() and any(mentions(said, text) for said in job.words) else ""


def tell(recipient: str, request: Request) -> Notice:
    return Notice(recipient=recipient, text={each: statements.request(request, recipient, each) for each in LANGUAGES})
