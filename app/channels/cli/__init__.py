"""The `conserje` command."""

import logging
import os
import sys

import typer

from app.channels.cli import data, documents, leave, office, runtime

app = typer.Typer(
    help="An employee assistant that cites its sources and writes nothing without approval.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for area in (documents, data, office, leave, runtime):
    app.add_typer(area.commands)


def main() -> None:
    debug = bool(os.environ.get("CONSERJE_DEBUG"))
    logging.basicConfig(level=logging.WARNING, handlers=[logging.StreamHandler() if debug else logging.NullHandler()])
    app(_options_last(sys.argv[1:]), prog_name="conserje")


def _options_last(arguments: list[str]) -> list[str]:
    """Accept `--json` and `--user` before the command's name as well as after it."""
    count = 0
    while count < len(arguments) and arguments[count].partition("=")[0] in ("--json", "--user"):
        count += 2 if arguments[count] == "--user" else 1
    rest = arguments[count:]
    end = rest.index("--") if "--" in rest else len(rest)
    return rest[:end] + arguments[:count] + rest[end:]
