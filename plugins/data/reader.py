"""From a question's terms to a request. Each term is either used, or set down as unexplained."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from plugins.data.candidates import most_rows
from plugins.data.compiler import Compiler
from plugins.data.linking import kindred
from plugins.data.request import GRAINS, Bound, Filter, Order, Request
from plugins.data.terms import Meaning, Term, stem, tokens
from plugins.language.period_words import NUMBERS

DEFAULT_TOP = 10
MAX_TOP = 1000
_HARMLESS = ("filler", "company", "and", "how_much", "amount", "which", "by", "show", "compared")
_BEFORE_A_THING = re.compile("on|in|of|at|with|from|by|per|the|en|de|del|con|por|cada|el|la|los|las|al")
_ORDERS: dict[str, Order] = {
    "most": "most",
    "largest": "most",
    "least": "least",
    "smallest": "least",
    "latest": "latest",
}

Gap = Literal["word", "thing", "logic", "time", "policy"]
"""Why a term is unexplained: an unknown word or thing, logic that no metric does, a time, or a matter of rules."""


@dataclass
class Reader:
    terms: Sequence[Term]
    compiler: Compiler
    metrics: tuple[str, ...]
    _used: set[int] = field(default_factory=set)

    def read(self) -> tuple[Request, list[tuple[Gap, Term]]]:
        self._used = {index for index, term in enumerate(self.terms) if self._names_metric(term)}
        filters, bounds, periods = self._filters(), self._bounds(), self._periods()
        by = self._by()
        order, top = self._ranking(by)
        identities = [name for name in by if self._identifies(name)]
        rows = self._listable and not set(by) - set(identities) and bool(order or identities or self._wants_rows())
        request = Request(
            metrics=self.metrics,
            filters=filters,
            bounds=bounds,
            periods=tuple(dict.fromkeys(term.period for term in periods if term.period)),
            by=() if rows else by,
            order=order,
            top=top,
            rows=rows,
            compared=any(term.cue("compared", "compare") and not term.cue("filler") for term in self.terms),
            guessed=self._ambiguous(filters, by),
        )
        return request, [(gap, term) for gap, term in self._gaps() if not (rows and self._heading(term))]

    def _ambiguous(self, filters: Sequence[Filter], by: tuple[str, ...]) -> bool:
        # With two lists, which value goes with which is a guess; "average spend per person" may average their totals.
        crossed = sum(len(each.values) > 1 for each in filters) > 1
        of_totals = bool(by) and "average" in self._kinds() and self._supported("month")
        return crossed or of_totals or most_rows(self.terms) or any(term.cue("guess") for term in self.terms)

    def _heading(self, term: Term) -> bool:
        """Whether it names a column that the list has anyway."""
        table = self.compiler.catalog.tables[self.compiler.metrics[self.metrics[0]].table or ""]
        return any(tokens(term.text) in (tokens(label.en), tokens(label.es)) for label in table.listing.values())

    def _supported(self, dimension: str) -> bool:
        return all(self.compiler.supports(metric, dimension) for metric in self.metrics)

    def _parts(self) -> set[str]:
        return {part for metric in self.metrics for part in (metric, *self.compiler.catalog.parts(metric))}

    def _tables(self) -> set[str | None]:
        return {self.compiler.catalog.metrics[name].table for name in self._parts()}

    def _kinds(self) -> set[str]:
        return {self.compiler.catalog.metrics[name].kind for name in self.metrics}

    def _names_metric(self, term: Term) -> bool:
        entries = self.compiler.catalog.metrics
        if any(entries[m.name].table in self._tables() - {None} or m.name in self._parts() for m in term.of("metric")):
            return not term.of("relative") and not self._another_measure(term)
        if any(meaning.name in self._tables() for meaning in term.of("table")):
            return True
        return bool(
            (term.cue("count") and "count" in self._kinds()) or (term.cue("average") and "average" in self._kinds())
        )

    def _another_measure(self, term: Term) -> bool:
        """The first metric of a table stands for its subject; any other stands only for itself."""
        first = {metric.table: name for name, metric in reversed(self.compiler.metrics.items())}
        return not any(meaning.name in {*self._parts(), *first.values()} for meaning in term.of("metric"))

    def _identifies(self, dimension: str) -> bool:
        """Whether each of its values is one of the rows being counted, as a name is in a headcount."""
        entry = self.compiler.catalog.dimensions.get(dimension)
        if entry is None or self._kinds() != {"count"} or entry.table not in self._tables():
            return False
        nouns = (entry.table, *self.compiler.catalog.tables[entry.table].words)
        return stem(entry.label.en.lower()) in {stem(noun.lower()) for noun in nouns}

    def _near(self, index: int, step: int, *skipped: str) -> int | None:
        """The next term in a direction that is not mere filler."""
        index += step
        while 0 <= index < len(self.terms):
            term = self.terms[index]
            if term.substantive or not term.cue("filler", *skipped):
                return index
            index += step
        return None

    def _beside(self, index: int, step: int, *skipped: str) -> Term:
        found = self._near(index, step, *skipped)
        return Term("", 0, 0) if found is None else self.terms[found]

    def _filters(self) -> tuple[Filter, ...]:
        options = {
            index: [m for m in term.of("value") if self._supported(m.name) and not self._identifies(m.name)]
            for index, term in enumerate(self.terms)
        }
        settled = {found[0].name for found in options.values() if len(found) == 1}
        values: dict[tuple[str, bool], list[str]] = {}
        excluded: set[int] = set()
        for index, found in options.items():
            if found:
                meaning = self._choose(index, found, settled)
                before = self._near(index, -1, "and")
                if before is not None and (
                    self.terms[before].cue("except") or self._continues(before, excluded, meaning)
                ):
                    excluded.add(index)
                    self._used.add(before)
                values.setdefault((meaning.name, index in excluded), []).append(meaning.value)
                self._used |= {index, *self._captions(index, meaning.name)}
        return tuple(
            Filter(dimension=name, values=tuple(dict.fromkeys(named)), exclude=exclude)
            for (name, exclude), named in values.items()
        )

    def _continues(self, before: int, excluded: set[int], meaning: Meaning) -> bool:
        return before in excluded and any(other.name == meaning.name for other in self.terms[before].of("value"))

    def _captions(self, index: int, dimension: str) -> list[int]:
        """The "department" of "the Sales department"."""
        sides = (near for step in (-1, 1) if (near := self._near(index, step)) is not None)
        named = (near for near in sides if Meaning("dimension", dimension) in self.terms[near].meanings)
        return [near for near in named if not self._beside(near, -1).cue("by")]

    def _choose(self, index: int, found: list[Meaning], settled: set[str]) -> Meaning:
        """Among the dimensions that share a value."""
        listed = [term for step in (-1, 1) if (term := self._listed_with(index, step))]
        before = self.terms[index - 1].folded if index else ""
        return max(
            found,
            key=lambda meaning: (
                bool(self._captions(index, meaning.name)),
                any(other.name == meaning.name for term in listed for other in term.of("value")),
                meaning.name not in settled,
                before in self.compiler.catalog.dimensions[meaning.name].after,
                meaning.value == self.terms[index].text != meaning.value.lower(),
            ),
        )

    def _listed_with(self, index: int, step: int) -> Term | None:
        """The nearest other value in a direction, if "and" or "than" stands between them."""
        joined = False
        for term in self.terms[index::step][1:]:
            if term.of("value"):
                return term if joined else None
            joined = joined or bool(term.cue("and", "compared", "compare") and not term.cue("filler"))
        return None

    def _periods(self) -> list[Term]:
        found = {index: term for index, term in enumerate(self.terms) if term.period}
        self._used |= set(found)
        return list(found.values())

    def _bounds(self) -> tuple[Bound, ...]:
        if not all(self.compiler.amount(metric) for metric in self.metrics):
            return ()
        bounds = []
        for index, (sign, number) in enumerate(zip(self.terms, self.terms[1:], strict=False)):
            operator, value = sign.cue(">", "<", ">=", "<="), _decimal(number)
            of_rows = any(term.of("table") and term.folded.endswith("s") for term in self.terms[:index])
            if operator and value is not None and of_rows and not any(term.of("dimension") for term in self.terms):
                bounds.append(Bound.model_validate({"operator": operator, "value": value}))
                self._used |= {index, index + 1}
        return tuple(bounds)

    def _by(self) -> tuple[str, ...]:
        ranked = any(term.cue(*_ORDERS) for term in self.terms)
        by: dict[int, str] = {}
        for index, term in enumerate(self.terms):
            implied = term.cue(*(f"by_{grain}" for grain in GRAINS))
            named = sorted((m.name for m in term.of("dimension")), key=lambda each: not self._supported(each))
            name = next(iter(named), None) or term.cue(*GRAINS) or (implied or "")[3:]
            counted = self._beside(index, -1).cue("most", "least") and term.of("table")
            if not name or (index in self._used and (counted or not self._identifies(name))):
                continue
            before = self._near(index, -1, "and")
            asked = implied or term.cue("who") or before in by or self._beside(index, -1).cue("by", "which")
            if name == "year" and self._yearly():
                self._used.add(index)
            elif (asked or (ranked and term.of("dimension"))) and self._splits(name):
                by[index] = name
            elif term.of("table") and self._collective(term) and not asked and not self._beside(index, -1).cue("count"):
                self._used.add(index)  # "what did the people in Sales spend?"
        self._used |= set(by)
        return tuple(dict.fromkeys(by.values()))

    def _collective(self, term: Term) -> bool:
        """In the singular it asks for a typical one, which only an average gives."""
        return self._kinds() == {"average"} or term.folded.endswith("s")

    def _splits(self, name: str) -> bool:
        # "Average monthly spend" is an average of totals, not each month's average.
        return self._supported(name) and not (name in GRAINS and "average" in self._kinds())

    def _yearly(self) -> bool:
        return all("annual" in tokens(self.compiler.catalog.metrics[name].label.en) for name in self.metrics)

    @property
    def _listable(self) -> bool:
        return len(self.metrics) == 1 and bool(self.compiler.listing(self.metrics[0])) and self._kinds() != {"average"}

    def _ranking(self, by: tuple[str, ...]) -> tuple[Order | None, int | None]:
        for index, term in enumerate(self.terms):
            cue = term.cue(*_ORDERS)
            if cue and index not in self._used and self._can_rank(cue, by):
                self._used.add(index)
                return _ORDERS[cue], None if term.folded.startswith("rank") else self._top(by)
        return None, None

    def _can_rank(self, cue: str, by: tuple[str, ...]) -> bool:
        if by:
            return cue != "latest" and len(by) == 1 and not self._identifies(by[0])
        if not self._listable or any(term.cue("count") for term in self.terms):
            return False
        if cue == "latest":
            return self._supported("day")
        return cue in ("largest", "smallest") and bool(self.compiler.amount(self.metrics[0]))

    def _top(self, by: tuple[str, ...]) -> int:
        for index, term in enumerate(self.terms):
            count = int(term.text) if re.fullmatch(r"[0-9]{1,4}", term.text) else NUMBERS.get(term.folded, 0)
            beside = [self._beside(index, step) for step in (-1, 1)]
            counts = any(other.cue(*_ORDERS) or other.of("dimension", "table") for other in beside)
            if 0 < count <= MAX_TOP and counts and index not in self._used and not term.cue("filler"):
                self._used.add(index)
                return count
        nouns = [t for t in self.terms if (any(m.name in by for m in t.of("dimension")) if by else t.of("table"))]
        return DEFAULT_TOP if any(noun.folded.endswith("s") for noun in nouns) else 1

    def _wants_rows(self) -> bool:
        if asked := [index for index, term in enumerate(self.terms) if term.cue("list")]:
            self._used |= set(asked)
            return True
        if any(term.cue("how_much", "amount", "count") for term in self.terms):
            return False
        nouns = [index for index, term in enumerate(self.terms) if term.of("table") and term.folded.endswith("s")]
        shown = any(term.cue("show") for term in self.terms) or any(
            term.folded in ("all", "todos", "todas") and self._beside(index, 1).of("table")
            for index, term in enumerate(self.terms)
        )
        return any(shown or (index and self.terms[index - 1].cue("which")) for index in nouns)

    def _gaps(self) -> Iterator[tuple[Gap, Term]]:
        for index, term in enumerate(self.terms):
            harmless = term.cue(*_HARMLESS, "list") and not term.of("value", "metric", "relative")
            if index not in self._used and not harmless:
                yield self._gap(index, term), term

    def _gap(self, index: int, term: Term) -> Gap:
        if term.cue("limit", "how_to"):
            return "logic" if any(other.cue("compare") for other in self.terms) and term.cue("limit") else "policy"
        if term.cue("time") or (term.cue(*GRAINS) and not self._beside(index, -1).cue("by")):
            return "time"
        pronoun = term.of("relative") and " " not in term.text
        if pronoun or (term.of("dimension") and not self._beside(index, -1).cue("by", "count", "which")):
            return "word"
        if term.known or any(character.isdigit() for character in term.text) or term.folded in NUMBERS:
            return "logic"
        before = [other.folded for other in self.terms[max(index - 2, 0) : index]]
        named = term.text[0].isupper() and not term.opens_sentence
        thing = bool(before) and _BEFORE_A_THING.fullmatch(before[-1]) and before[0] not in ("for", "para")
        return "thing" if named or thing or self._qualifies(index) or self._other_subject(term) else "word"

    def _other_subject(self, term: Term) -> bool:
        """Such as "revenue", in a question that is being read as spend."""
        subject = {stem(word) for name in self.metrics for word in tokens(self.compiler.metrics[name].label.en)}
        return bool(kindred(term.folded)) and not kindred(term.folded) & subject

    def _qualifies(self, index: int) -> bool:
        """A participle beside the rows' name, as in "rejected expenses" or "gastos rechazados"."""
        word = self.terms[index].folded
        step = 1 if word.endswith("ed") or word.startswith("un") else -1 if re.search("[ai]d[oa]s$", word) else 0
        return bool(step and 0 <= index + step < len(self.terms) and self.terms[index + step].of("table"))


def _decimal(term: Term) -> Decimal | None:
    """Both 1.000 and 1,000 are a thousand: no amount has three decimals."""
    match = re.fullmatch(r"([0-9]{1,15}(?:[.,][0-9]{3})*)(?:[.,]([0-9]{1,2}))?", term.text)
    return Decimal(re.sub("[.,]", "", match[1]) + (f".{match[2]}" if match[2] else "")) if match else None
