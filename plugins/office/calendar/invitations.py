"""Answering an invitation: to a meeting, to one occurrence or to a whole series."""

from dataclasses import replace
from datetime import datetime
from typing import get_args

from plugins.base import Attempt, Caller, Handle, Notice, Option, Prepared, Preview, Question, Receipt
from plugins.base.errors import InvalidInput, NoEffect, Refused
from plugins.office import wording
from plugins.office.absence import Absence
from plugins.office.calendar import cards
from plugins.office.calendar.changes import CHANGED, described
from plugins.office.calendar.meetings import INTERRUPTED
from plugins.office.context import Interrupted, OfficeAction, OfficeContext, by_code
from plugins.office.drafts import ResponseDraft
from plugins.office.finding import NO_EVENT, Meant, event_line, search_events, the_event
from plugins.office.mail.composing import check_draft
from plugins.office.people import names_of
from plugins.office.reads import stated
from plugins.office.records import Event, Response
from plugins.office.writes import Rsvp
from plugins.text.phrases import Language, Phrase

MAX_CARDS = 12
MAX_COMMENT = 2000

TITLES = {
    "accept": Phrase("Accept this invitation", "Aceptar esta invitación"),
    "tentative": Phrase("Accept this invitation tentatively", "Aceptar esta invitación provisionalmente"),
    "decline": Phrase("Decline this invitation", "Rechazar esta invitación"),
}
BUTTONS = {
    "accept": Phrase("Accept the invitation", "Aceptar la invitación"),
    "tentative": Phrase("Accept tentatively", "Aceptar provisionalmente"),
    "decline": Phrase("Decline the invitation", "Rechazar la invitación"),
}
DONE = {
    "accept": Phrase("accepted", "aceptado"),
    "tentative": Phrase("tentatively accepted", "aceptado provisionalmente"),
    "decline": Phrase("declined", "rechazado"),
}
LATER = Phrase("Answer later", "Responder más tarde")
COMMENT = Phrase("Comment", "Comentario")
ANSWERED = Phrase("You have {done} “{subject}”: {when}.", "Has {done} «{subject}»: {when}.")
HAS_ANSWERED = Phrase("{name} has {done} “{subject}”: {when}.", "{name} ha {done} «{subject}»: {when}.")
GONE = Phrase("“{subject}” is no longer in your calendar: {when}.", "«{subject}» ya no está en tu calendario: {when}.")
ALREADY = Phrase("You have already {done} that invitation.", "Ya has {done} esa invitación.")
WHICH_WAY = Phrase("What is your answer to the invitation?", "¿Qué respondes a la invitación?")
WHICH_DAYS = Phrase("The invitations of which days?", "¿Las invitaciones de qué días?")
OWN = Phrase(
    "You organise that meeting, so there is no invitation to answer. I can move it or cancel it.",
    "Esa reunión la organizas tú, así que no hay invitación que responder. Puedo moverla o cancelarla.",
)
NONE_LEFT = Phrase(
    "You have no invitation to answer in that time.", "No tienes invitaciones que responder en ese tiempo."
)
STILL_OWN = Phrase(
    "You organise these, so they stay until you ask me to move or cancel them:",
    "Estas las organizas tú, así que siguen en pie hasta que me pidas moverlas o cancelarlas:",
)
NO_CARD = Phrase("These invitations have no card yet:", "Estas invitaciones aún no tienen tarjeta:")
LONG = Phrase(
    "A comment may have {limit} characters. Shorten it.", "Un comentario admite {limit} caracteres. Acórtalo."
)


