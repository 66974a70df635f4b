"""Asking: `ask`, `plan`, `trace`, `history`, `export` and `rate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.shell import Json, User, print_json, run, show
from app.channels.cli.views import print_answer, trace_text

if TYPE_CHECKING:
    from app.core.contracts import Plan
    from app.core.results import Answer, Entry, Exchange
    from app.core.turn import Step, Watcher
    from app.core.views import Heading
    from app.wiring.installation import Installation

commands = typer.Typer()
ConversationId = Annotated[str | None, typer.Option("--conversation", metavar="ID", help="Continue this conversation.")]


def watcher(installation: Installation) -> Watcher:
    def watch(step: Step) -> None:
        if step.activity not in ("started", "finished"):
            installation.resources.progress(f"{step.agent}: {step.activity.replace('_', ' ')}")

    return watch


@commands.command()
def ask(text: str, conversation: ConversationId = None, user: User = None, as_json: Json = False) -> None:
    """Ask a question, or ask for something to be done."""

    async def work(installation: Installation) -> Answer:
        caller = await installation.caller(user)
        return await installation.assistant.ask(caller, text, conversation, watcher=watcher(installation))

    answer = run(work, as_json)
    if as_json:
        print_json(answer)
    else:
        print_answer(answer)


@commands.command()
def plan(text: str, conversation: ConversationId = None, user: User = None, as_json: Json = False) -> None:
    """Show who would do what, and run nothing."""

    async def work(installation: Installation) -> Plan:
        return await installation.assistant.plan(await installation.caller(user), text, conversation)

    made = run(work, as_json)
    lines = [
        f"{task.id} {task.specialist}: {task.goal}\n   {task.reason}"
        + (f" After {', '.join(task.needs)}." if task.needs else "")
        + (f" May propose {', '.join(task.writes)}." if task.writes else "")
        for task in made.tasks
    ]
    show(made, as_json, lambda: "\n".join(lines) or "No specialist is needed.")


@commands.command()
def trace(run_id: str, user: User = None, as_json: Json = False) -> None:
    """Show everything that happened in a run, as a tree."""

    async def work(installation: Installation) -> list[Entry]:
        return await installation.assistant.archive.trace(await installation.caller(user), run_id)

    entries = run(work, as_json)
    show({"entries": entries}, as_json, lambda: trace_text(entries))


@commands.command()
def history(
    conversation: Annotated[str | None, typer.Argument(metavar="[CONVERSATION]")] = None,
    user: User = None,
    as_json: Json = False,
) -> None:
    """List your conversations, or show one."""

    async def listing(installation: Installation) -> list[Heading]:
        return await installation.assistant.runs.conversations((await installation.caller(user)).id)

    async def one(installation: Installation) -> list[Exchange]:
        return await installation.assistant.history(await installation.caller(user), conversation or "")

    if conversation is None:
        headings = run(listing, as_json)
        lines = [f"{item.id}  {item.updated_at:%Y-%m-%d %H:%M}  {' '.join(item.title.split())}" for item in headings]
        return show(headings, as_json, lambda: "\n".join(lines) or "No conversations.")
    exchanges = run(one, as_json)
    lines = [f"» {item.question}\n\n{item.answer.answer if item.answer else '(no answer)'}" for item in exchanges]
    show(exchanges, as_json, lambda: "\n\n".join(lines))


@commands.command()
def export(run_id: str, citation: int, path: Path, user: User = None, as_json: Json = False) -> None:
    """Save all the rows behind an answer's citation, as .csv or .xlsx."""

    async def work(installation: Installation) -> None:
        from app.channels.cli.data import save_export
        from plugins.base.errors import NotFound

        answer = (await installation.assistant.archive.exchange(await installation.caller(user), run_id)).answer
        if not (sql := next((c.sql for c in (answer.citations if answer else ()) if c.n == citation), None)):
            raise NotFound(f"Run {run_id} has no query as citation {citation}. Use the number in brackets.")
        await save_export(installation, user, sql, path)

    run(work, as_json)
    show({"path": str(path)}, as_json, lambda: f"Saved {path}.")


@commands.command()
def rate(
    run_id: str,
    helpful: Annotated[bool, typer.Option("--up/--down", help="Whether the answer helped.")],
    comment: Annotated[str | None, typer.Option(help="What was right or wrong.")] = None,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Give an answer a thumbs up or down."""

    async def work(installation: Installation) -> None:
        await installation.assistant.rate(await installation.caller(user), run_id, helpful, comment)

    run(work, as_json)
    show({"run_id": run_id, "helpful": helpful}, as_json, lambda: "Thank you.")
