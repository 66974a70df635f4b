"""What the three writes share: the HR system runs each once under the proposal's key."""

from abc import abstractmethod
from typing import TypeVar

from pydantic import BaseModel

from plugins.base import Action, Attempt, Job, Notice, Outcome, Prepared, Receipt
from plugins.leave import statements
from plugins.leave.contract import Message, Request
from plugins.leave.system import System, ending
from plugins.text.phrases import Language, Phrase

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
        return await ending(self.resolve(draft, job))

    async def execute(self, arguments: Exact, attempt: Attempt) -> Receipt:
        return self.receipt(await self.system.write(self.name, self.version, self._sent(arguments), attempt), attempt)

    async def reconcile(self, arguments: Exact, attempt: Attempt) -> Receipt | None:
        request = await self.system.repeat(self.name, self._sent(arguments), attempt)
        return self.receipt(request, attempt) if request else None

    def _sent(self, arguments: Exact) -> Message:
        return self.sends.model_validate(arguments.model_dump())


def tell(recipient: str, request: Request) -> Notice:
    return Notice(recipient=recipient, text={each: statements.request(request, recipient, each) for each in LANGUAGES})
