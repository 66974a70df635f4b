"""From a question's terms to a draft. Each term is either used, or left over for the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.small.data.candidates import most_rows
from app.small.data.terms import Meaning, Term, tokens
from plugins.data.arguments import BREAKDOWN, EVERYTHING, BoundArgument, FilterArgument, MetricArguments
from plugins.data.metrics.inquiry import Inquiry
from plugins.data.request import GRAINS, Comparison, Order
from plugins.data.spelling import key
from plugins.language.lexicon import CARDINALS, NUMBERS, ORDINALS
from plugins.language.quantities import written

DEFAULT_TOP = 10
MAX_TOP = 1000
_HARMLESS = ("filler", "and", "them", "how_much", "amount", "which", "by", "show", "list", "difference")
_SIGNS = (">", "<", ">=", "<=")
_ORDERS: dict[str, Order] = {
    "most": "most",
    "largest": "most",
    "least": "least",
    "smallest": "least",
    "latest": "latest",
}


@dataclass
class Reader:
    text: str
    terms: Sequence[Term]
    inquiry: Inquiry
    metrics: tuple[str, ...]
    _used: set[int] = field(default_factory=set)

    def read(self) -> tuple[MetricArguments, list[Term]]:
        self._used = {index for index, term in enumerate(self.terms) if self._names_metric(term) or term.period}
        filters, by = [*self._filters(), *self._rows_shown()], self._by()
        periods = list(dict.fromkeys(term.text for term in self.terms if term.period))
        named = [each.dimension for each in filters if not each.exclude]
        sides = len(periods) > 1 or len(named) > len(set(named))
        bounds, compare = self._bounds(by), self._comparison(sides, periods)
        if compare == "difference" and not periods[1:]:
            by = [name for name in by if name not in named and not (name in self._people() and self._has("who"))]
        order, top = self._ranking(by, compare)
        identities = [name for name in by if self._identifies(name)]
        wanted = bool(order or identities or self._wants_rows())
        rows = self._listable and not compare and not set(by) - set(identities) and wanted
        # With two lists, which value goes with which is a guess; "average spend per person" may average their totals.
        crossed = len({name for name in named if named.count(name) > 1}) > 1
        of_totals = bool(by) and "average" in self._kinds() and self._supported("month")
        draft = MetricArguments(
            metrics=list(self.metrics[:4]),
            filters=filters[:12],
            periods=periods[:6],
            bounds=bounds[:2],
            by=[] if rows else by[:2],
            order=order,
            top=top,
            rows=rows,
            compare=compare,
            clear=self._cleared(bool(filters and periods)),
            doubtful=crossed or of_totals or most_rows(self.terms) or self._has("guess"),
        )
        fitted = len(self.metrics) <= 4 and len(filters) <= 12 and len(periods) <= 6 and max(len(by), len(bounds)) <= 2
        left = [term for index, term in enumerate(self.terms) if index not in self._used or not fitted]
        return draft, [term for term in left if term.substantive or not term.cue(*_HARMLESS)]

    def _cleared(self, particular: bool) -> list[str]:
        """A follow-up that names its metric, its values and its dates stands alone."""
        if self.inquiry.earlier is None:
            return []
        if particular and any(term.of("metric") for term in self.terms) and not self._rows_shown():
            return [EVERYTHING]
        return [BREAKDOWN] if self._has("how_much", "amount") else []

    def _has(self, *cues: str) -> bool:
        return any(term.cue(*cues) for term in self.terms)

    def _take(self, *cues: str) -> bool:
        found = {index for index, term in enumerate(self.terms) if term.cue(*cues)}
        self._used |= found
        return bool(found)

    def _supported(self, dimension: str) -> bool:
        return all(self.inquiry.compiler.supports(metric, dimension) for metric in self.metrics)

    def _parts(self) -> set[str]:
        return {part for metric in self.metrics for part in (metric, *self.inquiry.catalog.parts(metric))}

    def _tables(self) -> set[str | None]:
        return {self.inquiry.catalog.metrics[name].table for name in self._parts()}

    def _kinds(self) -> set[str]:
        return {self.inquiry.catalog.metrics[name].kind for name in self.metrics}

    def _people(self) -> set[str]:
        return {m.name for term in self.terms if term.cue("who") for m in term.of("dimension")}

    def _names_metric(self, term: Term) -> bool:
        labels = [self.inquiry.catalog.metrics[name].label for name in self.metrics]
        if not term.known:  # the "gross" of "gross annual pay"
            return all(set(key(term.text)) <= set(key(f"{label.en} {label.es}")) for label in labels)
        # The first metric of a table stands for its subject; any other stands only for itself.
        first = {metric.table: name for name, metric in reversed(self.inquiry.compiler.metrics.items())}
        subjects = {first.get(table) for table in self._tables() - {None}}
        if any(meaning.name in self._parts() | subjects for meaning in term.of("metric")):
            return not term.of("relative")
        return any(meaning.name in self._tables() for meaning in term.of("table")) or bool(term.cue(*self._kinds()))

    def _identifies(self, dimension: str) -> bool:
        """Whether each of its values is one of the rows being counted, as a name is in a headcount."""
        entry = self.inquiry.catalog.dimensions.get(dimension)
        if entry is None or self._kinds() != {"count"} or entry.table not in self._tables():
            return False
        return key(entry.label.en) in map(key, (entry.table, *self.inquiry.catalog.tables[entry.table].words))

    def _near(self, index: int, step: int, *skipped: str) -> int | None:
        """The next term in a direction that is not mere filler."""
        index += step
        while 0 <= index < len(self.terms):
            if self.terms[index].substantive or not self.terms[index].cue("filler", *skipped):
                return index
            index += step
        return None

    def _beside(self, index: int, step: int, *skipped: str) -> Term:
        found = self._near(index, step, *skipped)
        return Term("", 0, 0) if found is None else self.terms[found]

    def _filters(self) -> list[FilterArgument]:
        options = {
            index: [
                meaning
                for meaning in term.of("value", "relative")
                if self._supported(meaning.name)
                and (not self._identifies(meaning.name) or (meaning.kind == "relative" and meaning.value))
            ]
            for index, term in enumerate(self.terms)
        }
        settled = {found[0].name for found in options.values() if len(found) == 1}
        filters: dict[int, FilterArgument] = {}
        for index, found in ((index, found) for index, found in options.items() if found):
            term, before = self.terms[index], self._near(index, -1, "and")
            meaning = self._choose(index, found, settled)
            last = filters.get(-1 if before is None else before)
            exclude = bool(self._beside(index, -1).cue("except"))
            exclude = exclude or bool(last and last.exclude and meaning and last.dimension == meaning.name)
            filters[index] = FilterArgument(
                said=term.text,
                dimension=meaning.name if meaning else "",
                value=meaning.value if meaning and meaning.kind == "value" else "",
                exclude=exclude,
            )
            self._used |= {index, *self._captions(index, meaning.name if meaning else "")}
            if before is not None and self.terms[before].cue("except"):
                self._used.add(before)
        return list({(f.dimension, f.value or key(f.said), f.exclude): f for f in filters.values()}.values())

    def _rows_shown(self) -> list[FilterArgument]:
        """Such as "them" and "the second one"."""
        shown = self.inquiry.memory.shown
        if not shown or any(m.name == shown.dimension for term in self.terms for m in term.of("value", "relative")):
            return []
        for index, term in sorted(enumerate(self.terms), key=lambda pair: pair[1].folded not in ORDINALS):
            if term.folded in ORDINALS or term.cue("them"):
                self._used |= {index, *(i for i, each in enumerate(self.terms) if NUMBERS.get(each.folded) == 1)}
                exclude = bool(self._beside(index, -1).cue("except")) and self._take("except")
                return [FilterArgument(said=term.text, position=ORDINALS.get(term.folded, 0), exclude=exclude)]
        return []

    def _captions(self, index: int, dimension: str) -> list[int]:
        """The "department" of "the Sales department"."""
        sides = (near for step in (-1, 1) if (near := self._near(index, step)) is not None)
        named = (near for near in sides if Meaning("dimension", dimension) in self.terms[near].meanings)
        return [near for near in named if not self._beside(near, -1).cue("by") and not self.terms[near].cue("who")]

    def _choose(self, index: int, found: list[Meaning], settled: set[str]) -> Meaning | None:
        """Among the dimensions that share a value. Where the sentence does not tell, the plugin decides or asks."""
        joined = (near for step in (-1, 1) if (near := self._near(index, step)) is not None)
        listed = [
            self._beside(near, 1 if near > index else -1)
            for near in joined
            if self.terms[near].cue("and", "difference")
        ]
        before = self.terms[index - 1].folded if index else ""

        def fit(meaning: Meaning) -> tuple[bool, ...]:
            return (
                bool(self._captions(index, meaning.name)),
                any(other.name == meaning.name for term in listed for other in term.of("value")),
                meaning.name not in settled,
                before in self.inquiry.catalog.dimensions[meaning.name].after,
            )

        best = [meaning for meaning in found if fit(meaning) == max(map(fit, found))]
        return best[0] if len(best) == 1 else None

    def _bounds(self, by: Sequence[str]) -> list[BoundArgument]:
        bounds = []
        for index, sign in enumerate(self.terms):
            rest = self.text[sign.end : sign.end + 40]
            found = written(rest)[:1] if (operator := sign.cue(*_SIGNS)) else []
            if not found or rest[: found[0].start].strip() or self._beside(index, 1).period:
                continue
            of_rows = any(term.of("table") and not term.of("dimension") and term.plural for term in self.terms[:index])
            self._used |= {i for i, term in enumerate(self.terms) if sign.start <= term.start < sign.end + found[0].end}
            # "Did we spend over 500?" bounds nothing: the figure is what answers it.
            if of_rows or by:
                fields = {"operator": operator, "amount": rest[: found[0].end].strip()}
                bounds.append(BoundArgument.model_validate(fields | {"of": "row" if of_rows else "group"}))
        return bounds

    def _comparison(self, sides: bool, periods: Sequence[str]) -> Comparison | None:
        earlier = self.inquiry.earlier
        follows = bool(earlier and (periods or any(term.of("value") for term in self.terms)))
        ranked = self._has(*_ORDERS) and not any(t.of("dimension") and not t.cue("who") for t in self.terms)
        if self._has("difference") and (sides or follows or len(self.metrics) > 1):
            self._take("trend", "share", *["most", "least"] * (self._has("most") and self._has("least")))
            return "difference"
        if sides and (self._take("trend") or ranked):
            return "difference"
        if follows and self._has("most") and self._has("least"):  # "¿es más o menos que el año anterior?"
            self._take("most", "least")
            return "difference"
        if self._take("share"):
            return "share"
        return "trend" if self._supported("month") and self._take("trend") else None

    def _by(self) -> list[str]:
        by: dict[int, str] = {}
        for index, term in enumerate(self.terms):
            implied = term.cue(*(f"by_{grain}" for grain in GRAINS))
            named = [meaning.name for meaning in term.of("dimension") if self._supported(meaning.name)]
            # A name that fits two columns goes to the plugin as it was said.
            name = term.text if named[1:] else next(iter(named), None) or term.cue(*GRAINS) or (implied or "")[3:]
            counted = self._beside(index, -1).cue("most", "least") and term.of("table")
            if not name or (index in self._used and (counted or not self._identifies(name))):
                continue
            before = self._near(index, -1, "and")
            asked = implied or term.cue("who") or before in by or self._beside(index, -1).cue("by", "which")
            # "Average monthly spend" is an average of totals, not each month's average.
            splits = named or (self._supported(name) and "average" not in self._kinds())
            if name == "year" and all(
                "annual" in tokens(self.inquiry.catalog.metrics[m].label.en) for m in self.metrics
            ):
                self._used.add(index)
            elif splits and (asked or (named and self._has(*_ORDERS))):
                by[index] = name
            elif named and term.of("table") and term.plural and not self._beside(index, -1).cue("count"):
                self._used.add(index)  # "what did the people in Sales spend?"
        self._used |= set(by)
        return list(dict.fromkeys(by.values()))

    @property
    def _listable(self) -> bool:
        listed = len(self.metrics) == 1 and self.inquiry.compiler.listing(self.metrics[0])
        return bool(listed) and self._kinds() != {"average"}

    def _ranking(self, by: Sequence[str], compare: Comparison | None) -> tuple[Order | None, int | None]:
        earlier = self.inquiry.earlier
        by = by or (earlier.by if earlier and not compare else ())
        for index, term in enumerate(self.terms):
            cue = term.cue(*_ORDERS)
            if cue and index not in self._used and (compare == "difference" or self._can_rank(cue, by)):
                self._used.add(index)
                return _ORDERS[cue], None if compare == "difference" and not by else self._top(by)
        return None, None

    def _can_rank(self, cue: str, by: Sequence[str]) -> bool:
        if by:
            return cue != "latest" and len(by) == 1 and not self._identifies(by[0])
        if not self._listable or self._has("count"):
            return False
        if cue == "latest":
            return self._supported("day")
        return cue in ("largest", "smallest") and bool(self.inquiry.compiler.amount(self.metrics[0]))

    def _top(self, by: Sequence[str]) -> int:
        for index, term in enumerate(self.terms):
            digits = term.text.isascii() and term.text.isdigit() and len(term.text) < 5
            count = int(term.text) if digits else CARDINALS.get(term.folded, 0)
            beside = [self._beside(index, step) for step in (-1, 1)]
            counts = any(other.cue(*_ORDERS) or other.of("dimension", "table") for other in beside)
            if 0 < count <= MAX_TOP and counts and index not in self._used and not term.cue("filler"):
                self._used.add(index)
                return count
        nouns = [t for t in self.terms if (any(m.name in by for m in t.of("dimension")) if by else t.of("table"))]
        return DEFAULT_TOP if any(noun.plural for noun in nouns) else 1

    def _wants_rows(self) -> bool:
        if self._has("list") or self._has("how_much", "amount", "count"):
            return self._has("list")
        nouns = [index for index, term in enumerate(self.terms) if term.of("table") and term.plural]
        return any(self._has("show") or (index and self.terms[index - 1].cue("which")) for index in nouns)
