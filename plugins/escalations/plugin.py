"""The one tool, `ask_person`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from pydantic import Field

from plugins.base import (
    Action,
    Attempt,
    Briefing,
    Call,
    Caller,
    Draft,
    Job,
    Option,
    Origin,
    Outcome,
    Plugin,
    Prepared,
    Preview,
    Question,
    Receipt,
    Record,
    Retry,
    narrow,
)
from plugins.base.errors import InvalidInput, Refused
from plugins.escalations.groups import Group
from plugins.text.phrases import Language, Phrase
from plugins.text.words import words

ASK_PERSON = "ask_person"
MAX_TEXT = 8000
MAX_SUBJECT = 80

TITLE = Phrase("Send this to {group}", "Enviar esto a {group}")
LABELS = Phrase("To|From|Subject|Message", "Para|De|Asunto|Mensaje")
BY_MAIL = Phrase("{group}, by mail to {address}", "{group}, por correo a {address}")
WHICH = Phrase("Who should get it?", "¿A quién se lo envío?")
NO_SUCH = Phrase("Choose one of these groups: {groups}.", "Elige uno de estos grupos: {groups}.")
EMPTY = Phrase("Write what you need.", "Escribe lo que necesitas.")
TOO_LONG = Phrase("That is too long to send. Say it in fewer words.", "Es demasiado largo. Dilo con menos palabras.")
NOBODY = Phrase(
    "Conserje knows nobody in {group} yet, so this may go unread. Tell them another way too.",
    "Conserje aún no conoce a nadie de {group}, así que puede que no lo lean. Avísales también por otra vía.",
)
CHANGED = Phrase(
    "That group has changed since this was proposed. Ask again.", "Ese grupo ha cambiado. Pídelo de nuevo."
)
OPENED = Phrase("Sent to {group}. You'll get their reply here.", "Enviado a {group}. Recibirás aquí su respuesta.")
MAILED = Phrase(
    "Sent to {group} at {address}. Their reply will reach your mailbox.",
    "Enviado a {group}, a {address}. Su respuesta llegará a tu correo.",
)


class RequestDraft(Draft):
    group: str = Field(default="", max_length=200, description="Whom they named, or else whose subject it is.")
    text: str = Field(default="", max_length=MAX_TEXT, description="Leave it out to send their message as it stands.")


class Request(Record):
    group: str
    text: str = Field(max_length=MAX_TEXT)
    mail: str | None = None
    staffed: bool = True

    @property
    def subject(self) -> str:
        line = " ".join(self.text.split())
        return line if len(line) <= MAX_SUBJECT else line[: MAX_SUBJECT - 1].rstrip() + "…"


class Delivery(Protocol):
    async def is_staffed(self, group: str) -> bool: ...

    async def send(self, request: Request, attempt: Attempt) -> str:
        """At most once for the attempt's key. Returns the escalation's id, or the mail's."""

    async def trace(self, request: Request, attempt: Attempt) -> str | None:
        """After an interrupted `send`, as `Action.reconcile`."""


@dataclass
class AskPerson(Action[RequestDraft, Request]):
    groups: Mapping[str, Group]
    delivery: Delivery

    name = ASK_PERSON
    description = "Propose a request or a ticket for one of the company's groups."
    arguments = RequestDraft
    exact = Request
    editable = ("group", "text")

    async def prepare(self, draft: RequestDraft, job: Job) -> Prepared[Request] | Outcome:
        old = Request.model_validate(job.revises.arguments) if job.revises else None
        if (group := self._named(draft.group or (old.group if old else ""))) is None:
            options = (Option(label=one.name(job.language), changes={"group": k}) for k, one in self.groups.items())
            question = Question(text=WHICH(job.language), options=tuple(options))
            return Retry(reason=f"The group is one of: {', '.join(self.groups)}.", otherwise=question)
        text, origin = _text(draft, job)
        if len(text) > MAX_TEXT:
            return Question(text=TOO_LONG(job.language))
        return Prepared(await self._request(group, text), {"text": origin, "mail": "code", "staffed": "code"})

    async def review(self, arguments: Request, job: Job) -> Prepared[Request]:
        if (group := self._named(arguments.group)) is None:
            known = ", ".join(one.name(job.language) for one in self.groups.values())
            raise InvalidInput(NO_SUCH(job.language, groups=known))
        if not arguments.text.strip():
            raise InvalidInput(EMPTY(job.language))
        return Prepared(await self._request(group, arguments.text.strip()), {})

    def preview(self, arguments: Request, caller: Caller, language: Language) -> Preview:
        group, address = self._called(arguments, language), arguments.mail
        to = BY_MAIL(language, group=group, address=address) if address else group
        values = (to, f"{caller.name} <{caller.email}>", address and arguments.subject, arguments.text)
        rows = zip(LABELS(language).split("|"), values, strict=True)
        return Preview(
            title=TITLE(language, group=group),
            fields=tuple((label, value) for label, value in rows if value),
            warnings=() if arguments.staffed else (NOBODY(language, group=group),),
        )

    async def execute(self, arguments: Request, attempt: Attempt) -> Receipt:
        if arguments.group not in self.groups or self.groups[arguments.group].mail != arguments.mail:
            raise Refused.saying(CHANGED, attempt.language)
        return self._receipt(arguments, await self.delivery.send(arguments, attempt), attempt.language)

    async def reconcile(self, arguments: Request, attempt: Attempt) -> Receipt | None:
        sent = await self.delivery.trace(arguments, attempt)
        return self._receipt(arguments, sent, attempt.language) if sent else None

    def _named(self, name: str) -> str | None:
        spellings = ((key, (key, group.name.en, group.name.es)) for key, group in self.groups.items())
        return next((key for key, names in spellings if words(name) in map(words, names)), None)

    def _called(self, request: Request, language: Language) -> str:
        return self.groups[request.group].name(language) if request.group in self.groups else request.group

    async def _request(self, group: str, text: str) -> Request:
        mail = self.groups[group].mail
        return Request(group=group, text=text, mail=mail, staffed=bool(mail) or await self.delivery.is_staffed(group))

    def _receipt(self, request: Request, reference: str, language: Language) -> Receipt:
        phrase = MAILED if request.mail else OPENED
        summary = phrase(language, group=self._called(request, language), address=request.mail)
        return Receipt(reference=reference, summary=summary)


def _text(draft: RequestDraft, job: Job) -> tuple[str, Origin]:
    text, origin = draft.text.strip(), None
    if not text and job.revises:
        text, origin = str(job.revises.arguments["text"]), job.revises.origins["text"]
    text = text or (job.asked.request if job.asked else job.words[-1])
    if job.shared:
        return "\n\n".join([text, *(finding.for_others or finding.statement for finding in job.shared)]), "finding"
    said = all(any(line in message for message in job.words) for line in text.splitlines())
    # A button's draft comes with no conversation.
    return text, origin or ("employee" if said or not job.words else "model")


class Escalating(Plugin):
    def __init__(self, groups: Mapping[str, Group], delivery: Delivery) -> None:
        self.groups = groups
        self.actions = (AskPerson(groups, delivery),)

    @property
    def listing(self) -> str:
        """The groups, as a model reads them."""
        return "\n".join(
            f"{key} ({' / '.join(dict.fromkeys([group.name.en, group.name.es]))}): {', '.join(group.subjects)}"
            for key, group in self.groups.items()
        )

    async def begin(self, job: Job, call: Call) -> Briefing:
        offer = narrow(RequestDraft, group=list(self.groups))
        return Briefing(background=f"Groups:\n{self.listing}", offers={ASK_PERSON: offer})
