"""Having the model settle what the catalog could not, among closed choices that code found in the message."""

from dataclasses import dataclass, field, replace

from app.small.data.linking import SAME_NAME
from app.small.data.message import Message
from app.small.data.terms import Meaning, Term
from app.small.lessons import lessons
from app.small.work import Work
from plugins.base import Foreign, NotFound, Option, Outcome, Schema
from plugins.base.schemas import one_of
from plugins.data import wording
from plugins.data.arguments import MetricArguments
from plugins.data.plugin import DataPlugin

RULE, OTHER = "rule", "other"
SUBJECT, ASIDE, BREAKDOWN = "subject", "aside", "breakdown"
FILLER, VERB, CONDITION, TREND, EXCLUSION = "filler", "verb", "condition", "trend", "exclusion"
REPLY_TOKENS = 120
MOST_WORDS = 8
MOST_CHOICES = 6
FEW_VALUES = 60
SAME_VALUE, SAME_METRIC = 0.84, 0.75


@dataclass(frozen=True)
class Reply:
    asks: str
    roles: dict[str, str]

    def role(self, term: Term) -> str | None:
        """None for a word that the model was not asked about."""
        return self.roles.get(term.text)


@dataclass
class Choices:
    work: Work[DataPlugin]
    message: Message
    loose: list[Term] = field(default_factory=list)
    """Values that were said, and that may or may not be filters."""
    near: dict[Term, Meaning] = field(default_factory=dict)
    """The value that an unknown word may stand for."""
    absent: list[Term] = field(default_factory=list)
    """Names and conditions that the catalog lacks, and that free SQL must not drop."""

    async def fill(self) -> MetricArguments | Outcome | None:
        """None leaves the question to free SQL."""
        message, found = self.message, self.message.candidates
        if message.about_rules and not message.past and not any(term.period for term in message.question):
            return Foreign()
        message = self.message = self._with_partial_names(found.metrics if found.together else ())
        _, left = message.read(found.metrics if found.together else found.metrics[:1])
        unknown = [term for term in left if not term.known and term not in message.unread_dates(left)]
        await self._offer_names(unknown)
        if (reply := await self._ask(left, unknown)) is None:
            return NotFound()
        if reply.asks in (RULE, OTHER):
            return Foreign() if reply.asks == RULE else None
        return await self._draft(found.metrics if found.together else (reply.asks,), reply)

    def _with_partial_names(self, metrics: tuple[str, ...]) -> Message:
        """The plugin completes "Albatros", and asks which "Ana"."""
        message, changed = self.message, {}
        for term in (term for term in message.terms if not term.known):
            parts = message.named_in_part(term, metrics)
            if parts and (message.is_thing(term) or message.before(term).known):
                dimensions = dict.fromkeys(meaning.name for meaning in parts)
                changed[term] = replace(term, meanings=[Meaning("value", name) for name in dimensions])
        return _changed(message, changed)

    async def _offer_names(self, unknown: list[Term]) -> None:
        """Values in the background, an "I" that may be idle, and values near an unknown word."""
        message, inquiry = self.message, self.message.inquiry
        taken = {meaning.name for term in message.question for meaning in term.of("value")}
        untaken = (t for t in message.background if any(m.name not in taken for m in t.of("value", "relative")))
        self.loose = [term for term in untaken if not message.is_loose(term)]
        self.loose += filter(message.is_loose, message.question)
        names = [
            (name, Meaning("value", dimension, value))
            for dimension, values in inquiry.values.items()
            if len(values) <= FEW_VALUES and inquiry.compiler.supports(message.candidates.metrics[0], dimension)
            for value in values
            for name in (value, *inquiry.catalog.dimensions[dimension].values.get(value, ())[:1])
        ]
        things = [term for term in unknown if names and message.is_thing(term)][:MOST_CHOICES]
        cosines = await self.work.plugin.likeness.between([term.text for term in things], [name for name, _ in names])
        for term, near in zip(things, cosines, strict=True):
            if max(near) >= (SAME_NAME if term.text[0].isupper() else SAME_VALUE):
                self.near[term] = names[near.index(max(near))][1]

    async def _ask(self, left: list[Term], unknown: list[Term]) -> Reply | None:
        message, found = self.message, self.message.candidates
        metrics = found.metrics[: 1 if found.together else MOST_CHOICES]
        sure = found.named and found.together and not any(map(message.is_subject, unknown))
        # A question that the catalog reads whole is about a figure, whatever its background.
        may_be_rule = not message.past and bool(unknown or message.about_rules or not found.together)
        asks = [*metrics, *[RULE] * may_be_rule, *[OTHER] * (not sure)]
        roles = self._roles(left, unknown)
        if len(asks) == 1 and not roles:
            return Reply(asks[0], {})
        fields = {"asks": one_of(asks)}
        if roles:
            fields["words"] = _object({word: one_of(options) for word, options in roles.items()})
        lines = [f"Earlier: {self.work.earlier[:300]}"] if self.work.earlier else []
        lines += [f"Question: {message.text}", f"Figures: {', '.join(metrics)}"]
        lesson = lessons("data")["metric"]
        examples = [(example.request, example.arguments) for example in lesson.examples]
        reply = await self.work.ask(lesson.instructions, examples, "\n".join(lines), _object(fields), REPLY_TOKENS)
        return Reply(reply["asks"], reply.get("words", {})) if reply else None

    def _roles(self, left: list[Term], unknown: list[Term]) -> dict[str, list[str]]:
        """What each doubtful word could be. Offered a list to pick from, this model picks whatever is on it."""
        message = self.message
        dated = any(term.period for term in message.question)
        leads = [_lead(message, term) for term in message.question if term.of("value")]
        roles = {term.text: [SUBJECT, ASIDE] for term in self.loose}
        roles |= {term.text: [SUBJECT, ASIDE] for term in message.background if term.period and not dated}
        roles |= {term.text: [BREAKDOWN, ASIDE] for term in left if term.of("dimension")}
        for term in unknown:
            near = [self.near[term].value] if term in self.near else []
            roles[term.text] = [FILLER, VERB, CONDITION, TREND, *[EXCLUSION] * (term in leads), *near]
        return dict(list(roles.items())[:MOST_WORDS])

    async def _draft(self, metrics: tuple[str, ...], reply: Reply) -> MetricArguments | Outcome | None:
        message, doubtful = self._as_chosen(reply)
        draft, left = message.read(metrics)
        split = next((term for term in left if term.of("dimension") and reply.role(term) == BREAKDOWN), None)
        if split and not draft.by and not draft.rows and not message.before(split).cue("count"):
            draft.by, left = [split.text], [term for term in left if term is not split]
            doubtful = True
        if dates := message.unread_dates(left):
            draft.periods = [message.text[dates[0].start : dates[-1].end][:200]]
            left = [term for term in left if term not in dates]
        if message.about_rules and not any(term.cue("count", "how_much", "list", "who") for term in message.question):
            # A colleague has the limit, and the figure is all that is wanted here.
            left = [term for term in left if term.substantive or (not term.known and message.is_thing(term))]
        if any(term.known or message.is_condition(term) for term in left):
            return None
        if any(map(message.is_subject, left)) and not message.candidates.named and not await self._alike(metrics, left):
            return None
        flagged = [term for term in left if reply.role(term) in (CONDITION, None)]
        things = [term for term in left if message.is_thing(term)]
        # In "the budget, and how much was used up", a second figure is asked for.
        others = [t for t in left if message.is_subject(t) and message.before(message.before(t)).cue("and")]
        self.absent = [term for term in things if term in flagged or term.text[0].isupper()]
        if self.absent:
            return None
        trends = any(reply.role(term) == TREND for term in left) and not (draft.compare or draft.by or draft.rows)
        if trends and all(message.inquiry.compiler.supports(metric, "month") for metric in metrics):
            draft.compare = "trend"
        # With no metric named, the verb is what says which: "invoiced" is not "spent".
        start = next((t.start for t in message.question if t.substantive or t.cue("how_much", "amount")), 0)
        verbs = [term for term in left if term.start > start and reply.role(term) != FILLER]
        doubtful = doubtful or bool(verbs and not message.candidates.named)
        # A word that stands just before the metric usually qualifies it, whatever the model calls it.
        qualifiers = [message.before(term) for term in message.question if term.of("metric")]
        doubtful = doubtful or any(term in qualifiers and reply.role(term) == FILLER for term in left)
        draft.unsupported = list(dict.fromkeys(term.text[:200] for term in (*flagged, *things, *others)))[:4]
        draft.doubtful = (
            draft.doubtful or doubtful or message.cut or (message.candidates.named and not message.candidates.together)
        )
        if message.candidates.together or message.candidates.named or await self._alike(metrics, left):
            return draft
        return self._confirm(draft)

    def _as_chosen(self, reply: Reply) -> tuple[Message, bool]:
        """The message with the model's choices in it, and whether any of them leaves a doubt."""
        message, guess = self.message, Meaning("cue", "guess")
        dates = [] if any(t.period for t in message.question) else [t for t in message.background if t.period]
        aside = [term for term in (*self.loose, *dates) if reply.role(term) != SUBJECT]
        question = [t for t in message.terms if t in (*message.question, *self.loose, *dates) and t not in aside]
        changed = {
            t: replace(t, meanings=[near, guess]) for t, near in self.near.items() if reply.role(t) == near.value
        }
        for term in (term for term in question if reply.role(term) == EXCLUSION):
            changed[term] = replace(term, meanings=[Meaning("cue", "except"), guess])
        # A name, or a date that is over, was said, and only the model says that it does not count.
        today = message.inquiry.calendar.today
        doubtful = any(not term.period or (term.period.last or today) < today for term in aside)
        return _changed(replace(message, question=question), changed), doubtful

    async def _alike(self, metrics: tuple[str, ...], left: list[Term]) -> bool:
        """Whether an unknown word is another name for the metric that the model chose."""
        label = self.message.inquiry.compiler.metrics[metrics[0]].label
        cosines = await self.work.plugin.likeness.between([term.text for term in left], [label.en, label.es])
        return any(max(near) >= SAME_METRIC for near in cosines)

    def _confirm(self, draft: MetricArguments) -> Outcome:
        """Only the model says which figure is meant, so the employee is asked."""
        inquiry, language = self.message.inquiry, self.work.job.language
        names = list(dict.fromkeys([*draft.metrics, *self.message.candidates.metrics]))[:2]
        stored = draft.model_dump(mode="json", exclude_defaults=True)
        options = tuple(
            Option(
                label=inquiry.compiler.metrics[name].label(language),
                tool="metric",
                changes=stored | {"metrics": [name]},
            )
            for name in names
        )
        return inquiry.ask(wording.WHICH_METRIC(language), options)


def _object(fields: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _lead(message: Message, term: Term) -> Term:
    before = message.before(term)
    return message.before(before) if before.cue("filler") and before.folded in ("a", "de", "the", "of") else before


def _changed(message: Message, changed: dict[Term, Term]) -> Message:
    terms, question = ([changed.get(term, term) for term in each] for each in (message.terms, message.question))
    return replace(message, terms=terms, question=question)
