"""The life of a proposal after the gate has stored it. No model is involved in any of this."""

from __future__ import annotations

import asyncio
import hashlib
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from app.core.failures import explain
from app.core.results import Answer, Proposal
from app.store.proposals import Claim, Proposals, WritesOff, too_late
from app.telemetry.tracing import proposal_span
from plugins.base import Action, Attempt, Caller, Job, Origin, Pending, Prepared, Receipt, State, new_id, outcomes
from plugins.base.errors import (
    Conflict,
    ConserjeError,
    Forbidden,
    Invalid,
    InvalidInput,
    NoEffect,
    NotFound,
    Refused,
    Unavailable,
)
from plugins.text.phrases import Language, Phrase

if TYPE_CHECKING:
    from app.kernel.specialist import Specialist
    from app.team.running.team import Team

EXECUTION_SECONDS = 120
CLAIMS_AT_ONCE = 4
"""Each holds a pooled connection, and a plugin needs some too."""

_UNKNOWN = Phrase(
    "I can't tell whether it went through, and I won't try again. Please check, then settle it as done or failed.",
    "No sé si llegó a hacerse y no volveré a intentarlo. Compruébalo y márcalo como hecho o fallido.",
)
_CONFIRMED = Phrase("You confirmed that it was done.", "Has confirmado que se hizo.")
_OUTDATED = Phrase(
    "Conserje has changed since this was proposed. Ask for it again.",
    "Conserje ha cambiado desde que se propuso esto. Pídelo de nuevo.",
)
_LONG = Phrase(
    "A text is too long: the limit is {limit} characters.",
    "Un texto es demasiado largo: el límite es de {limit} caracteres.",
)
_KEPT = Phrase(
    "A service did not answer, and nothing was done. You can approve it again.",
    "Un servicio no ha respondido y no se ha hecho nada. Puedes aprobarlo de nuevo.",
)


class _Void(Refused):
    """The tool that a proposal was made for has changed or gone."""


class NotRecorded(Unavailable):
    code = "not_recorded"

    def __init__(self, cause: Exception) -> None:
        super().__init__(
            f"This may have been done, but its outcome could not be recorded. {cause} "
            "Approving it again shows the outcome, and repeats nothing."
        )


