"""One task's question, read against the catalog as its caller may see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plugins.base import Job
from plugins.data.asides import without_asides
from plugins.data.candidates import Candidates, candidates
from plugins.data.compiler import Compiler
from plugins.data.likeness import Likeness
from plugins.data.linking import SAME_NAME, kindred
from plugins.data.reader import Gap, Reader
from plugins.data.request import Filter, Memory, Request
from plugins.data.terms import Lexicon, Meaning, Term, stem
from plugins.data.values import Values
from plugins.language.periods import Calendar
from plugins.language.words import mentions

SAME_VALUE = 0.84
SAME_METRIC = 0.75
FEW_VALUES = 60
MAX_TERMS = 200
_CONTINUES = ("and", "y", "what about", "how about", "que tal", "que hay de", "now", "ahora")

Gaps = list[tuple[Gap, Term]]


@dataclass
class Inquiry:
    job: Job
    compiler: Compiler
    values: dict[str, list[str]]
    """Each dimension's values."""
    lexicon: Lexicon
    memory: Memory
    """What the question follows on from, if anything."""
    terms: list[Term]
    said: list[list[Term]] | None = None
    """The employee's own messages, when the goal is a model's rewording of them."""

    @classmethod
    async def open(cls, job: Job, source: Values) -> "Inquiry":
        catalog, tables = source.database.catalog, await source.database.tables(job.caller)
        values = {
            name: list(dict.fromkeys([*dimension.values, *await source.of_dimension(job.caller, table, column)]))
            for name, dimension in catalog.dimensions.items()
            if (table := tables.get(dimension.table)) and (column := dimension.column.partition(".")[2])
        }
        inquiry = cls(job, Compiler(catalog, tables), values, source.lexicon(values), Memory.of(job.state), [])
        inquiry.terms = await inquiry._scan(job.goal, source)
        if not job.follows and not inquiry._elliptical() and inquiry.memory != Memory():
            inquiry.memory = Memory()
            inquiry.terms = await inquiry._scan(job.goal, source)
        if job.words and not any(mentions(message, job.goal) for message in job.words):
            inquiry.said = [await inquiry._scan(message, source) for message in job.words]
            if inquiry._stands_alone(inquiry.said[-1]):
                inquiry.terms, inquiry.said = inquiry.said[-1], None
        return inquiry

    @property
    def calendar(self) -> Calendar:
        periods = self.memory.request.periods if self.memory.request else ()
        return Calendar(self.job.now.date(), self.compiler.catalog.fiscal_year_starts, periods[-1] if periods else None)

    @property
    def question(self) -> str:
        """The question with what it follows on from."""
        return f"{self.memory.question[-300:]} {self.job.goal}".strip()

    async def _scan(self, text: str, source: Values) -> list[Term]:
        terms = without_asides(self.lexicon.scan(text, self.calendar))
        relatives = {relative for term in terms for relative in term.of("relative")}
        for relative in sorted(relatives):
            if self.compiler.catalog.dimensions[relative.name].table in self.compiler.tables:
                found = await source.relative(self.job.caller, relative.value)
                for term in (term for term in terms if relative in term.meanings and len(found) == 1):
                    term.meanings.append(Meaning("value", relative.name, found[0]))
        return terms

    def _elliptical(self) -> bool:
        return bool(self.terms) and self.terms[0].folded in _CONTINUES and not any(t.of("metric") for t in self.terms)

    def _stands_alone(self, terms: list[Term]) -> bool:
        found = candidates(terms, self.compiler, self._earlier_metrics())
        return len(found.metrics) == 1 and found.together and not Reader(terms, self.compiler, found.metrics).read()[1]

    def _earlier_metrics(self) -> tuple[str, ...]:
        earlier = self.memory.request.metrics if self.memory.request else ()
        return tuple(name for name in earlier if name in self.compiler.metrics)

    def candidates(self) -> Candidates:
        if len(self.terms) > MAX_TERMS or (
            self.memory.question and not self.memory.request and not self._names_subject()
        ):
            return Candidates()
        return candidates(self.terms, self.compiler, self._earlier_metrics())

    def _names_subject(self) -> bool:
        return any(term.of("metric") for term in self.terms)

    def read(self, metrics: tuple[str, ...]) -> tuple[Request, Gaps]:
        request, gaps = Reader(self.terms, self.compiler, metrics).read()
        if self.said is not None:
            request, gaps = self._grounded(request, gaps, self.said)
        if self.memory.request and not (self._names_subject() and request.filters and request.periods):
            request = self._continued(request, self.memory.request)
        if not all(self.compiler.supports(metric, "month") for metric in metrics):
            request, gaps = self._undated(request, gaps)
        found = self.candidates()
        counts_the_unnamed = not found.named and any(term.cue("count") for term in self.terms)
        guessed = request.guessed or counts_the_unnamed or not (found.together and metrics == found.metrics)
        ignored = (*request.ignored, *(term.text for _, term in gaps))
        return request.but(guessed=guessed, ignored=tuple(dict.fromkeys(ignored))), gaps

    def _undated(self, request: Request, gaps: Gaps) -> tuple[Request, Gaps]:
        """A metric without dates tells how things stand today, and nothing about any other time."""
        today = self.job.now.date()
        other = [
            t for t in self.terms if t.period and not (t.period.first or today) <= today <= (t.period.last or today)
        ]
        return request.but(periods=()), [*gaps, *(("logic", term) for term in other)]

    def _grounded(self, request: Request, gaps: Gaps, said: Sequence[list[Term]]) -> tuple[Request, Gaps]:
        """Drop what the rewording added. It stays, as a guess, only if it may stand for words that code cannot read."""
        terms, earlier = [term for message in said for term in message], self.memory.request or Request()
        values = {m.value for term in terms for m in term.of("value")} | {v for f in earlier.filters for v in f.values}
        filters = tuple(each for each in request.filters if set(each.values) <= values)
        periods = tuple(p for p in request.periods if p in earlier.periods or any(t.period == p for t in terms))
        own, unread = Reader(_sentences_about_data(said[-1]), self.compiler, request.metrics).read()
        lost: Gaps = [(gap, term) for gap, term in unread if gap == "thing" and not mentions(self.job.goal, term.text)]
        if filters != request.filters and not unread:
            request = request.but(filters=filters)
        if periods != request.periods or not periods:
            request = request.but(periods=periods or own.periods)
            lost += [(gap, term) for gap, term in unread if gap == "time" and not request.periods]
        omitted = {each.dimension for each in own.filters} - {
            *request.by,
            *(each.dimension for each in request.filters),
        }
        doubtful = filters != request.filters or bool(omitted) or (not periods and len(own.periods) > 1)
        return request.but(guessed=request.guessed or doubtful), [*gaps, *lost]

    def _continued(self, new: Request, old: Request) -> Request:
        """A follow-up keeps whatever it does not replace."""

        def fits(name: str) -> bool:
            return all(self.compiler.supports(metric, name) for metric in new.metrics)

        replaced = {*new.by, *(each.dimension for each in new.filters)}
        if any(term.cue("company") for term in self.terms):
            replaced |= {entry.whole for entry in self.compiler.catalog.tables.values() if entry.whole}
        kept: list[Filter] = [f for f in old.filters if f.dimension not in replaced and fits(f.dimension)]
        same = new.metrics == old.metrics
        request = new.but(
            filters=(*kept, *new.filters),
            periods=new.periods or old.periods,
            bounds=new.bounds or (old.bounds if all(map(self.compiler.amount, new.metrics)) else ()),
            guessed=new.guessed or (old.guessed and same),
            ignored=old.ignored,
        )
        if new.by or new.rows or not same or any(term.cue("how_much", "amount") for term in self.terms):
            return request
        by = tuple(name for name in old.by if name not in replaced)
        ranked = {"order": old.order, "top": old.top} if by or old.rows else {}
        return request.but(by=by, rows=old.rows, **ranked)

    def partial_names(self, term: Term) -> list[Meaning]:
        """The values of which a capitalised word is a part, as a first name is."""
        word = stem(term.folded)
        found = (meaning for key, meaning in self.lexicon.values() if len(key) > 1 and word in key)
        metrics = self.candidates().metrics[:1]
        found = (each for each in found if all(self.compiler.supports(metric, each.name) for metric in metrics))
        return list(dict.fromkeys(found)) if term.text[0].isupper() else []

    def assume(self, words: str, meaning: Meaning) -> bool:
        """Take unexplained words of the question for a value. Whatever rests on that is a guess."""
        places = [index for index, term in enumerate(self.terms) if not term.known and mentions(words, term.text)]
        for index in places:
            self.terms[index] = replace(self.terms[index], meanings=[meaning, Meaning("cue", "guess")])
        return bool(places)

    async def translate(self, likeness: Likeness) -> None:
        """Take an unknown thing for the one value that it is part of, or that means the same."""
        metrics = self.candidates().metrics[:1]
        names = [
            (name, Meaning("value", dimension, value))
            for dimension, values in self.values.items()
            if len(values) <= FEW_VALUES and all(self.compiler.supports(metric, dimension) for metric in metrics)
            for value in values
            for name in (value, *self.compiler.catalog.dimensions[dimension].values.get(value, ())[:1])
        ]
        for term in [term for gap, term in self.read(metrics)[1] if gap == "thing" and not term.known]:
            if not (alike := self.partial_names(term)) and not kindred(term.folded):
                least = SAME_NAME if term.text[0].isupper() else SAME_VALUE
                (scores,) = await likeness.between([term.text], [name for name, _ in names])
                alike = [meaning for (_, meaning), score in zip(names, scores, strict=True) if score >= least]
            taken = {meaning.name for each in self.terms for meaning in each.of("value")}
            free = [meaning for meaning in alike if meaning.name not in taken]
            if free and len({meaning.value for meaning in alike}) == 1:
                self.assume(term.text, free[0])

    async def resembling(self, metrics: Sequence[str], likeness: Likeness) -> tuple[str, ...]:
        """The metrics of which the question's unknown words may be another name."""
        unknown, found = [term.text for term in self.terms if not term.known], []
        for name in metrics:
            label = self.compiler.metrics[name].label
            if any(max(scores) >= SAME_METRIC for scores in await likeness.between(unknown, [label.en, label.es])):
                found.append(name)
        return tuple(found)


def _sentences_about_data(terms: list[Term]) -> list[Term]:
    sentences: list[list[Term]] = []
    for term in terms:
        if term.opens_sentence or not sentences:
            sentences.append([])
        sentences[-1].append(term)
    about = (each for each in sentences if not any(term.cue("limit", "how_to") for term in each))
    return [term for sentence in about if any(term.substantive for term in sentence) for term in sentence]
