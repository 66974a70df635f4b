"""Looking at mail and the calendar, and signing in to Microsoft 365."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.channels.cli.shell import Json, User, reporting_errors, run, show
from app.channels.cli.terminal import note

if TYPE_CHECKING:
    from app.wiring.installation import Installation
    from plugins.base import Caller
    from plugins.office.records import Event, Folder, Message

commands = typer.Typer()

Limit = Annotated[int, typer.Option(min=1, max=1000, help="How many of the newest mails.")]
MailFolder = Annotated[Path | None, typer.Option("--export", metavar="FOLDER", help="Also write each as a .eml file.")]


@commands.command()
def outbox(limit: Limit = 100, export: MailFolder = None, user: User = None, as_json: Json = False) -> None:
    """List the mail that has been sent for the user, oldest first."""
    _list_mail("sent", limit, export, user, as_json)


@commands.command()
def inbox(limit: Limit = 20, export: MailFolder = None, user: User = None, as_json: Json = False) -> None:
    """List the user's inbox, oldest first."""
    _list_mail("inbox", limit, export, user, as_json)


@commands.command()
def drafts(limit: Limit = 100, export: MailFolder = None, user: User = None, as_json: Json = False) -> None:
    """List the user's drafts, oldest first."""
    _list_mail("drafts", limit, export, user, as_json)


@commands.command()
def agenda(
    days: Annotated[int, typer.Option(min=1, max=366, help="How many days, from today.")] = 14,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write them as a .ics file.")] = None,
    user: User = None,
    as_json: Json = False,
) -> None:
    """List the user's coming meetings."""

    async def work(installation: Installation) -> tuple[Caller, list[Event]]:
        from datetime import timedelta

        from app.wiring.office import office

        caller, resources = await installation.caller(user), installation.resources
        start = resources.clock().astimezone(caller.zone).replace(hour=0, minute=0, second=0, microsecond=0)
        events = await (await office(resources)).events(caller, start, start + timedelta(days=days))
        if export:
            from plugins.office.export import as_ics

            _write(export, as_ics(events, caller.zone, resources.clock()))
        return caller, events

    caller, events = run(work, as_json)
    show(events, as_json, lambda: "\n".join(_event_text(event, caller) for event in events) or "No meetings.")


@commands.command()
def login(as_json: Json = False) -> None:
    """Sign in to Microsoft 365 with a code, so that mail and meetings are your real ones."""
    with reporting_errors(as_json):
        from app.local.login import Login
        from app.settings import load_settings

        email = Login(load_settings()).sign_in(note)
    show({"user": email}, as_json, lambda: f"Signed in as {email}.")


@commands.command()
def logout(as_json: Json = False) -> None:
    """Erase this home's Microsoft 365 tokens."""
    with reporting_errors(as_json):
        from app.local.login import sign_out
        from app.settings import load_settings

        email = sign_out(load_settings())
    show({"user": email}, as_json, lambda: f"Signed out {email}." if email else "Nobody was signed in.")


def _list_mail(folder: Folder, limit: int, export: Path | None, user: str | None, as_json: bool) -> None:
    async def work(installation: Installation) -> tuple[Caller, list[Message]]:
        from app.wiring.office import office
        from plugins.office.records import MailQuery

        caller = await installation.caller(user)
        messages = await (await office(installation.resources)).messages(caller, MailQuery(folder=folder, limit=limit))
        if export:
            _export_mail(messages, export)
        return caller, messages[::-1]

    caller, messages = run(work, as_json)
    listing = [_mail_json(message) for message in messages]
    show(listing, as_json, lambda: "\n\n".join(_mail_text(message, caller) for message in messages) or "No mail.")


def _export_mail(messages: list[Message], folder: Path) -> None:
    from plugins.office.export import as_eml, stable_name

    folder.mkdir(parents=True, exist_ok=True)
    for message in messages:
        _write(folder / f"{message.at:%Y-%m-%d}-{stable_name(message.id)}.eml", as_eml(message))


def _write(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)


def _mail_json(message: Message) -> dict[str, Any]:
    return {"from": message.sender.email, **message.model_dump(mode="json", exclude={"sender"})}


def _mail_text(message: Message, caller: Caller) -> str:
    from textwrap import indent

    from plugins.office.wording import moment, one_line

    headers = {
        "Date": moment(message.at, caller.zone, "en"),
        "From": message.sender.label,
        "To": ", ".join(message.to),
        "Cc": ", ".join(message.cc),
        "Bcc": ", ".join(message.bcc),
        "Subject": message.subject,
        "Attached": ", ".join(one.name for one in message.attachments),
    }
    lines = [f"{name}: {one_line(value, 1000)}" for name, value in headers.items() if value]
    return "\n".join([*lines, indent(message.body, "    ")])


def _event_text(event: Event, caller: Caller) -> str:
    from plugins.office.wording import one_line, period

    people = (event.organizer, *event.attendees, event.room)
    others = ", ".join(one.name or one.email for one in people if one and one.email != caller.email)
    subject = one_line(f"{event.subject} ({others})" if others else event.subject, 200)
    return f"{period(event.start, event.end, caller.zone, 'en', event.all_day)}  {subject}"