@dataclass
class Approvals:
    proposals: Proposals
    team: Callable[[], Team]
    """Called only when needed: listing and rejecting must not wait for Semantic Kernel to load."""
    withheld: Callable[[Caller, Proposal], Awaitable[bool]]
    """Whether a proposal may carry something that the caller may no longer read."""
    clock: Callable[[], datetime]
    writes: bool = True
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(CLAIMS_AT_ONCE))

    async def open(self, caller: Caller) -> list[Proposal]:
        """What awaits the caller's word. Lapsed proposals expire here, and stuck ones are settled."""
        found = await self.proposals.open(caller.id)
        due = [proposal for proposal in found if proposal.state == "executing" or await self._lapsed(caller, proposal)]
        for proposal in due:
            async with self._slots, self.proposals.claim(caller, proposal.id, wait=False) as claim:
                if claim:
                    with proposal_span(proposal.tool, proposal.run_id):
                        await self._catch_up(claim)
        return await self.proposals.open(caller.id) if due else found

    async def approve(self, caller: Caller, proposal_id: str) -> Proposal:
        """Carry a proposal out, once. Approving it again returns its outcome and does nothing."""
        if (known := await self.proposals.get(caller.id, proposal_id)).state == "pending":
            await self._prepare(known)
        claim = None
        try:
            async with self._holding(caller, proposal_id) as claim:
                if claim.proposal.state not in ("done", "failed", "unknown"):
                    await self._execute(claim)
        except Exception as error:
            # Once the write has begun, a failure of the database must not read as if nothing had been done.
            if claim is None or claim.proposal.state not in ("executing", "done"):
                raise
            if claim.proposal.state == "executing":
                raise NotRecorded(explain(error)) from error
        assert claim
        return claim.proposal

    async def reject(self, caller: Caller, proposal_id: str) -> Proposal:
        async with self._holding(caller, proposal_id) as claim:
            if claim.proposal.state != "rejected":
                await claim.move("rejected", decided=True)
            return claim.proposal

    async def settle(self, caller: Caller, proposal_id: str, happened: bool) -> Proposal:
        """The person's word on a write whose outcome is unknown."""
        async with self._holding(caller, proposal_id) as claim:
            proposal = claim.proposal
            if proposal.state != "unknown":
                raise Conflict(f"Proposal {proposal.id} is {proposal.state}. Only an unknown outcome can be settled.")
            receipt = Receipt(reference=proposal.id, summary=_CONFIRMED(proposal.language)) if happened else None
            await claim.move("done" if happened else "failed", decided=True, receipt=receipt)
            return claim.proposal

    async def edit(
        self, caller: Caller, proposal_id: str, changes: State, language: Language | None = None
    ) -> Proposal:
        """A new proposal with the employee's changes. The old one dies, and the same edit again gives the same new one.

        A refusal is worded in `language`, or else in the proposal's.
        """
        from app.kernel.proposing import revealed

        old = await self.proposals.get(caller.id, proposal_id)
        successor = derived_id(old.id, json.dumps(changes, sort_keys=True))
        if old.state == "superseded":
            with suppress(NotFound):
                return await self.proposals.get(caller.id, successor)
        if old.state != "pending":
            raise too_late(old)
        specialist, action = await self._action(old)
        job = replace(self._job(caller, language or old.language), revises=_pending(old))
        arguments = _edited(action, old.arguments, changes)
        try:
            reviewed = await action.review(arguments, job)
        except InvalidInput as error:
            error.plainly()
            raise
        changed: dict[str, Origin] = {name: "employee" for name in changes if changes[name] != old.arguments.get(name)}
        # What the first card said that it would not do, the new one will not do either.
        own = action.preview(action.exact.model_validate(old.arguments), caller, old.language)
        omitted = tuple(one for one in old.preview.warnings if one not in revealed(own, old.language).warnings)
        prepared = replace(reviewed, origins={**old.origins, **changed, **reviewed.origins}, omitted=omitted)
        place = {name: getattr(old, name) for name in ("specialist", "run_id", "conversation_id", "task_id")}
        new = specialist.toolbox.drafting.draw_up(action, prepared, caller, old.language, self.clock(), **place)
        new = new.model_copy(update={"id": successor})
        async with self._holding(caller, proposal_id):
            await self.proposals.add(new, caller, replaces=old.id, edit=True)
        return new

    async def propose(
        self, caller: Caller, specialist_name: str, tool: str, draft: State, typed: State, under: Answer | None = None
    ) -> Proposal:
        """A proposal that a button made, `under` an answer or in no conversation, with what was `typed` as an edit."""
        if specialist := self.team().specialist(specialist_name):
            await specialist.ready()
        action = specialist.toolbox.tools.get(tool) if specialist else None
        if specialist is None or not isinstance(action, Action):
            raise Forbidden(f"{specialist_name} may not use {tool}. Add it to that specialist's writes.")
        standing = (one for one in await self.open(caller) if (one.state, one.tool) == ("pending", tool))
        job = replace(
            self._job(caller, under.language if under else caller.language), pending=tuple(map(_pending, standing))
        )
        prepared = await action.prepare(action.arguments.model_validate(draft), job)
        if not isinstance(prepared, Prepared):
            reason = prepared.reason if isinstance(prepared, outcomes.Denied | outcomes.NotFound) else ""
            raise Conflict(reason or _OUTDATED(job.language)).plainly()
        arguments = _edited(action, prepared.arguments.model_dump(mode="json"), typed)
        chosen: dict[str, Origin] = dict.fromkeys([*draft, *typed], "employee")
        prepared = replace(prepared, arguments=arguments, origins={**chosen, **prepared.origins})
        place = {"specialist": specialist_name, "run_id": new_id(), "conversation_id": None, "task_id": "t1"}
        if under:
            place |= {"run_id": under.run_id, "conversation_id": under.conversation_id, "task_id": "offer"}
        proposal = specialist.toolbox.drafting.draw_up(action, prepared, caller, job.language, self.clock(), **place)
        await self.proposals.add(proposal, caller, prepared.replaces, edit=True)
        return proposal

    async def withdraw(self, caller: Caller, run_id: str) -> None:
        """Kill the proposals of a run that died before anyone saw its answer."""
        for proposal in await self.proposals.of_runs([run_id]):
            async with self._holding(caller, proposal.id) as claim:
                if claim.proposal.state == "pending":
                    await claim.move("superseded")

    @asynccontextmanager
    async def _holding(self, caller: Caller, proposal_id: str) -> AsyncIterator[Claim]:
        async with self._slots, self.proposals.claim(caller, proposal_id) as claim:
            assert claim
            with proposal_span(claim.proposal.tool, claim.proposal.run_id):
                await self._catch_up(claim)
                yield claim

    async def _lapsed(self, caller: Caller, proposal: Proposal) -> bool:
        """Its time has passed, or it may carry something to which the caller has lost access."""
        if proposal.state != "pending" or proposal.expires_at <= self.clock():
            return proposal.state == "pending"
        return caller.groups is not None and await self.withheld(caller, proposal)

    async def _catch_up(self, claim: Claim) -> None:
        if claim.proposal.state == "executing":  # and we hold its lock, so whoever was executing it has died
            await self._reconcile(claim)
        if await self._lapsed(claim.caller, claim.proposal):
            await claim.move("expired")

    async def _prepare(self, proposal: Proposal) -> None:
        """Do the slow loading before the proposal is claimed. A dead service then leaves it pending."""
        if specialist := self.team().specialist(proposal.specialist):
            await specialist.ready()

    async def _action(self, proposal: Proposal) -> tuple[Specialist, Action[Any, Any]]:
        await self._prepare(proposal)
        specialist = self.team().specialist(proposal.specialist)
        action = specialist.toolbox.tools.get(proposal.tool) if specialist else None
        if specialist is None or not isinstance(action, Action) or action.version != proposal.version:
            void = _Void(f"The tool {proposal.tool} has changed since this was proposed. Ask again for a new proposal.")
            raise void.telling(_OUTDATED)
        return specialist, action

    async def _execute(self, claim: Claim) -> None:
        from app.kernel.task import ApprovedWrite

        if claim.proposal.state != "pending":
            raise too_late(claim.proposal)
        if not self.writes:
            raise WritesOff
        try:
            specialist, _ = await self._action(claim.proposal)
        except _Void as error:
            await claim.move("expired", problem=error)
            raise
        await claim.move("executing", decided=True)
        started = time.monotonic()
        try:
            async with asyncio.timeout(EXECUTION_SECONDS):
                receipt = await specialist.carry_out(ApprovedWrite(claim.proposal, self._attempt(claim)))
        except NoEffect as error:
            await claim.move("pending", problem=error)
            raise
        except (Refused, Forbidden, InvalidInput) as error:
            await claim.move("failed", problem=error)
        except Exception as error:
            await self._reconcile(claim, cause := explain(error))
            if claim.proposal.state == "pending":
                raise Unavailable(f"{cause} Nothing was done, and the proposal is kept.").telling(_KEPT) from error
        else:
            await claim.move("done", receipt=receipt, seconds=round(time.monotonic() - started, 3))

    async def _reconcile(self, claim: Claim, cause: ConserjeError | None = None) -> None:
        proposal = claim.proposal
        try:
            async with asyncio.timeout(EXECUTION_SECONDS):
                _, action = await self._action(proposal)
                receipt = await action.reconcile(action.exact.model_validate(proposal.arguments), self._attempt(claim))
        except NoEffect as error:
            # Not being able to sign in and look proves nothing about the write.
            if error.code == NoEffect.code:
                return await claim.move("pending", problem=cause or error)
            receipt = None
        except Refused as error:
            if not isinstance(error, _Void):
                return await claim.move("failed", problem=error)
            receipt = None
        except Exception as error:
            receipt, cause = None, cause or explain(error)
        if receipt:
            return await claim.move("done", receipt=receipt)
        doubt = ConserjeError(f"{_UNKNOWN(proposal.language)} {cause or ''}".strip())
        await claim.move("unknown", problem=doubt.telling(_UNKNOWN))

    def _job(self, caller: Caller, language: Language) -> Job:
        return Job(caller=caller, goal="", words=(), language=language, now=self.clock().astimezone(caller.zone))

    def _attempt(self, claim: Claim) -> Attempt:
        proposal, caller = claim.proposal, claim.caller
        now = self.clock().astimezone(caller.zone)
        return Attempt(proposal.id, caller, proposal.language, now, dict(proposal.notes), claim.note)


def derived_id(source: str, purpose: str) -> str:
    return hashlib.sha256(f"{purpose} {source}".encode()).hexdigest()[:16]


def _pending(proposal: Proposal) -> Pending:
    return Pending(id=proposal.id, tool=proposal.tool, arguments=proposal.arguments, origins=proposal.origins)


def _edited(action: Action[Any, Any], old: State, changes: State) -> BaseModel:
    if fixed := sorted(changes.keys() - set(action.editable)):
        raise InvalidInput(f"{fixed[0]!r} cannot be edited. Editable: {', '.join(action.editable) or 'nothing'}.")
    try:
        arguments: BaseModel = action.exact.model_validate(old | changes)
    except ValidationError as error:
        raise _invalid(error) from error
    return arguments


def _invalid(error: ValidationError) -> InvalidInput:
    """A validator that raises `Invalid` has its own words for the employee."""
    from app.kernel.task import complaint

    context = error.errors()[0].get("ctx", {})
    if isinstance(cause := context.get("error"), Invalid):
        return InvalidInput(str(cause)).telling(cause.phrase, **cause.values)
    invalid = InvalidInput(complaint(error))
    return invalid.telling(_LONG, limit=context["max_length"]) if "max_length" in context else invalid
