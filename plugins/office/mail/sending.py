"""Sending mail and replying to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from plugins.base import Attempt, Caller, Finding, Origin, Pending, Prepared, Preview, Question, Receipt, Retry
from plugins.base.errors import InvalidInput, NoEffect, Refused
from plugins.language.lexicon import listed
from plugins.office import habits, wording
from plugins.office.context import Interrupted, OfficeAction, OfficeContext, by_code, labelled
from plugins.office.drafts import Letter, MailDraft, ReplyDraft
from plugins.office.editing import NO_BODY, NO_SUBJECT, require, typed_people
from plugins.office.finding import MAIL_EVIDENCE, names_a_mail, the_message
from plugins.office.mail.composing import attached, check_draft, compose, subject_for
from plugins.office.people import People, addresses, names_of, on_card
from plugins.office.records import Attachment, Person
from plugins.office.rules import MAX_SUBJECT
from plugins.office.writes import Mail
from plugins.text.phrases import Language, Phrase

SEND = Phrase("Send this mail", "Enviar este correo")
REPLY = Phrase("Send this reply", "Enviar esta respuesta")
LABELS = Phrase("From|To|Cc|Bcc|Subject|Body", "De|Para|Cc|Cco|Asunto|Texto")
WHO = Phrase("Who should I send it to?", "¿A quién se lo envío?")
UNLISTED = Phrase("{address} is not a person in the directory.", "{address} no es una persona del directorio.")
NO_TABLE = Phrase(
    "Nothing is attached: I can attach only a table from one of my answers.",
    "No lleva nada adjunto: solo puedo adjuntar una tabla de una de mis respuestas.",
)
ATTACHED = Phrase("Attachment", "Adjunto")
SAVE = Phrase("Save this draft", "Guardar este borrador")
KEEP = Phrase("Save the draft", "Guardar el borrador")
DISCARD = Phrase("Discard", "Descartar")
SAVED = Phrase(
    "“{subject}” is among your drafts. It has not been sent.", "«{subject}» está en tus borradores. No se ha enviado."
)
UNSAVED = Phrase("The draft was not saved. Approve it again.", "El borrador no se ha guardado. Apruébalo de nuevo.")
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
_FILES_ORIGIN: dict[bool, dict[str, Origin]] = {True: {"attachments": "finding"}, False: {}}


@dataclass(frozen=True)
class Readers:
    to: list[Person]
    cc: list[Person]
    bcc: list[Person] = field(default_factory=list)
    omitted: tuple[str, ...] = ()
    """What the card must say that it will not do."""

    @property
    def fields(self) -> dict[str, Any]:
        lists = {"to": addresses(self.to), "cc": addresses(self.cc), "bcc": addresses(self.bcc)}
        return lists | {"names": names_of(self.to + self.cc + self.bcc)}


class MailAction(OfficeAction[Draft, Mail]):
    exact = Mail
    guarded = ("to", "cc", "bcc", "reply_to")
    editable = ("to", "cc", "bcc", "subject", "body")

    def preview(self, arguments: Mail, caller: Caller, language: Language) -> Preview:
        warnings = (*self.warnings(arguments, caller, language), *self._unlisted(arguments, caller, language))
        heading = REPLY if arguments.reply_to else SEND
        return Preview(title=heading(language), fields=_fields(arguments, caller, language), warnings=warnings)

    async def completed(self, edited: Mail, context: OfficeContext) -> Mail:
        require(edited.subject, NO_SUBJECT, context)
        require(edited.body, NO_BODY, context)
        bcc = await typed_people(edited.bcc, context)
        to = [one for one in await typed_people(edited.to, context) if one.email not in addresses(bcc)]
        cc = [one for one in await typed_people(edited.cc, context) if one.email not in addresses(to + bcc)]
        return edited.model_copy(update=Readers(to, cc, bcc).fields)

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

    async def propose(self, draft: MailDraft, context: OfficeContext) -> Prepared[Mail]:
        if (pending := context.job.revises) and pending.tool in (SendMail.name, ReplyMail.name, SaveDraft.name):
            converts = (pending.tool == SaveDraft.name) != (self.name == SaveDraft.name)
            return await _revision(pending, draft, context, named=draft.to, subject=draft.subject, converts=converts)
        check_draft(context, draft.body, draft.subject)
        usual, missed = await _usual_copies(context)
        readers = await _readers(draft, context, Readers(await People(context).all(draft.to), usual))
        shared, files, lacking = _enclosed(draft, context.job.shared, context)
        body, origin = compose(context, draft.body, shared)
        subject = draft.subject or subject_for(body)
        mail = Mail(**readers.fields, subject=subject, body=body, attachments=files)
        origins = by_code(Mail) | {name: _source(getattr(readers, name), context) for name in ("to", "cc", "bcc")}
        origins |= {"body": origin, "subject": "model" if draft.subject else origin} | _FILES_ORIGIN[bool(files)]
        return Prepared(mail, origins, omitted=readers.omitted + missed + lacking)


class SaveDraft(SendMail):
    name = "save_draft"
    description = "Propose saving a mail among the employee's drafts, unsent."

    def preview(self, arguments: Mail, caller: Caller, language: Language) -> Preview:
        wording = {"title": SAVE(language), "confirm": KEEP(language), "dismiss": DISCARD(language)}
        return super().preview(arguments, caller, language).model_copy(update=wording)

    async def execute(self, arguments: Mail, attempt: Attempt) -> Receipt:
        with self.before_writing():
            saved = await self.office.saved(attempt)
        if not saved:
            self.recheck(arguments, attempt)
            saved = await self.office.save(arguments, attempt)
        return Receipt(reference=saved, summary=SAVED(attempt.language, subject=arguments.subject))

    async def reconcile(self, arguments: Mail, attempt: Attempt) -> Receipt | None:
        if saved := await self.office.saved(attempt):
            return Receipt(reference=saved, summary=SAVED(attempt.language, subject=arguments.subject))
        raise NoEffect.saying(UNSAVED, attempt.language)


class ReplyMail(MailAction[ReplyDraft]):
    name = "reply_mail"
    description = "Propose a reply to a received mail. Code finds the mail and its sender."
    arguments = ReplyDraft

    async def propose(self, draft: ReplyDraft, context: OfficeContext) -> Prepared[Mail]:
        pending, people = context.revised(self.name), People(context)
        old = Mail.model_validate(pending.arguments) if pending else None
        check_draft(context, draft.body, earlier=old.body if old else "")
        message = await the_message(draft, context, old.reply_to if old and not names_a_mail(draft) else None)
        others = [one for one in message.to + message.cc if draft.reply_all and one != context.caller.email]
        cc = [await people.at(one) for one in others]
        if pending and old and old.reply_to == message.id:
            return await _revision(pending, draft, context, copied=cc)
        answered = message.reply_to or (message.sender.email,)
        usual, missed = await _usual_copies(context)
        readers = await _readers(draft, context, Readers([await people.at(one) for one in answered], cc + usual))
        omitted = readers.omitted + missed
        if answered != (message.sender.email,):
            omitted += (REDIRECTED(context.language, sender=message.sender.email, people=", ".join(answered)),)
        # A reply to one sender never carries another's words.
        shared = [one for one in context.job.shared if not any(key.startswith(MAIL_EVIDENCE) for key in one.evidence)]
        if len(shared) < len(context.job.shared):
            omitted += (NO_QUOTES(context.language),)
        inline, files, lacking = _enclosed(draft, shared, context)
        if pending and old and not draft.body:
            body, origin, files = old.body, pending.origins["body"], files or old.attachments
        else:
            body, origin = compose(context, draft.body, inline, pending)
        subject = wording.one_line("Re: " + re.sub(r"(?i)^(?:re: ?)+", "", message.subject), MAX_SUBJECT)
        mail = Mail(**readers.fields, subject=subject, body=body, reply_to=message.id, attachments=files)
        origins = by_code(Mail) | {"body": origin} | _FILES_ORIGIN[bool(files)]
        return Prepared(mail, origins, pending.id if pending else None, omitted=omitted + lacking)


async def _revision(
    pending: Pending,
    draft: Letter,
    context: OfficeContext,
    *,
    named: Sequence[str] = (),
    subject: str = "",
    copied: Sequence[Person] = (),
    converts: bool = False,
) -> Prepared[Mail]:
    """The card with only what the draft names changed. `named` takes the place of its recipients.

    With `converts`, a mail to send becomes a draft, which answers no other, or a draft becomes a mail.
    """
    old, origins = Mail.model_validate(pending.arguments), by_code(Mail) | pending.origins
    check_draft(context, draft.body, subject, earlier=f"{old.subject}\n{old.body}")
    to, cc, bcc = (on_card(old, some) for some in (old.to, old.cc, old.bcc))
    known = to + cc + bcc
    before = Readers(await People(context, known).all(named) or to, [*cc, *copied], bcc)
    readers = await _readers(draft, context, before, known)
    shared, files, lacking = _enclosed(draft, context.job.shared, context)
    body, omitted = old.body, readers.omitted + (() if old.attachments else lacking)
    if draft.body not in ("", old.body) or context.job.shared:
        body, origins["body"] = compose(context, draft.body or old.body, shared, pending)
    if subject not in ("", old.subject):
        origins["subject"] = "model"
    elif old.subject == subject_for(old.body):
        subject, origins["subject"] = subject_for(body), origins["body"]
    contents = {"subject": subject or old.subject, "body": body, "attachments": files or old.attachments}
    new = old.model_copy(update=readers.fields | contents | ({"reply_to": None} if converts else {}))
    if new == old and not (omitted or draft.unsupported or converts):
        raise unchanged(context)
    origins |= {name: "directory" for name in readers.fields if getattr(new, name) != getattr(old, name)}
    return Prepared(new, origins | _FILES_ORIGIN[bool(files)], replaces=pending.id, omitted=omitted)


def unchanged(context: OfficeContext) -> Interrupted:
    question = Question(text=WHAT_CHANGE(context.language))
    return Interrupted(Retry(reason="That is the card as it stands. Give what changes.", otherwise=question))


async def _usual_copies(context: OfficeContext) -> tuple[list[Person], tuple[str, ...]]:
    """Those whom the employee always copies, and what the card must say of any who cannot be found."""
    found, missed = list[Person](), list[str]()
    for phrase in habits.copies(context.job.preferences):
        try:
            found += await typed_people([phrase], context)
        except InvalidInput:
            missed.append(NOT_COPIED(context.language, who=phrase))
    return found, tuple(missed)


async def _readers(draft: Letter, context: OfficeContext, before: Readers, known: Sequence[Person] = ()) -> Readers:
    """Who gets the mail and who a copy, once the draft's changes are made."""
    people, language, omitted = People(context, known), context.language, list[str]()
    copied, added, hidden = await people.all(draft.cc), await people.all(draft.add), await people.all(draft.bcc)
    removed = addresses(await people.all(draft.remove))
    # Someone who is to be hidden is never shown, whichever other field names them too.
    blind = hidden + [one for one in before.bcc if one.email not in removed + addresses(copied + added + before.to)]
    leaving = {*removed, *addresses(blind)}
    to = [one for one in before.to + added if one.email not in leaving]
    to = [one for one in to if one.email not in addresses(copied)] or to
    cc = [one for one in before.cc + copied if one.email not in leaving and one.email not in addresses(to)]
    if not to:
        raise Interrupted(Question(text=WHO(language)))
    if draft.send_at:
        context.choose("send_at", NOT_LATER(language, when=draft.send_at), {"now": ANYWAY(language)})
        omitted.append(AT_ONCE(language, when=draft.send_at))
    return Readers(to, cc, blind, tuple(omitted))


