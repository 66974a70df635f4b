"""How often a mail or meeting request ends in the right proposal, or in a fitting question."""

import secrets
import tomllib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import asyncpg

from app.core.results import Answer, Proposal
from app.wiring.installation import Installation
from app.wiring.resources import open_store
from plugins.base import Record
from plugins.base.errors import ConserjeError, InvalidInput, Misconfigured
from plugins.text.words import mentions

CASES = Path(__file__).parent / "sets" / "actions.toml"
NOW = datetime(2027, 3, 24, 8, tzinfo=UTC)

Verdict = Literal["right", "wrong", "wrong_person"]


class Case(Record):
    text: str
    tool: str | None = None
    to: frozenset[str] = frozenset()
    cc: frozenset[str] = frozenset()
    says: tuple[str, ...] = ()
    start: str = ""
    day: str = ""
    minutes: int | None = None
    room: bool = False
    asks: tuple[str, ...] = ()


def cases(path: Path) -> list[Case]:
    try:
        return [Case(**case) for case in tomllib.loads(path.read_text(encoding="utf-8"))["cases"]]
    except (ValueError, LookupError, TypeError) as error:
        raise InvalidInput(f"{path} is not a list of labelled requests. Write it like {CASES}.") from error


def verdict(case: Case, answer: Answer) -> Verdict:
    if any(_people(one, "to", "attendees", "cc") - case.to - case.cc for one in answer.proposals):
        return "wrong_person"
    if answer.proposals:
        return "right" if len(answer.proposals) == 1 and _fits(case, answer.proposals[0]) else "wrong"
    asked = answer.status == "needs_input" and case.asks and all(mentions(answer.answer, word) for word in case.asks)
    return "right" if asked else "wrong"


def _people(proposal: Proposal, *fields: str) -> frozenset[str]:
    arguments: dict[str, Any] = proposal.arguments
    return frozenset(address for field in fields for address in arguments.get(field, ()))


def _fits(case: Case, proposal: Proposal) -> bool:
    arguments: dict[str, Any] = proposal.arguments
    if (proposal.tool, _people(proposal, "to", "attendees"), _people(proposal, "cc")) != (case.tool, case.to, case.cc):
        return False
    if "start" not in arguments:
        return all(mentions(arguments["body"], words) for words in case.says)
    length = datetime.fromisoformat(arguments["end"]) - datetime.fromisoformat(arguments["start"])
    timed = arguments["start"].startswith(case.start or case.day) and case.minutes in (
        None,
        length.total_seconds() / 60,
    )
    return bool(timed) and bool(arguments["room"]) == case.room


async def evaluate(installation: Installation, path: Path | None = None) -> dict[str, Any]:
    """Whole runs, routing included, in a sample company of their own."""
    chosen, results = list(enumerate(cases(path or CASES), 1)), list[dict[str, Any]]()
    async with _scratch(installation) as scratch:
        for number, case in chosen:
            installation.resources.progress("Asking", len(results), len(chosen))
            results.append({"number": number, "text": case.text, **await _ask(scratch, case)})
    verdicts = [result["verdict"] for result in results]
    return {
        "requests": len(results),
        "right": verdicts.count("right"),
        "wrong_person": verdicts.count("wrong_person"),
        "model_calls": sum(result.get("model_calls", 0) for result in results),
        "cases": results,
    }


async def _ask(scratch: Installation, case: Case) -> dict[str, Any]:
    try:
        answer = await scratch.assistant.ask(await scratch.caller(), case.text)
    except ConserjeError as error:
        return {"verdict": "wrong", "answer": str(error)}
    return {
        "verdict": verdict(case, answer),
        "answer": answer.answer,
        "proposals": [{one.tool: one.arguments} for one in answer.proposals],
        "model_calls": answer.usage.model_calls,
        "seconds": answer.usage.seconds,
    }


@asynccontextmanager
async def _scratch(installation: Installation) -> AsyncIterator[Installation]:
    """The same models over a database that is dropped afterwards, with the local office and a fixed clock."""
    real, name = installation.resources, f"conserje_eval_{secrets.token_hex(4)}"
    try:
        await real.pool.execute(f"CREATE DATABASE {name}")
    except asyncpg.InsufficientPrivilegeError as error:
        raise Misconfigured(
            "This evaluation makes a database of its own. Run it without CONSERJE_DATABASE_URL."
        ) from error
    url = urlsplit(real.database_url)._replace(path=f"/{name}").geturl()
    sample = {"sample": True, "tenant_id": None, "client_id": None, "data_url": None, "external_recipients": True}
    try:
        async with open_store(url) as pool, AsyncExitStack() as stack:
            settings = real.settings.model_copy(update=sample)
            resources = replace(real, settings=settings, database_url=url, pool=pool, stack=stack, clock=lambda: NOW)
            scratch = Installation(resources, installation.runtime)
            scratch.models = installation.models
            yield scratch
    finally:
        await real.pool.execute(f"DROP DATABASE {name} WITH (FORCE)")
