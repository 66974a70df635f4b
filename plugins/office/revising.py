"""Changing a mail that awaits approval: "make it more formal and cc my manager"."""

import re

from plugins.base import Pending, Prepared
from plugins.language.lengths import plain
from plugins.language.phrases import Phrase
from plugins.office.addressing import Addressing
from plugins.office.composing import FORMAL, as_letter, check_draft
from plugins.office.desk import Desk
from plugins.office.dictation import OPENING, dictated
from plugins.office.drafts import MailDraft
from plugins.office.parties import Party
from plugins.office.recipients import addresses, names_of
from plugins.office.records import Person
from plugins.office.writes import Mail

INSTEAD = Phrase("What should it say instead?", "¿Qué quieres que diga en su lugar?")

_ALSO = re.compile(r"\b(?:also|too|as well|add|include|tambien|ademas|anade|agrega|incluye)\b")
_REWORKS = re.compile(
    r"(?:(?:and|y|please|no|actually|mejor),? )*(?:make it|hazlo|change|cambia|add|anade|remove|quita)\b"
)
_RETITLES = re.compile(r"\b(?:subject|asunto)(?: line)?:? (?:(?:to|a|por|should be|is|sea) )?[\"“«']?(.+?)[\"”»']?\.?$")


def is_revision(said: Addressing, desk: Desk) -> bool:
    """A request with both a recipient and a message of its own is a new mail."""
    if _REWORKS.match(plain(said.text)):
        return True
    if said.to:
        return desk.talk.thread.follows and not desk.talk.thread.inputs and not dictated(said.head, said.rest).body
    return desk.talk.thread.follows or bool(said.cc)


async def revised(pending: Pending, draft: MailDraft, said: Addressing, desk: Desk) -> Prepared[Mail]:
    old, origins = Mail.model_validate(pending.arguments), dict(pending.origins)
    check_draft(desk, draft.body, draft.subject, earlier=f"{old.subject}\n{old.body}")
    to, cc = await _readdressed(old, draft, said, desk)
    people = {"to": addresses(to), "cc": addresses(cc, addresses(to)), "names": names_of(to + cc)}
    flat, own = plain(said.text), dictated(said.head, said.rest).body if OPENING.search(plain(said.rest)) else ""
    retitled = _RETITLES.search(flat)
    subject = draft.subject or (said.text[slice(*retitled.span(1))] if retitled else old.subject)
    body = draft.body or old.body
    if own and not (draft.body or retitled):
        body = f"{body}\n\n{own}" if _ALSO.search(plain(said.head)) else own
    if not draft.body and FORMAL.search(plain(said.text.removesuffix(said.rest if own else ""))):
        body = as_letter(body, to, desk)
    new = old.model_copy(update={**people, "subject": subject, "body": body})
    if new == old and not (said.to or said.cc):
        new = old.model_copy(update={"body": await desk.talk.text(INSTEAD(desk.language))})
    origins |= {name: "directory" for name in people if getattr(new, name) != getattr(old, name)}
    origins |= {name: "model" for name in ("subject", "body") if getattr(draft, name)}
    return Prepared(new, origins, replaces=pending.id)


async def _readdressed(old: Mail, draft: MailDraft, said: Addressing, desk: Desk) -> tuple[list[Person], list[Person]]:
    to, cc = ([Person(email=one, name=old.names.get(one, "")) for one in group] for group in (old.to, old.cc))
    settle, known = desk.people.settle, to + cc
    if draft.to:
        to = await settle(await desk.people.pointed(draft.to, known))
    elif said.to and not old.reply_to:
        to = (to if _ALSO.search(plain(said.text)) else []) + await settle(said.to)
    cc += await settle(await desk.people.pointed(draft.cc, known) if draft.cc else said.cc)
    return _without(to, said.dropped), _without(cc, said.dropped)


def _without(people: list[Person], dropped: list[Party]) -> list[Person]:
    leaving = {person.email for party in dropped for person in party.options}
    return [person for person in people if person.email not in leaving]
