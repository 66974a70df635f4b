"""What every command shares: its options, progress, output and errors.

Command modules import the rest of Conserje inside their functions, so that `--help` stays instant.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from app.channels.cli.terminal import harmless, note

if TYPE_CHECKING:
    from app.wiring.installation import Installation
    from app.wiring.operations import Operations

T = TypeVar("T")
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
User = Annotated[str | None, typer.Option("--user", metavar="EMAIL", help="Who is asking.")]


def run(work: Callable[[Installation], Awaitable[T]], as_json: bool) -> T:
    """Open the installation and do the work. A failure becomes one line and exit status 1."""
    import asyncio

    from app.channels.cli.progress import TerminalProgress
    from app.settings import load_settings
    from app.wiring.installation import open_installation

    async def opened() -> T:
        with TerminalProgress() as progress:
            async with open_installation(load_settings(), progress) as installation:
                return await work(installation)

    with reporting_errors(as_json):
        return asyncio.run(opened())


@contextmanager
def reporting_errors(as_json: bool) -> Iterator[None]:
    from app.core.failures import explain

    try:
        yield
    except (typer.Exit, typer.Abort):
        raise
    except Exception as error:
        failure = explain(error)
        if as_json:
            print_json({"error": {"code": failure.code, "message": str(failure)}})
        else:
            note(f"Error: {failure}")
        raise typer.Exit(1) from error


def operate(work: Callable[[Operations], Awaitable[T]], as_json: bool) -> T:
    """`run`, for an operator's command."""

    def begin(installation: Installation) -> Awaitable[T]:
        from app.wiring.operations import Operations

        return work(Operations(installation))

    return run(begin, as_json)


def show(value: Any, as_json: bool, text: Callable[[], str]) -> None:
    """Print the value as JSON, or else its text."""
    if as_json:
        print_json(value)
    else:
        print(harmless(text()))


def print_json(value: Any) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(value), ensure_ascii=sys.stdout.encoding.lower() != "utf-8", indent=2))
