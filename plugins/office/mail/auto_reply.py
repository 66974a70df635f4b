"""Automatic replies. A mailbox has one setting, so the card shows what this replaces."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from plugins.base import Attempt, Caller, Origin, Prepared, Preview, Question, Receipt
from plugins.base.errors import InvalidInput, NoEffect, Refused
from plugins.language.calendar import DAY
from plugins.office import wording
from plugins.office.absence import Absence
from plugins.office.context import Interrupted, OfficeContext, OfficeWrite, by_code
from plugins.office.drafts import AutoReplyDraft
from plugins.office.mail.composing import check_draft
from plugins.office.mail.sending import unchanged
from plugins.office.records import Replies
from plugins.office.rules import LONGEST_EVENT, MAX_BODY
from plugins.office.timing import PARTS, at, last_day, one_day, read_when
from plugins.office.writes import AutoReply
from plugins.text.phrases import Language, Phrase

SET = Phrase("Set this automatic reply", "Activar esta respuesta automática")
TURN_OFF = Phrase("Turn off your automatic reply", "Desactivar tu respuesta automática")
LABELS = Phrase("Days|Message|Sent to", "Días|Mensaje|Se envía a")
COLLEAGUES = Phrase("Colleagues only", "Solo gente de la empresa")
EVERYONE = Phrase("Colleagues, and anyone outside the company", "Gente de la empresa y de fuera")
REPLACES = Phrase("Replaces", "Sustituye a")
CURRENT = Phrase("Now set", "La actual")
NOTHING_SET = Phrase("Nothing: you have none set", "Nada: no tienes ninguna activa")
ALWAYS = Phrase("On, with no end", "Activa, sin fecha de fin")
TO_OUTSIDERS = Phrase("To people outside the company: {message}", "Para gente de fuera: {message}")
FROM = Phrase("from {time:%H:%M} on the first day", "desde las {time:%H:%M} del primer día")
UNTIL = Phrase("until {time:%H:%M} on the last", "hasta las {time:%H:%M} del último")
USUAL = Phrase(
    "I am out of the office ({days}), and will reply when I am back.",
    "Estoy fuera de la oficina ({days}) y responderé a mi vuelta.",
)
DONE = Phrase("Your automatic reply is set: {days}.", "Tu respuesta automática queda programada: {days}.")
IS_OFF = Phrase("Your automatic reply is off.", "Tu respuesta automática está desactivada.")
WHICH_DAYS = Phrase("On which days should the automatic reply go?", "¿Qué días debe enviarse la respuesta automática?")
LAST_DAY = Phrase("Which is your last day away?", "¿Cuál es tu último día fuera?")
BACKWARDS = Phrase(
    "The last day must be on or after the first, and within a year of it.",
    "El último día no puede ser anterior al primero, ni estar a más de un año.",
)
PAST = Phrase("Those days have already passed. Choose later ones.", "Esos días ya han pasado. Elige otros posteriores.")
BAD_MESSAGE = Phrase(
    "The message must have from 1 to {limit} characters.", "El mensaje debe tener entre 1 y {limit} caracteres."
)
ONLY_INSIDE = Phrase(
    "This installation writes only to colleagues, so the reply cannot go outside the company.",
    "Esta instalación solo escribe a compañeros, así que la respuesta no puede salir de la empresa.",
)
CHANGED = Phrase(
    "Your automatic reply has changed since this was proposed. Ask again, to see what this would replace.",
    "Tu respuesta automática ha cambiado desde que se propuso esto. Pídelo de nuevo para ver qué sustituiría.",
)
INTERRUPTED = Phrase(
    "The mailbox did not confirm the change. Approve it again.",
    "El buzón no ha confirmado el cambio. Apruébalo de nuevo.",
)


class SetAutoReply(OfficeWrite[AutoReplyDraft, AutoReply]):
    name = "set_auto_reply"
    description = "Propose an out-of-office reply, or turning it off."
    arguments = AutoReplyDraft
    exact = AutoReply
    guarded = ("first_day", "last_day")
    editable = ("first_day", "last_day", "message", "outside", "enabled")

    async def propose(self, draft: AutoReplyDraft, context: OfficeContext) -> Prepared[AutoReply]:
        pending, language, today = context.revised(self.name), context.language, context.job.now.date()
        old = AutoReply.model_validate(pending.arguments) if pending else None
        check_draft(context, draft.message, earlier=old.message if old else "")
        days = Absence(first_day=today, last_day=today) if draft.off else _days(draft, old, context)
        worded = old.message if old and old.message != _usual(old, language) else ""
        reply = AutoReply(
            first_day=days.first_day,
            last_day=days.last_day,
            starts_midday=days.starts_midday or days.half == "afternoon",
            ends_midday=days.ends_midday or days.half == "morning",
            message=draft.message.strip() or worded,
            outside=bool(old and old.outside) if draft.outside is None else draft.outside,
            enabled=not draft.off,
            timezone=context.caller.timezone,
        )
        origin: Origin = "model" if reply.message else "code"
        reply = await self.completed(
            reply.model_copy(update={"message": reply.message or _usual(reply, language)}), context
        )
        if reply == old and not draft.unsupported:
            raise unchanged(context)
        # Only one can stand, so a newer card takes the place of any other.
        standing = next((card.id for card in context.job.pending if card.tool == self.name), None)
        return Prepared(reply, by_code(AutoReply) | {"message": origin}, standing, self.lapses(reply))

    async def completed(self, edited: AutoReply, context: OfficeContext) -> AutoReply:
        """The usual message names the days, so it follows them."""
        current = await self._current(context.caller, context.job.now)
        if not (edited.enabled or current):
            raise InvalidInput(IS_OFF(context.language))
        card = context.revised(self.name)
        old = AutoReply.model_validate(card.arguments) if card else edited
        usual = (_usual(edited, one) for one in ("en", "es") if edited.message == _usual(old, one))
        return edited.model_copy(update={"replaces": current, "message": next(usual, edited.message.strip())})

    def check(self, write: AutoReply, caller: Caller, now: datetime, language: Language) -> None:
        if not write.enabled:
            return
        if not 0 <= (write.last_day - write.first_day).days <= LONGEST_EVENT.days or write.last_day.year > 9000:
            raise InvalidInput(BACKWARDS(language))
        if write.last_day < now.date() or _period(write)[1] <= max(now, _period(write)[0]):
            raise InvalidInput(PAST(language))
        if not 0 < len(write.message) <= MAX_BODY:
            raise InvalidInput(BAD_MESSAGE(language, limit=MAX_BODY))
        if write.outside and not self.rules.external:
            raise InvalidInput(ONLY_INSIDE(language))

    def lapses(self, write: AutoReply) -> datetime | None:
        return _period(write)[1] if write.enabled and date.min < write.last_day < date.max else None

    def preview(self, arguments: AutoReply, caller: Caller, language: Language) -> Preview:
        current = _shown(arguments.replaces, ZoneInfo(arguments.timezone), language)
        if not arguments.enabled:
            return Preview(title=TURN_OFF(language), fields=((CURRENT(language), current),))
        values = (
            _when(arguments, language),
            arguments.message,
            (EVERYONE if arguments.outside else COLLEAGUES)(language),
        )
        fields = (*zip(LABELS(language).split("|"), values, strict=True), (REPLACES(language), current))
        return Preview(title=SET(language), fields=fields)

    async def execute(self, arguments: AutoReply, attempt: Attempt) -> Receipt:
        with self.before_writing():
            current = await self._current(attempt.caller, attempt.now)
        if not _holds(arguments, current, attempt.now):
            self.recheck(arguments, attempt)
            if current not in (arguments.replaces, None):
                raise Refused.saying(CHANGED, attempt.language)
            await self.office.set_replies(attempt.caller, _wanted(arguments, attempt.now))
        return _receipt(arguments, attempt)

    async def reconcile(self, arguments: AutoReply, attempt: Attempt) -> Receipt | None:
        if _holds(arguments, await self._current(attempt.caller, attempt.now), attempt.now):
            return _receipt(arguments, attempt)
        raise NoEffect.saying(INTERRUPTED, attempt.language)

    async def _current(self, caller: Caller, now: datetime) -> Replies | None:
        replies = await self.office.replies(caller)
        return None if replies and replies.end and replies.end <= now else replies


def _days(draft: AutoReplyDraft, old: AutoReply | None, context: OfficeContext) -> Absence:
    if draft.while_away:
        return Absence.of(context)
    if not (draft.first_day or draft.last_day or draft.back):
        if old and old.enabled:
            return Absence.model_validate(old.model_dump())
        raise Interrupted(Question(text=WHICH_DAYS(context.language)))
    when = read_when(context, day=draft.first_day)
    if when.clock or when.minutes or (draft.first_day and not (when.days or when.part)):
        raise Interrupted(Question(text=WHICH_DAYS(context.language)))
    given, today = one_day(when, context), context.job.requested_at.date()
    first = max(given.first, min(today, given.last)) if given else old.first_day if old else today
    last = given.last if given else first
    if draft.last_day:
        last = last_day(draft.last_day, first, LAST_DAY, context)
    elif draft.back:
        back = read_when(context, day=draft.back, near=given)
        if not (day := one_day(back, context)) or day.first <= first:
            raise Interrupted(Question(text=LAST_DAY(context.language)))
        last = min(last, day.first - DAY) if last > first else day.first - DAY
    elif old and given and given.first == given.last and old.first_day < old.last_day and first <= old.last_day:
        last = old.last_day
    if first == last:
        return Absence(first_day=first, last_day=last, half=when.part)
    return Absence(first_day=first, last_day=last, starts_midday=when.part == "afternoon")


def _period(reply: AutoReply) -> tuple[datetime, datetime]:
    zone, noon = ZoneInfo(reply.timezone), PARTS["morning"][1]
    start = at(reply.first_day, noon if reply.starts_midday else time(0), zone)
    return start, at(reply.last_day, noon, zone) if reply.ends_midday else at(reply.last_day + DAY, time(0), zone)


def _wanted(reply: AutoReply, now: datetime) -> Replies | None:
    """Graph takes no period that has begun."""
    if not reply.enabled:
        return None
    start, end = _period(reply)
    start = max(start, now.replace(microsecond=0))
    return Replies(message=reply.message, outside_message=reply.message * reply.outside, start=start, end=end)


def _holds(reply: AutoReply, current: Replies | None, now: datetime) -> bool:
    """Texts come back through HTML, which keeps no spacing."""
    wanted = _wanted(reply, now)
    if not (wanted and wanted.start and current and current.start):
        return wanted == current
    texts = [(one.message.split(), one.outside_message.split()) for one in (wanted, current)]
    return (
        texts[0] == texts[1]
        and current.end == wanted.end
        and max(current.start, now.replace(microsecond=0)) == wanted.start
    )


def _usual(reply: AutoReply, language: Language) -> str:
    return USUAL(language, days=_when(reply, language))


def _when(reply: AutoReply, language: Language) -> str:
    noon = PARTS["morning"][1]
    halves = (
        phrase(language, time=noon)
        for phrase, half in ((FROM, reply.starts_midday), (UNTIL, reply.ends_midday))
        if half
    )
    return ", ".join([wording.days(reply.first_day, reply.last_day, language), *halves])


def _shown(replies: Replies | None, zone: ZoneInfo, language: Language) -> str:
    if replies is None:
        return NOTHING_SET(language)
    period = ALWAYS(language)
    if replies.start and replies.end:
        whole = {one.astimezone(zone).time() for one in (replies.start, replies.end)} == {time(0)}
        period = wording.period(replies.start, replies.end, zone, language, whole)
    outside = TO_OUTSIDERS(language, message=replies.outside_message) if replies.outside_message else ""
    return "\n".join(filter(None, [period, replies.message, outside]))


def _receipt(reply: AutoReply, attempt: Attempt) -> Receipt:
    summary = DONE(attempt.language, days=_when(reply, attempt.language)) if reply.enabled else IS_OFF(attempt.language)
    return Receipt(reference=attempt.key, summary=summary)
