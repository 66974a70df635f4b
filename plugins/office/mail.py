"""Sending mail and replying to it."""

import re
from collections.abc import Sequence
from typing import TypeVar

from plugins.base import Attempt, Caller, Origin, Pending, Prepared, Preview, Question, Receipt, Retry
from plugins.base.errors import InvalidInput, Refused
from plugins.language.phrases import Language, Phrase
from plugins.office import habits, wording
from plugins.office.composing import check_draft, compose, subject_for
from plugins.office.desk import Desk, Interrupted, OfficeAction, by_code, labelled
from plugins.office.drafts import Letter, MailDraft, ReplyDraft
from plugins.office.editing import NO_BODY, NO_SUBJECT, require, typed_people
from plugins.office.finding import MAIL_EVIDENCE, names_a_mail, the_message
from plugins.office.people import People, addresses, names_of, on_card
from plugins.office.records import Person
from plugins.office.rules import MAX_SUBJECT
from plugins.office.writes import Mail

SEND = Phrase("Send this mail", "Enviar este correo")
REPLY = Phrase("Send this reply", "Enviar esta respuesta")
LABELS = Phrase("From|To|Cc|Subject|Body", "De|Para|Cc|Asunto|Texto")
WHO = Phrase("Who should I send it to?", "¿A quién se lo envío?")
UNLISTED = Phrase("{address} is not a person in the directory.", "{address} no es una persona del directorio.")
NO_BLIND = Phrase(
    "I cannot send blind copies (Bcc), so this mail will not go to {who}.",
    "No puedo enviar copias ocultas (Bcc), así que este correo no le llegará a {who}.",
)
NOT_LATER = Phrase(
    "I cannot schedule a mail for “{when}”: it goes as soon as you approve it. Shall I prepare it anyway?",
    "No puedo programar un correo para «{when}»: sale en cuanto lo apruebas. ¿Lo preparo de todos modos?",
)
ANYWAY = Phrase("Yes, prepare it", "Sí, prepáralo")
AT_ONCE = Phrase(
    "It goes as soon as you approve it, and not at “{when}”.", "Sale en cuanto lo apruebes, y no «{when}»."
)
NO_QUOTES = Phrase(
    "A reply does not carry the text of other mails.", "Una respuesta no lleva el texto de otros correos."
)
NOT_COPIED = Phrase(
    "You prefer to copy “{who}”, but the directory does not tell me who that is.",
    "Prefieres poner en copia a «{who}», pero el directorio no me dice quién es.",
)
WHAT_CHANGE = Phrase("What should I change?", "¿Qué quieres que cambie?")
SENT = Phrase("Sent “{subject}” to {people}.", "He enviado «{subject}» a {people}.")
REDIRECTED = Phrase(
    "{sender} sent the mail, and asks for replies to go to {people}.",
    "El correo es de {sender}, que pide que las respuestas vayan a {people}.",
)
THREAD = Phrase("Thread", "Hilo")
QUOTED = Phrase("Outlook quotes the mail that this answers", "Outlook cita el correo al que responde")
GONE = Phrase(
    "The mail that this answers is no longer in your mailbox. Ask for a new mail instead.",
    "El correo al que responde ya no está en tu buzón. Pide un correo nuevo.",
)

Draft = TypeVar("Draft", MailDraft, ReplyDraft)


