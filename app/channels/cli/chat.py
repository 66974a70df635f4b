"""`chat`: one conversation, with a prompt for each proposal."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

import typer

from app.channels.cli.asking import ConversationId, watcher
from app.channels.cli.deciding import typed
from app.channels.cli.shell import User, run
from app.channels.cli.terminal import harmless, note
from app.channels.cli.views import print_answer, proposal_text

if TYPE_CHECKING:
    from app.core.results import Answer, Proposal
    from app.wiring.installation import Installation

commands = typer.Typer()
_YES = ("y", "yes", "s", "si", "sí", "a", "approve")
_NO = ("n", "no", "r", "reject")
_QUIT = ("/quit", "/exit", "/salir", "quit", "exit", "salir")


@commands.command()
def chat(conversation: ConversationId = None, user: User = None) -> None:
    """Talk, and decide on each proposal as it comes."""
    run(lambda installation: _Chat(installation, user, conversation).go(), False)


@dataclass
class _Chat:
    installation: Installation
    user: str | None
    conversation: str | None
    last_run: str | None = None
    typed_ahead: str | None = None
    """A message typed where a decision was asked for, such as "make it shorter"."""

    async def go(self) -> None:
        from app.core.failures import explain

        caller = await self.installation.caller(self.user)
        if self.conversation:
            await self.installation.assistant.runs.conversation(caller.id, self.conversation)
        note(f"Conserje · {caller.email} · /new starts afresh, /dispute hands the last answer to a person, /quit ends")
        while (text := self.typed_ahead or await self._read("\n» ")) is not None and text.lower() not in _QUIT:
            self.typed_ahead = None
            try:
                await self._handle(text)
            except Exception as error:
                self._clear()
                note(f"Error: {explain(error)}")

    async def _handle(self, text: str) -> None:
        assistant, caller = self.installation.assistant, await self.installation.caller(self.user)
        if text == "/new":
            self.conversation = None
        elif text.startswith("/dispute") and self.last_run:
            escalation = await assistant.dispute(caller, self.last_run, text.removeprefix("/dispute"))
            print(f"Your question, its answer and your note went to {escalation.group}.")
        elif text:
            await self._show(await assistant.ask(caller, text, self.conversation, watcher=watcher(self.installation)))

    async def _show(self, answer: Answer) -> None:
        self.conversation, self.last_run = answer.conversation_id, answer.run_id
        self._clear()
        print_answer(answer, hints=False)
        for proposal in answer.proposals:
            if self.typed_ahead is None:
                await self._decide(proposal)

    async def _decide(self, proposal: Proposal) -> None:
        assistant, caller = self.installation.assistant, await self.installation.caller(self.user)
        reply = (
            await self._read(f"\n{harmless(proposal.preview.title)}: [y]es, [n]o, FIELD=VALUE, or Enter for later? ")
            or ""
        )
        if reply.lower() in (*_YES, *_NO):
            decision = await assistant.decide(caller, proposal.id, reply.lower() in _YES)
            self._clear()
            print(harmless(proposal_text(decision)))
            if decision.continued:
                await self._show(decision.continued)
        elif "=" in reply and reply.partition("=")[0].partition(".")[0] in proposal.arguments:
            edited = await assistant.approvals.edit(caller, proposal.id, typed([reply], proposal))
            print(harmless(proposal_text(edited)))
            await self._decide(edited)
        elif reply:
            self.typed_ahead = reply
        else:
            print(f"Kept: conserje approve {proposal.id}")

    async def _read(self, prompt: str) -> str | None:
        """A line, or None at the end of input. It is read off the loop, which keeps connections alive meanwhile."""
        import asyncio
        import threading

        loop = asyncio.get_running_loop()
        line: asyncio.Future[str] = loop.create_future()
        self._clear()
        print(prompt, end="", flush=True)
        # A daemon thread, so that Ctrl-C does not wait for a line.
        threading.Thread(
            target=lambda: loop.call_soon_threadsafe(line.set_result, sys.stdin.readline()), daemon=True
        ).start()
        text = await line
        if not sys.stdin.isatty():
            print(harmless(text.rstrip()))
        return text.strip() if text else None

    def _clear(self) -> None:
        from app.channels.cli.progress import TerminalProgress

        if isinstance(progress := self.installation.resources.progress, TerminalProgress):
            progress.clear()