class RespondEvent(OfficeAction[ResponseDraft, Rsvp]):
    name = "respond_event"
    description = "Propose accepting or declining an invitation from someone else."
    arguments = ResponseDraft
    exact = Rsvp
    guarded = ("event", "organizer", "start", "end")
    editable = ("response", "comment")

    async def propose(self, draft: ResponseDraft, context: OfficeContext) -> Prepared[Rsvp]:
        pending, language = context.revised(self.name), context.language
        old = Rsvp.model_validate(pending.arguments) if pending else None
        check_draft(context, draft.comment, earlier=old.comment if old else "")
        if (response := draft.response or (old.response if old else None)) is None:
            options = (Option(label=label(language), changes={"response": way}) for way, label in BUTTONS.items())
            raise Interrupted(Question(text=WHICH_WAY(language), options=tuple(options)))
        if draft.each or draft.while_away:
            return await self._each(draft, response, context)
        meant = await the_event(draft, context, old, invited=True)
        if meant.event.mine:
            raise InvalidInput(OWN(language))
        # A comment belongs to the answer that it was given for.
        comment = draft.comment or (old.comment if old and old.response == response else "")
        prepared = _prepared(meant, response, comment, context)
        await self.completed(prepared.arguments, context)
        return replace(prepared, replaces=pending.id) if pending else prepared

    async def _each(self, draft: ResponseDraft, response: Response, context: OfficeContext) -> Prepared[Rsvp]:
        """A card for each invitation. The answer names the meetings that get none."""
        language = context.language
        if draft.while_away:
            events = await self.office.events(context.caller, *Absence.of(context).period(context))
        elif not (draft.day or draft.time):
            raise Interrupted(Question(text=WHICH_DAYS(language)))
        elif (found := await search_events(draft, context)).titled or found.partly:
            events = found.events
        else:
            raise InvalidInput(NO_EVENT(language))
        events = [one for one in events if one.end > context.job.now]
        open_ones = [one for one in events if not one.mine and one.response != response]
        carded = [one for one in open_ones if self._may_answer(one, context.caller)][:MAX_CARDS]
        listed = {
            STILL_OWN: [one for one in events if one.mine and one.attendees and response == "decline"],
            NO_CARD: [one for one in open_ones if one not in carded],
        }
        lines = [] if open_ones else [NONE_LEFT(language)]
        for lead, some in listed.items():
            lines += [lead(language), *(event_line(one, context) for one in some)] if some else []
        handles = [Handle(kind="event", ref=one.id) for some in listed.values() for one in some]
        said = stated("calendar", "\n".join(lines), handles=handles) if lines else None
        if said and not carded:
            raise Interrupted(said)
        first, *others = (_prepared(Meant(one), response, draft.comment, context) for one in carded)
        return replace(first, others=tuple(others), stated=said)

    def _may_answer(self, event: Event, caller: Caller) -> bool:
        return self.rules.external or not self.rules.outsiders([event.organizer.email], caller)

    async def completed(self, edited: Rsvp, context: OfficeContext) -> Rsvp:
        """Since the answer is new, the calendar can later show whether it was given."""
        event = await self.office.event(context.caller, edited.target)
        if event and event.response == edited.response:
            raise InvalidInput(ALREADY(context.language, done=DONE[edited.response](context.language)))
        return edited

    def check(self, write: Rsvp, caller: Caller, now: datetime, language: Language) -> None:
        self.rules.check_outsiders(write.recipients, caller, language)
        if len(write.comment) > MAX_COMMENT:
            raise InvalidInput(LONG(language, limit=MAX_COMMENT))

    def lapses(self, write: Rsvp) -> datetime:
        return write.end

    def preview(self, arguments: Rsvp, caller: Caller, language: Language) -> Preview:
        comment = ((COMMENT(language), arguments.comment),) if arguments.comment else ()
        return Preview(
            title=TITLES[arguments.response](language),
            fields=cards.fields(arguments, language) + comment,
            warnings=tuple(self.warnings(arguments, caller, language)),
            confirm=BUTTONS[arguments.response](language),
            dismiss=LATER(language),
        )

    async def execute(self, arguments: Rsvp, attempt: Attempt) -> Receipt:
        with self.before_writing():
            event = await self.office.event(attempt.caller, arguments.target)
        if receipt := self._found(arguments, event, attempt):
            return receipt
        if event is None or not (arguments.series or (event.start, event.end) == (arguments.start, arguments.end)):
            raise Refused.saying(CHANGED, attempt.language)
        self.recheck(arguments, attempt)
        await self.office.respond(attempt.caller, event, arguments.response, arguments.comment)
        return self._receipt(ANSWERED, arguments, attempt)

    async def reconcile(self, arguments: Rsvp, attempt: Attempt) -> Receipt | None:
        if receipt := self._found(arguments, await self.office.event(attempt.caller, arguments.target), attempt):
            return receipt
        raise NoEffect.saying(INTERRUPTED, attempt.language)

    def _found(self, answer: Rsvp, event: Event | None, attempt: Attempt) -> Receipt | None:
        """Outlook drops a meeting that is declined, as it does one that is cancelled, so that proves only so much."""
        if event is None:
            return self._receipt(GONE, answer, attempt) if answer.response == "decline" else None
        return self._receipt(ANSWERED, answer, attempt) if event.response == answer.response else None

    def _receipt(self, phrase: Phrase, answer: Rsvp, attempt: Attempt) -> Receipt:
        def worded(sentence: Phrase, language: Language) -> str:
            when = wording.zoned(answer.start, answer.end, attempt.caller.zone, language, answer.all_day)
            values = {"done": DONE[answer.response](language), "subject": answer.subject, "name": attempt.caller.name}
            return sentence(language, when=cards.WHOLE(language).lower() if answer.series else when, **values)

        news = {one: f"{worded(HAS_ANSWERED, one)}\n{answer.comment}".strip() for one in get_args(Language)}
        notices = (Notice(recipient=answer.organizer, text=news),) if self.rules.announce and phrase is ANSWERED else ()
        return Receipt(reference=answer.target, summary=worded(phrase, attempt.language), notices=notices)


def _prepared(meant: Meant, response: Response, comment: str, context: OfficeContext) -> Prepared[Rsvp]:
    event = meant.event
    fields = described(event, context) | {"attendees": (), "room": None, "names": names_of([event.organizer])}
    fields |= {"organizer": event.organizer.email, "series": event.series if meant.whole else None}
    answer = Rsvp.model_validate(fields | {"response": response, "comment": comment.strip()})
    # Two cards for one invitation could each be approved.
    same = (
        card.id
        for card in context.job.pending
        if card.tool == RespondEvent.name and Rsvp.model_validate(card.arguments).target == answer.target
    )
    origins = by_code(Rsvp)
    origins["response"] = "employee"
    if comment:
        origins["comment"] = "model"
    return Prepared(answer, origins, next(same, None), event.end)
