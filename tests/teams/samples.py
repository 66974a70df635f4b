"""Proposals and answers, with text that would be markup if anything read it so."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from app.core.results import Answer, Proposal
from plugins.base import Preview

MADRID = ZoneInfo("Europe/Madrid")
PAGE = "https://conserje.example.com/#/runs/r1"
MARKUP = "**bold** [pay](https://example.net) ![](http://127.0.0.1/x) <b>x</b> {{DATE(2027-01-01T00:00:00Z, LONG)}}"
MAIL = {"to": ["ana@example.com"], "cc": [], "subject": "Q3 report", "body": "Hello Ana,\n\nIt is ready.\n\nElena"}
MEETING = {
    "subject": "Review",
    "start": "2027-03-26T09:00:00Z",
    "end": "2027-03-26T09:30:00Z",
    "attendees": ["ana@example.com", "luis@example.com"],
    "room": None,
    "online": True,
}
LEAVE = {"first_day": "2027-04-05", "last_day": "2027-04-05", "half": "morning", "note": ""}


def proposal(arguments=MAIL, *, warnings=(), **fields):
    values = {name: ", ".join(value) if isinstance(value, list) else str(value) for name, value in arguments.items()}
    shown = tuple((name.capitalize(), value) for name, value in values.items() if value)
    usual = {
        "id": "p1",
        "tool": "send_mail",
        "arguments": arguments,
        "origins": {},
        "preview": Preview(title="Send this mail", fields=shown, warnings=warnings),
        "editable": tuple(arguments),
        "expires_at": datetime(2027, 3, 25, 12, tzinfo=UTC),
        "specialist": "actions",
        "run_id": "r1",
        "conversation_id": "c1",
        "language": "en",
    }
    return Proposal(**usual | fields)


def answer(text, **fields):
    return Answer(run_id="r1", conversation_id="c1", status="answered", answer=text, language="en", **fields)
