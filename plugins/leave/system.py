"""The HR system, as typed calls."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

from pydantic import ValidationError

from plugins.base import Attempt, Denied, Job, Outcome
from plugins.base.errors import Forbidden, Refused, Unavailable
from plugins.leave import wording
from plugins.leave.contract import Failure, Message, Request, Requests, StatusQuery
from plugins.mcp.client import UNCERTAIN, Client, Result

Reply = TypeVar("Reply", bound=Message)
Done = TypeVar("Done")

# A server gives these only after finding no earlier write under the key.
_ON_THE_MERITS = ("rules", "settled", "started", "own_request")


class HrRefusal(Forbidden):
    """The HR system would not answer. The message is for the employee, in their language."""


class Stop(Exception):
    """A tool can go no further, and ends with this outcome."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(type(outcome).__name__)
        self.outcome = outcome


async def ending(work: Awaitable[Done]) -> Done | Outcome:
    try:
        return await work
    except Stop as stop:
        return stop.outcome
    except HrRefusal as denied:
        return Denied(reason=str(denied))


@dataclass(frozen=True)
class System:
    client: Client

    async def read(self, tool: str, query: Message, reply: type[Reply], job: Job) -> Reply:
        result = await self.client.read(tool, query.model_dump(mode="json"), job.caller, job.language)
        if result.error.get("code") == UNCERTAIN:
            raise Unavailable(f"{self.client.name} failed to answer. Try again later.")
        if result.failed:
            raise HrRefusal(wording.failure(_failure(result), job.language)).plainly()
        return self._parsed(tool, result, reply)

    async def takes_midday(self) -> bool:
        """Whether a stretch may start or end at midday. A server that does not say so would charge those days whole."""
        [check] = await self.client.tools(["check_leave"])
        return {"starts_midday", "ends_midday"} <= set(check.schema.get("properties", ()))

    async def requests(self, query: StatusQuery, job: Job) -> tuple[Request, ...]:
        return (await self.read("leave_status", query, Requests, job)).requests

    async def write(self, tool: str, version: str, change: Message, attempt: Attempt) -> Request:
        result = await self.client.write(tool, version, change.model_dump(mode="json"), attempt)
        return self._written(tool, result, attempt)

    async def repeat(self, tool: str, change: Message, attempt: Attempt) -> Request | None:
        """None when the answer says nothing of the first try."""
        result = await self.client.repeat(tool, change.model_dump(mode="json"), attempt)
        if result.failed and result.error.get("code") not in _ON_THE_MERITS:
            return None
        return self._written(tool, result, attempt)

    def _written(self, tool: str, result: Result, attempt: Attempt) -> Request:
        if result.failed:
            raise Refused(wording.failure(_failure(result), attempt.language)).plainly()
        return self._parsed(tool, result, Request)

    def _parsed(self, tool: str, result: Result, reply: type[Reply]) -> Reply:
        try:
            return reply.model_validate_json(result.text) if result.data is None else reply.model_validate(result.data)
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"])) or "result"
            raise Unavailable(f"{self.client.name} sent a bad {place} from {tool}. See docs/leave.md.") from error


def _failure(result: Result) -> Failure:
    try:
        return Failure.model_validate(result.error)
    except ValidationError:
        return Failure(code="failed", message=result.message)