def _enclosed(
    draft: Letter, shared: Sequence[Finding], context: OfficeContext
) -> tuple[Sequence[Finding], tuple[Attachment, ...], tuple[str, ...]]:
    """What goes in the text, what goes as files, and what the card must say if nothing can."""
    if not draft.attach:
        return shared, (), ()
    rest, files = attached(shared)
    return rest, files, () if files else (NO_TABLE(context.language),)


def _fields(mail: Mail, caller: Caller, language: Language) -> tuple[tuple[str, str], ...]:
    readers = (labelled(mail, some) for some in (mail.to, mail.cc, mail.bcc))
    values = (f"{caller.name} <{caller.email}>", *readers, mail.subject, mail.body)
    rows = [
        *zip(LABELS(language).split("|"), values, strict=True),
        *((ATTACHED(language), _contents(file)) for file in mail.attachments),
        (THREAD(language), mail.reply_to and QUOTED(language)),
    ]
    return tuple((label, value) for label, value in rows if value)


def _contents(file: Attachment) -> str:
    return "\n".join([file.name, *(" | ".join(row) for row in (file.table.columns, *file.table.rows))])


def _source(people: list[Person], context: OfficeContext) -> Origin:
    typed = " ".join(context.job.words).lower()
    return "employee" if all(person.email in typed for person in people) else "directory"


def _receipt(mail: Mail, reference: str, attempt: Attempt) -> Receipt:
    people = listed(mail.recipients, attempt.language)
    return Receipt(reference=reference, summary=SENT(attempt.language, subject=mail.subject, people=people))
