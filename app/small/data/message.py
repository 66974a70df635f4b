"""A message as the catalog sees it: the part that asks, the background around it, and what nothing explains."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from weakref import WeakKeyDictionary

from app.small.data.candidates import Candidates, candidates
from app.small.data.reader import Reader
from app.small.data.terms import Lexicon, Meaning, Term
from plugins.data.arguments import MetricArguments
from plugins.data.metrics.inquiry import Inquiry
from plugins.data.plugin import DataPlugin
from plugins.data.spelling import key
from plugins.language.lexicon import FULL_MONTHS
from plugins.language.periods.words import STEPS, UNITS
from plugins.text.words import FUNCTION_WORDS

LONGEST = 1200
KEPT_LEXICONS = 16
NEAR_ITS_NOUN = 3
_ASKING = ("how_much", "count")
_PICKING = ("largest", "smallest", "latest")
_OF_TIME = re.compile("|".join([*STEPS, *UNITS.values(), *FULL_MONTHS]))
_BEFORE_A_THING = frozenset("on in of at with from by per are were en de del con por estan son".split())

_lexicons: WeakKeyDictionary[DataPlugin, dict[object, Lexicon]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Message:
    inquiry: Inquiry
    text: str
    terms: list[Term]
    question: list[Term]
    """The terms that a draft must account for."""
    cut: bool = False
    """Only its end was read."""

    @classmethod
    def of(cls, plugin: DataPlugin, inquiry: Inquiry, text: str) -> "Message":
        text = unicodedata.normalize("NFC", text)
        terms = _lexicon(plugin, inquiry).scan(text[-LONGEST:], inquiry.calendar)
        return cls(inquiry, text[-LONGEST:], terms, _question(terms), cut=len(text) > LONGEST)

    @property
    def background(self) -> list[Term]:
        return [term for term in self.terms if term not in self.question]

    @cached_property
    def candidates(self) -> Candidates:
        inquiry, asked = self.inquiry, self.inquiry.job.asked
        named = asked.draft.get("metrics") if asked else None
        earlier = tuple(map(str, named)) if isinstance(named, list) else ()
        earlier = earlier or (inquiry.earlier.metrics if inquiry.earlier else ())
        if inquiry.memory.question and not inquiry.earlier and not any(term.of("metric") for term in self.terms):
            return Candidates()  # it follows a free query
        earlier = tuple(name for name in earlier if name in inquiry.compiler.metrics)
        found = candidates(self.question, inquiry.compiler, earlier)
        return found if found.named else candidates(self.terms, inquiry.compiler, earlier)

    def read(self, metrics: tuple[str, ...]) -> tuple[MetricArguments, list[Term]]:
        return Reader(self.text, self.question, self.inquiry, metrics).read()

    def settled(self) -> MetricArguments | None:
        """The draft, if the catalog and the calendar account for every word."""
        found = self.candidates
        if not found.metrics or not found.together or self.background or self.cut:
            return None
        draft, left = self.read(found.metrics)
        said = draft.model_dump(exclude_defaults=True).keys() - {"metrics", "clear"}
        named = any(term.substantive or term.cue("count", "average") for term in self.terms)
        return None if left or self.about_rules or not (said or named) else draft

    @property
    def about_rules(self) -> bool:
        return any(term.cue("limit") and not term.substantive for term in self.question)

    @property
    def past(self) -> bool:
        """It asks about dates that are over, which a rule does not."""
        today = self.inquiry.calendar.today
        periods = [term.period for term in self.question if term.period]
        return any((period.first or date.min) < today and (period.last or date.max) <= today for period in periods)

    def before(self, term: Term) -> Term:
        index = self.terms.index(term)
        return self.terms[index - 1] if index and not term.opens_clause else Term("", 0, 0)

    def after(self, term: Term) -> Term:
        following = self.terms[self.terms.index(term) + 1 :][:1]
        return following[0] if following and not following[0].opens_clause else Term("", 0, 0)

    def is_subject(self, term: Term) -> bool:
        """The "revenue" of "how much revenue"."""
        return not term.known and bool(self.before(term).cue("how_much", "count", "average"))

    def is_thing(self, term: Term) -> bool:
        """An unknown word that stands where a value would: a name, "on yachts", "rejected expenses"."""
        before = self.before(term)
        lead = self.before(before) if before.folded in FUNCTION_WORDS - _BEFORE_A_THING else before
        # An adjective comes before its noun in English; in Spanish it follows, and is plural too.
        noun = self.after(term) if self.inquiry.job.language == "en" else before if term.plural else term
        beside = noun.of("table") and noun.plural
        named = term.text[0].isupper() and not term.opens_sentence
        return not term.known and bool(named or beside or lead.folded in _BEFORE_A_THING or lead.cue("except"))

    def is_condition(self, term: Term) -> bool:
        """A number that picks records, as against an amount that a total is only compared with."""
        rows = any(each.of("table") and each.plural for each in self.question)
        return term.text[0].isdigit() and (rows or not re.fullmatch(r"\d+[.,]\d{3}\S*|\d{5,}|\d+k", term.folded))

    def unread_dates(self, left: list[Term]) -> list[Term]:
        """The run of leftover words around one of the calendar's, such as "last summer"."""
        timely = [term for term in left if _OF_TIME.fullmatch(term.folded) and not self.before(term).cue("by")]
        if not timely:
            return []
        run = timely[:1]
        while (before := self.before(run[0])) in left or (before.cue("filler") and self.before(before) in left):
            run.insert(0, before)
        while (after := self.after(run[-1])) in left and not after.substantive:
            run.append(after)
        return run

    def named_in_part(self, term: Term, metrics: tuple[str, ...]) -> list[Meaning]:
        """The values of which a word is a part, as a first name is."""
        compiler, word = self.inquiry.compiler, key(term.text)
        return [
            Meaning("value", dimension, value)
            for dimension, values in self.inquiry.values.items()
            if len(term.text) > 2 and all(compiler.supports(metric, dimension) for metric in metrics)
            for value in values
            if value[:1].isupper() and set(word) < set(key(value))
        ]

    def is_loose(self, term: Term) -> bool:
        """Words that may say nothing of whose figure it is: a far-off "I", or "and send it to my manager"."""
        index = self.terms.index(term)
        if not term.of("relative", "value") or term.of("metric"):
            return False
        for earlier in reversed(self.terms[:index] if term in self.question else []):
            if earlier.of("metric", "table"):
                break
            if earlier.cue("and") and self.after(earlier).text and not self.after(earlier).known:
                return any(each.of("metric", "table") for each in self.terms[:index])
        if not term.of("relative") or " " in term.text:
            return False
        nouns = [self.before(term), *self.terms[index + 1 : index + 1 + NEAR_ITS_NOUN]]
        return not any(each.of("metric", "table") and not each.opens_clause for each in nouns)