class MailAction(OfficeAction[Draft, Mail]):
    exact = Mail
    guarded = ("to", "cc", "reply_to")
    editable = ("to", "cc", "subject", "body")

    def preview(self, arguments: Mail, caller: Caller, language: Language) -> Preview:
        warnings = (*self.warnings(arguments, caller, language), *self._unlisted(arguments, caller, language))
        heading = REPLY if arguments.reply_to else SEND
        return Preview(title=heading(language), fields=_fields(arguments, caller, language), warnings=warnings)

    async def completed(self, edited: Mail, desk: Desk) -> Mail:
        require(edited.subject, NO_SUBJECT, desk)
        require(edited.body, NO_BODY, desk)
        to = await typed_people(edited.to, desk)
        cc = [one for one in await typed_people(edited.cc, desk) if one.email not in addresses(to)]
        return edited.model_copy(update={"to": addresses(to), "cc": addresses(cc), "names": names_of(to + cc)})

    def _unlisted(self, mail: Mail, caller: Caller, language: Language) -> list[str]:
        known = {*mail.names, *self.rules.outsiders(mail.recipients, caller)}
        return [UNLISTED(language, address=one) for one in mail.recipients if one not in known]

    async def execute(self, arguments: Mail, attempt: Attempt) -> Receipt:
        with self.before_writing():
            if sent := await self.office.sent(attempt):
                return _receipt(arguments, sent, attempt)
            self.recheck(arguments, attempt)
            await self.recheck_people(arguments, attempt)
            if arguments.reply_to and await self.office.message(attempt.caller, arguments.reply_to) is None:
                raise Refused.saying(GONE, attempt.language)
        return _receipt(arguments, await self.office.send(arguments, attempt), attempt)

    async def reconcile(self, arguments: Mail, attempt: Attempt) -> Receipt | None:
        sent = await self.office.trace(attempt)
        return _receipt(arguments, sent, attempt) if sent else None


class SendMail(MailAction[MailDraft]):
    name = "send_mail"
    description = "Propose a new mail from the employee."
    arguments = MailDraft

    async def propose(self, draft: MailDraft, desk: Desk) -> Prepared[Mail]:
        if pending := desk.revised(self.name) or desk.revised(ReplyMail.name):
            return await _revision(pending, draft, desk, named=draft.to, subject=draft.subject)
        check_draft(desk, draft.body, draft.subject)
        usual, missed = await _usual_copies(desk)
        to, cc, omitted = await _readers(draft, desk, await People(desk).all(draft.to), usual)
        body, origin = compose(desk, draft.body, desk.job.shared)
        subject = draft.subject or subject_for(body)
        mail = Mail(to=addresses(to), cc=addresses(cc), subject=subject, body=body, names=names_of(to + cc))
        origins = by_code(Mail) | {"to": _source(to, desk), "cc": _source(cc, desk), "body": origin}
        origins["subject"] = "model" if draft.subject else origin
        return Prepared(mail, origins, omitted=omitted + missed)


class ReplyMail(MailAction[ReplyDraft]):
    name = "reply_mail"
    description = "Propose a reply to a received mail. Code finds the mail and its sender."
    arguments = ReplyDraft

    async def propose(self, draft: ReplyDraft, desk: Desk) -> Prepared[Mail]:
        pending, people = desk.revised(self.name), People(desk)
        old = Mail.model_validate(pending.arguments) if pending else None
        check_draft(desk, draft.body, earlier=old.body if old else "")
        message = await the_message(draft, desk, old.reply_to if old and not names_a_mail(draft) else None)
        others = [one for one in message.to + message.cc if draft.reply_all and one != desk.caller.email]
        cc = [await people.at(one) for one in others]
        if pending and old and old.reply_to == message.id:
            return await _revision(pending, draft, desk, copied=cc)
        answered = message.reply_to or (message.sender.email,)
        usual, missed = await _usual_copies(desk)
        to, cc, omitted = await _readers(draft, desk, [await people.at(one) for one in answered], cc + usual)
        omitted += missed
        if answered != (message.sender.email,):
            omitted += (REDIRECTED(desk.language, sender=message.sender.email, people=", ".join(answered)),)
        # A reply to one sender never carries another's words.
        shared = [one for one in desk.job.shared if not any(key.startswith(MAIL_EVIDENCE) for key in one.evidence)]
        if len(shared) < len(desk.job.shared):
            omitted += (NO_QUOTES(desk.language),)
        if pending and old and not draft.body:
            body, origin = old.body, pending.origins["body"]
        else:
            body, origin = compose(desk, draft.body, shared, pending)
        subject = wording.one_line("Re: " + re.sub(r"(?i)^(?:re: ?)+", "", message.subject), MAX_SUBJECT)
        mail = Mail(
            to=addresses(to), cc=addresses(cc), subject=subject, body=body, names=names_of(to + cc), reply_to=message.id
        )
        return Prepared(mail, by_code(Mail) | {"body": origin}, pending.id if pending else None, omitted=omitted)


