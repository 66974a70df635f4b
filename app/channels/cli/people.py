"""`people`: the employee records that sign-in maps to. Access to the database is what authorises these commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.shell import Json, operate, show

if TYPE_CHECKING:
    from app.core.views import Account

commands = typer.Typer()
people = typer.Typer(help="List, import and deactivate employees.")
commands.add_typer(people, name="people")


@people.callback(invoke_without_command=True)
def by_default(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_people(as_json)


@people.command("list")
def list_people(as_json: Json = False) -> None:
    """List every employee."""
    found = operate(lambda operations: operations.accounts(), as_json)
    show(found, as_json, lambda: "\n".join(map(_line, found)) or "There is nobody. Run `conserje people import FILE`.")


@people.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="CSV or XLSX, with a column `email`.", readable=False)],
    complete: Annotated[bool, typer.Option("--complete", help="Deactivate whoever the file leaves out.")] = False,
    as_json: Json = False,
) -> None:
    """Add or update employees. Other columns: name, groups, office, time zone, language, active, object id."""
    done = operate(
        lambda operations: operations.import_people(file.name, file.read_bytes(), complete=complete), as_json
    )
    text = f"{done.added} added, {done.updated} updated, {done.unchanged} unchanged, {done.deactivated} deactivated."
    show(done, as_json, lambda: text + (f"\nIgnored: {', '.join(done.ignored)}." if done.ignored else ""))


@people.command()
def deactivate(email: str, as_json: Json = False) -> None:
    """End someone's access at once, on every replica. Their history stays until it is purged or erased."""
    _set_active(email, False, as_json)


@people.command()
def activate(email: str, as_json: Json = False) -> None:
    """Give access back."""
    _set_active(email, True, as_json)


@people.command()
def unlink(email: str, as_json: Json = False) -> None:
    """Forget which Entra account someone is. The next to sign in with their address becomes them."""
    linked = operate(lambda operations: operations.unlink(email), as_json)
    show(
        {"email": email, "unlinked": linked},
        as_json,
        lambda: f"{email} {'is no longer' if linked else 'was not'} linked.",
    )


def _set_active(email: str, active: bool, as_json: bool) -> None:
    operate(lambda operations: operations.set_active(email, active), as_json)
    show({"email": email, "active": active}, as_json, lambda: f"{email} is {'active' if active else 'inactive'}.")


def _line(person: Account) -> str:
    notes = [person.office, *sorted(person.groups or ()), "" if person.active else "inactive"]
    return f"{person.email}  {person.name}  {', '.join(filter(None, notes))}".rstrip()