def _lexicon(plugin: DataPlugin, inquiry: Inquiry) -> Lexicon:
    """Indexing thousands of values is slow, and callers who see the same ones can share the result."""
    kept, seen = _lexicons.setdefault(plugin, {}), tuple((name, *each) for name, each in inquiry.values.items())
    kept[seen] = kept.pop(seen) if seen in kept else Lexicon(inquiry.catalog, inquiry.values)
    if len(kept) > KEPT_LEXICONS:
        del kept[next(iter(kept))]
    return kept[seen]


def _question(terms: list[Term]) -> list[Term]:
    """The clauses that ask about the catalog's things, those that it explains whole, and all that come after."""
    clauses: list[list[Term]] = []
    for term in terms:
        if term.opens_clause or not clauses:
            clauses.append([])
        clauses[-1].append(term)
    about = [clause for clause in clauses if any(term.substantive and not term.of("relative") for term in clause)]
    asking = [clause for clause in about if clause[-1].asks or any(term.cue(*_ASKING) for term in clause)]
    measured = [clause for clause in about if any(term.of("metric", "table") for term in clause)]
    first = next(iter(asking or measured[-1:] or about[-1:]), None)
    if first is None:
        return terms
    # In "the biggest claim. How much was it?", what is asked about has been picked out before.
    picking = [clause for clause in measured if any(term.cue(*_PICKING) for term in clause)]
    if picking and first not in measured and clauses.index(picking[-1]) < clauses.index(first):
        first = picking[-1]
    earlier = clauses[: clauses.index(first)]
    plain = [term for clause in earlier if all(t.known and not t.cue("beyond") for t in clause) for term in clause]
    # Without commas, the background ends where the asking begins.
    start = next((i for i, term in enumerate(first) if term.cue(*_ASKING)), 0)
    start = start if any(not t.known for t in first[:start]) and any(t.of("metric") for t in first[start:]) else 0
    return [*plain, *terms[terms.index(first[start]) :]]
