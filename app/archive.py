"""Reading past runs back. Permissions are checked again on every reading."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from app.core.results import Answer, Entry, Exchange, Proposal
from app.core.views import Run
from app.store.proposals import Proposals
from app.store.runs import Runs
from app.team.answering.wording import WITHHELD
from plugins.base import Caller, Evidence
from plugins.base.errors import NotFound

EARLIER_RUNS = 6
MayRead = Callable[[str, Caller, Evidence], Awaitable[bool | None]]
"""Asks the named specialist's plugin."""


@dataclass(frozen=True)
class Archive:
    runs: Runs
    proposals: Proposals
    may_read: MayRead

    async def trace(self, caller: Caller, run_id: str) -> list[Entry]:
        run = await self.runs.get(caller.id, run_id)
        entries = await self.runs.entries(run)
        hidden = await self._hidden(caller, run, entries)
        return [entry.model_copy(update={"payload": None}) if entry.n in hidden else entry for entry in entries]

    async def exchange(self, caller: Caller, run_id: str) -> Exchange:
        return await self._exchange(caller, await self.runs.get(caller.id, run_id))

    async def history(self, caller: Caller, conversation_id: str) -> list[Exchange]:
        return [
            await self._exchange(caller, run) for run in await self.runs.of_conversation(caller.id, conversation_id)
        ]

    async def _exchange(self, caller: Caller, run: Run) -> Exchange:
        answer = run.answer and await self._current(caller, run, run.answer)
        return Exchange(run_id=run.id, question=run.question, asked_at=run.asked_at, answer=answer)

    async def _current(self, caller: Caller, run: Run, answer: Answer) -> Answer:
        """The answer with its proposals as they now stand."""
        shown = {proposal.id for proposal in answer.proposals}
        stored = await self.proposals.of_runs([run.id]) if shown or answer.offer else []
        # An attempt that died before it answered leaves superseded proposals, which nobody saw.
        proposals = [proposal for proposal in stored if proposal.id in shown or proposal.state != "superseded"]
        carried = [await self.carries_withheld(caller, proposal) for proposal in proposals]
        if any(carried) or (answer.citations and await self._hidden(caller, run, await self.runs.entries(run))):
            nothing = dict.fromkeys(("findings", "citations", "proposals"), ())
            return answer.model_copy(update={"answer": WITHHELD(answer.language), **nothing})
        return answer.model_copy(update={"proposals": tuple(proposals)})

    async def carries_withheld(self, caller: Caller, proposal: Proposal) -> bool:
        """A model drafts from what its own run read. A finding can be older: it waits out questions and approvals."""
        origins = set(proposal.origins.values())
        depth = EARLIER_RUNS if "finding" in origins else int("model" in origins)
        run_ids = await self.runs.up_to(proposal.run_id, depth) if depth else []
        return any(
            [await self.withheld(caller, run_id) for run_id in dict.fromkeys([*run_ids, *proposal.serves]) if depth]
        )

    async def withheld(self, caller: Caller, run_id: str) -> bool:
        try:
            run = await self.runs.get(caller.id, run_id)
        except NotFound:  # purged
            return False
        return bool(await self._hidden(caller, run, await self.runs.entries(run)))

    async def _hidden(self, caller: Caller, run: Run, entries: Sequence[Entry]) -> set[int]:
        """Evidence that the caller may no longer read, and everything that came after it and so may repeat it."""
        kept_groups = caller.groups is not None and (run.groups or frozenset()) <= caller.groups
        documents: set[str | None] = set()  # each is checked once, since that can take a call to SharePoint
        for entry in entries:
            if entry.type == "evidence":
                evidence = Evidence.model_validate(entry.payload)
                if evidence.url and evidence.ref in documents:
                    continue
                documents.add(evidence.ref)
                allowed = await self.may_read(entry.author, caller, evidence)
                if not (kept_groups if allowed is None else allowed):
                    return {later.n for later in entries if later.n >= entry.n and later.type != "model_call"}
        return set()
