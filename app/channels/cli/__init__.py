"""The `conserje` command."""

import atexit
import gc
import logging
import os
import sys

import typer

from app.channels.cli import (
    asking,
    audit,
    chat,
    data,
    deciding,
    doctor,
    documents,
    escalations,
    leave,
    memory,
    office,
    operating,
    people,
    runtime,
    serve,
    sources,
    teams,
)
from app.channels.cli.evals import team as evaluation

app = typer.Typer(
    help="An employee assistant that cites its sources and writes nothing without approval.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for area in (
    asking,
    chat,
    deciding,
    documents,
    sources,
    data,
    office,
    leave,
    escalations,
    evaluation,
    memory,
    serve,
    teams,
    people,
    audit,
    doctor,
    operating,
    runtime,
):
    app.add_typer(area.commands)


def main() -> None:
    debug = bool(os.environ.get("CONSERJE_DEBUG"))
    logging.basicConfig(level=logging.WARNING, handlers=[logging.StreamHandler() if debug else logging.NullHandler()])
    atexit.register(gc.freeze)  # a last collection would be a tenth of a quick command's time
    app(_options_last(sys.argv[1:]), prog_name="conserje")


def _options_last(arguments: list[str]) -> list[str]:
    """Accept `--json` and `--user` before a command's name, or a subcommand's, as well as after it."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    kept: list[str] = []
    moved: list[str] = []
    for position, argument in enumerate(arguments[:end]):
        common = argument.partition("=")[0] in ("--json", "--user") or arguments[position - 1 : position] == ["--user"]
        (moved if common else kept).append(argument)
    return kept + moved + arguments[end:]
