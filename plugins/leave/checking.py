"""From a draft to dates that the HR system has checked, asking on the way for whatever is missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from pydantic import ValidationError

from plugins.base import Foreign, Job, Option, Question, Record, Retry, State, Stated
from plugins.language.calendar import DAY, WEEK, monday
from plugins.language.days import ImpossibleDate
from plugins.leave import wording
from plugins.leave.contract import MAX_SPAN_DAYS, Check, CheckQuery, Span
from plugins.leave.drafts import DaysDraft
from plugins.leave.system import Stop, System
from plugins.leave.wishes import FIELDS, HALF_DAY, Unread, Wish, in_weeks, joined, revise, weekdays
from plugins.text.phrases import Phrase

SUGGESTIONS = 3
WEEKS_TRIED = 8
MAX_SPANS = 8

WHEN = Phrase("Which days would you like off?", "¿Qué días quieres librar?")
FROM_WHEN = Phrase("From which day?", "¿Desde qué día?")
UNTIL_WHEN = Phrase("Until which day?", "¿Hasta qué día?")
HOW_LONG = Phrase("How many days would you like off?", "¿Cuántos días quieres librar?")
NO_DAYS = Phrase(
    "That leaves no days to request. Which days would you like off?",
    "Así no queda ningún día que pedir. ¿Qué días quieres librar?",
)
WHICH = Phrase("Which do you mean?", "¿A qué fechas te refieres?")
WHICH_HALF = Phrase(
    "Leave is taken in whole or half days. The morning or the afternoon?",
    "Las vacaciones se piden por días enteros o medios días. ¿Por la mañana o por la tarde?",
)
EXACTLY = Phrase(
    "A half day, or a stretch with a gap, needs its dates. Which days exactly?",
    "Un medio día, o un periodo con huecos, necesita sus fechas. ¿Qué días exactamente?",
)
NO_LENGTH = Phrase("How many days is “{words}”?", "¿Cuántos días son «{words}»?")
TOO_MANY = Phrase(
    "That would be more than {n} separate requests. Which days shall I start with?",
    "Serían más de {n} solicitudes distintas. ¿Por qué días empiezo?",
)
TOO_FAR = Phrase(
    "I can only handle up to a year of leave, in this century. Which days do you mean?",
    "Solo puedo tramitar hasta un año de vacaciones, y en este siglo. ¿Qué días quieres?",
)


class Offer(Record):
    """Dates that the employee may pick."""

    label: str
    wish: Wish
    rest: tuple[Span, ...] = ()
    """What else was wanted, and needs a request of its own."""

    @classmethod
    def of(cls, span: Span, job: Job, rest: Sequence[Span] = ()) -> "Offer":
        return cls(label=wording.dates(span, job.language), wish=Wish.of(span), rest=tuple(rest))


@dataclass(frozen=True)
class Checked:
    wish: Wish
    checks: list[Check]
    """One for each request that the wish needs or, if `suggested`, for each way to meet it."""
    suggested: bool = False
    rest: tuple[Span, ...] = ()
    picked: bool = False


def remember(wish: Wish, offers: Sequence[Offer] = ()) -> State:
    return {"wish": wish.model_dump(mode="json"), "offers": [offer.model_dump(mode="json") for offer in offers]}


def remembered(job: Job) -> Wish:
    return Wish.model_validate(job.state.get("wish") or {})


def ask(text: str, wish: Wish, offers: Sequence[Offer] = (), stated: Stated | None = None) -> Question:
    options = tuple(Option(label=offer.label, changes={"chosen": offer.label}) for offer in offers)
    state = remember(wish, offers)
    stated = stated.model_copy(update={"state": state}) if stated else None
    return Question(text=text, options=options, state=state, stated=stated)


@dataclass(frozen=True)
class Checker:
    system: System
    job: Job

    async def check(self, draft: DaysDraft, base: Wish) -> Checked:
        """Raises `Stop` with what to ask."""
        if draft.kind == "other":
            raise Stop(Foreign())
        news = self._news(draft)
        try:
            if offer := self._picked(news, base):
                found = await self._checked(offer.wish)
                return Checked(found.wish, found.checks, found.suggested, offer.rest, picked=True)
            # What could not be applied without dates is applied once they come.
            waiting = {} if base.first else {"without": draft.without, "half": draft.half}
            return await self._checked(self._wish(news.model_copy(update=waiting), base))
        except (ValidationError, OverflowError) as error:
            raise self._stop(TOO_FAR, Wish()) from error

    def _news(self, draft: DaysDraft) -> DaysDraft:
        """A reply's draft repeats the one that raised the question, which the remembered wish already holds."""
        asked = self.job.asked
        if not (asked and asked.draft and self.job.state.get("wish") is not None):
            return draft
        stale = {name for name in (*FIELDS, "position") if getattr(draft, name) == asked.draft.get(name)}
        return draft.model_copy(update=dict.fromkeys(stale))

    def _picked(self, draft: DaysDraft, base: Wish) -> Offer | None:
        if any(getattr(draft, name) for name in FIELDS if name != "half" or not draft.position):
            return None
        offers = self._offers()
        if draft.position and offers:
            if draft.position > len(offers):
                raise self._stop(WHICH, base, offers)
            return offers[max(draft.position - 1, -1)]
        if chosen := next((offer for offer in offers if offer.label == draft.chosen), None):
            return chosen
        if offers and self.job.follows and not (self.job.revises or (base.exact and self.job.state.get("works"))):
            raise self._stop(WHICH, base, offers)
        return None

    def _offers(self) -> list[Offer]:
        offers, wish = self.job.state.get("offers"), self.job.state.get("wish")
        if isinstance(offers, list):
            return [Offer.model_validate(offer) for offer in offers]
        # An earlier release kept them in the wish.
        spans = wish.get("options") if isinstance(wish, dict) else None
        return [Offer.of(Span.model_validate(span), self.job) for span in spans] if isinstance(spans, list) else []

    def _wish(self, draft: DaysDraft, base: Wish) -> Wish:
        revision = revise(base, draft, self.job)
        if revision.unread:
            raise Stop(self._unread(revision.unread, revision.readings[0]))
        wish, *others = revision.readings
        if others:
            offers = {(label := self._label(one)): Offer(label=label, wish=one) for one in revision.readings}
            raise self._stop(WHICH, wish.but(first=None, last=None, window=False), list(offers.values()))
        return wish

    def _unread(self, unread: Unread, wish: Wish) -> Retry | Question:
        language = self.job.language
        text = NO_LENGTH(language, words=unread.error.words) if unread.field == "length" else unread.error.say(language)
        question = ask(text, wish.but(first=None, last=None) if unread.field == "without" else wish)
        if isinstance(unread.error, ImpossibleDate):
            return question
        reason = f"`{unread.field}`: “{unread.error.words}” cannot be read. Give each field only its own words."
        return Retry(reason=reason, otherwise=question)

    def _label(self, wish: Wish) -> str:
        assert wish.first
        language = self.job.language
        label = wording.dates(Span(first_day=wish.first, last_day=wish.last or wish.first), language)
        label += f" ({wording.HALVES[wish.half](language)})" if wish.half else ""
        return f"{label}, {wording.days(wish.length, language)}" if wish.length and not wish.exact else label

    def _stop(self, phrase: Phrase, wish: Wish, offers: Sequence[Offer] = ()) -> Stop:
        return Stop(ask(phrase(self.job.language, n=MAX_SPANS), wish, offers))

    async def _checked(self, wish: Wish) -> Checked:
        wish = self._complete(in_weeks(wish))
        if wish.from_end:
            wish = await self._from_end(wish)
        if wish.exact:
            spans = joined(wish.spans()) if wish.halves and await self.system.takes_midday() else wish.spans()
            if not 0 < len(spans) <= MAX_SPANS:
                raise self._stop(TOO_MANY if spans else NO_DAYS, Wish())
            return Checked(wish, [await self._ask_hr(span) for span in spans])
        assert wish.first and wish.length
        if wish.last and (wish.last - wish.first > WEEK or wish.half):
            return await self._suggested(wish)
        if wish.weeks:
            return await self._checked(wish.but(window=False, last=None))
        check = await self._ask_hr(Span(first_day=wish.first, last_day=wish.last or wish.first), int(wish.length))
        return Checked(Wish.of(check).but(length=wish.length), [check])

    def _complete(self, wish: Wish) -> Wish:
        """Ask until the wish is exact, or is a whole number of days with somewhere to put them."""
        if wish.length is not None and not 0 < wish.length <= MAX_SPAN_DAYS:
            raise self._stop(TOO_FAR if wish.length else NO_DAYS, wish.but(length=None, weeks=False, window=True))
        if wish.first is None:
            earlier = remembered(self.job)
            again = [Offer.of(span, self.job) for span in earlier.spans()[:1]] if earlier.exact else []
            raise self._stop(FROM_WHEN if wish.last else WHEN, wish, () if wish.length or wish.last else again)
        if wish.length == HALF_DAY and not (wish.half or wish.halves):
            halves = [wish.but(half=half) for half in wording.HALVES]
            raise self._stop(WHICH_HALF, wish, [Offer(label=self._label(one), wish=one) for one in halves])
        if wish.exact:
            return wish
        if wish.length:
            if wish.length != HALF_DAY and (wish.length % 1 or wish.halves or wish.skipped or wish.half):
                raise self._stop(EXACTLY, Wish(first=wish.first))
            return wish
        if wish.last is None:
            only = wish.but(last=wish.first)
            raise self._stop(UNTIL_WHEN, wish, [Offer.of(span, self.job) for span in only.spans()])
        days = weekdays(wish.first, wish.last) or [wish.first]
        whole = wish.but(first=days[0], last=days[-1], window=False)
        if wish.last - wish.first < WEEK:
            return whole
        raise self._stop(HOW_LONG, wish, [Offer(label=self._label(whole), wish=whole)])

    async def _from_end(self, wish: Wish) -> Wish:
        assert wish.first and wish.last and wish.length
        free = {one.day for one in (await self._ask_hr(Span(first_day=wish.first, last_day=wish.last))).holidays}
        days = [day for day in weekdays(wish.first, wish.last) if wish.weeks or day not in free] or [wish.last]
        return Wish(first=days[-max(1, int(wish.length)) :][0], last=days[-1], half=wish.half)

    async def _suggested(self, wish: Wish) -> Checked:
        """The first dates that work in each of the window's weeks."""
        assert wish.first and wish.last and wish.length
        start = max(wish.first, min(self.job.now.date() + DAY, wish.last))
        tried: list[Check] = []
        for step in range(WEEKS_TRIED):
            week = monday(start) + step * WEEK
            first, last = max(week, start), min(week + timedelta(days=4), wish.last)
            if first > last or (wish.weeks and first != week):
                continue
            if wish.weeks:
                [span] = in_weeks(wish.but(first=first, last=None, window=False)).spans()
                tried.append(await self._ask_hr(span))
            elif wish.half:
                tried += [
                    await self._ask_hr(Span(first_day=d, last_day=d, half=wish.half)) for d in weekdays(first, last)
                ]
            else:
                tried.append(await self._ask_hr(Span(first_day=first, last_day=last), int(wish.length)))
            if len({check.span for check in tried if not check.obstacles}) >= SUGGESTIONS:
                break
        working = {check.span: check for check in tried if not check.obstacles and check.last_day <= wish.last}
        if working:
            return Checked(wish, list(working.values())[: 5 if wish.half else SUGGESTIONS], suggested=True)
        if not tried:
            raise self._stop(WHEN, wish.but(first=None, last=None, window=False))
        return Checked(wish, tried[:1], suggested=not tried[0].obstacles)

    async def _ask_hr(self, span: Span, working_days: int | None = None) -> Check:
        query = CheckQuery(**dict(span), working_days=working_days, explore=self.job.autonomy == "high")
        return await self.system.read("check_leave", query, Check, self.job)