async def _revision(
    pending: Pending,
    draft: Letter,
    desk: Desk,
    *,
    named: Sequence[str] = (),
    subject: str = "",
    copied: Sequence[Person] = (),
) -> Prepared[Mail]:
    """The card with only what the draft names changed. `named` takes the place of its recipients."""
    old, origins = Mail.model_validate(pending.arguments), dict(pending.origins)
    check_draft(desk, draft.body, subject, earlier=f"{old.subject}\n{old.body}")
    to, cc = on_card(old, old.to), on_card(old, old.cc)
    readers = await People(desk, to + cc).all(named) or to
    to, cc, omitted = await _readers(draft, desk, readers, [*cc, *copied], to + cc)
    body = old.body
    if draft.body not in ("", old.body) or desk.job.shared:
        body, origins["body"] = compose(desk, draft.body or old.body, desk.job.shared, pending)
    if subject not in ("", old.subject):
        origins["subject"] = "model"
    elif old.subject == subject_for(old.body):
        subject, origins["subject"] = subject_for(body), origins["body"]
    people = {"to": addresses(to), "cc": addresses(cc), "names": names_of(to + cc)}
    new = old.model_copy(update={**people, "subject": subject or old.subject, "body": body})
    if new == old and not (omitted or draft.unsupported):
        raise unchanged(desk)
    origins |= {name: "directory" for name in people if getattr(new, name) != getattr(old, name)}
    return Prepared(new, origins, replaces=pending.id, omitted=omitted)


def unchanged(desk: Desk) -> Interrupted:
    question = Question(text=WHAT_CHANGE(desk.language))
    return Interrupted(Retry(reason="That is the card as it stands. Give what changes.", otherwise=question))


async def _usual_copies(desk: Desk) -> tuple[list[Person], tuple[str, ...]]:
    """Those whom the employee always copies, and what the card must say of any who cannot be found."""
    found, missed = list[Person](), list[str]()
    for phrase in habits.copies(desk.job.preferences):
        try:
            found += await typed_people([phrase], desk)
        except InvalidInput:
            missed.append(NOT_COPIED(desk.language, who=phrase))
    return found, tuple(missed)


async def _readers(
    draft: Letter, desk: Desk, to: list[Person], cc: list[Person], known: Sequence[Person] = ()
) -> tuple[list[Person], list[Person], tuple[str, ...]]:
    """Who gets the mail and who a copy, and what the card must say that it will not do."""
    people, language, omitted = People(desk, known), desk.language, list[str]()
    copied, blind = await people.all(draft.cc), await people.all(draft.bcc)
    # Someone who was to be hidden is never shown, whichever other field names them too.
    leaving = set(addresses(blind + await people.all(draft.remove)))
    to = [one for one in to + await people.all(draft.add) if one.email not in leaving]
    to = [one for one in to if one.email not in addresses(copied)] or to
    cc = [one for one in cc + copied if one.email not in leaving and one.email not in addresses(to)]
    if not to:
        raise Interrupted(Question(text=WHO(language)))
    if blind:
        omitted.append(NO_BLIND(language, who=wording.listed((one.name or one.email for one in blind), language)))
    if draft.send_at:
        desk.choose("send_at", NOT_LATER(language, when=draft.send_at), {"now": ANYWAY(language)})
        omitted.append(AT_ONCE(language, when=draft.send_at))
    return to, cc, tuple(omitted)


def _fields(mail: Mail, caller: Caller, language: Language) -> tuple[tuple[str, str], ...]:
    values = (
        f"{caller.name} <{caller.email}>",
        labelled(mail, mail.to),
        labelled(mail, mail.cc),
        mail.subject,
        mail.body,
    )
    rows = [
        *zip(LABELS(language).split("|"), values, strict=True),
        (THREAD(language), mail.reply_to and QUOTED(language)),
    ]
    return tuple((label, value) for label, value in rows if value)


def _source(people: list[Person], desk: Desk) -> Origin:
    typed = " ".join(desk.job.words).lower()
    return "employee" if all(person.email in typed for person in people) else "directory"


def _receipt(mail: Mail, reference: str, attempt: Attempt) -> Receipt:
    people = wording.listed(mail.recipients, attempt.language)
    return Receipt(reference=reference, summary=SENT(attempt.language, subject=mail.subject, people=people))
