"""Putting a mail's text together: the employee's words or a model's draft, then findings, then a signature."""

import re
from collections.abc import Sequence

from plugins.base import Origin, Retry
from plugins.language.lengths import plain
from plugins.language.phrases import Phrase
from plugins.office import dictation
from plugins.office.desk import Desk
from plugins.office.dialogue import Input, Interrupted
from plugins.office.records import Person

WHAT = Phrase("What should the mail say?", "¿Qué quieres que diga el correo?")

FORMAL = re.compile(r"\b(?:formal(?:ly|mente)?|polite|professional|profesional|educad[oa])\b")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_LINK = re.compile(r"(?:https?://|www\.)[^\s<>\"]*[\w/]", re.IGNORECASE)


def check_draft(desk: Desk, *drafts: str | None, earlier: str = "") -> None:
    """A model adds no link of its own, and never retypes a finding's figures."""
    text, own = "\n".join(filter(None, drafts)), "\n".join([*desk.talk.messages, *desk.talk.job.preferences, earlier])
    if any(link not in own for link in _LINK.findall(text)):
        raise Interrupted(Retry(reason="Leave out every link that the employee did not give."))
    if desk.talk.thread.inputs and set(_FIGURE.findall(drafts[0] or "")) - set(_FIGURE.findall(own)):
        raise Interrupted(Retry(reason="Leave the figures and dates out of the body. Code adds the findings below it."))


async def compose(
    desk: Desk, text: str, origin: Origin, findings: Sequence[Input], readers: Sequence[Person], head: str
) -> tuple[str, Origin]:
    """The whole body and where it came from. `head` is the part of the request that may ask for a tone."""
    if not text.strip() and not findings:
        text, origin = await desk.talk.text(WHAT(desk.language)), "employee"
    body = "\n\n".join(filter(None, [text.strip(), *(finding.statement for finding in findings)]))
    if origin != "model" and FORMAL.search(plain(head)):
        body = as_letter(body, readers, desk)
    elif (name := dictation.signature(desk.talk.job.preferences)) and name not in body.splitlines()[-1]:
        body = f"{body}\n\n{name}"
    return body, "finding" if findings and not (text.strip() and origin == "model") else origin


def as_letter(body: str, readers: Sequence[Person], desk: Desk) -> str:
    writer = dictation.signature(desk.talk.job.preferences) or desk.caller.name
    return dictation.formal(body, [person.name.split()[0] for person in readers if person.name], writer, desk.language)
