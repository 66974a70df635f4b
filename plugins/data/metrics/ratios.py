"""One metric divided by another, such as spend per head or the part of a budget that is used."""

import operator
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from babel.numbers import is_currency

from plugins.base import Figure, Finding, Table
from plugins.data import wording
from plugins.data.catalog import Metric
from plugins.data.metrics.figures import Figures, Told, number
from plugins.data.request import GRAINS, Reading
from plugins.data.results import SHOWN_ROWS
from plugins.data.sql.database import Row
from plugins.language.lexicon import listed
from plugins.language.periods import Period

_HOLDS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}


def ratio_unit(above: Metric, below: Metric) -> str:
    """Counts of different things, such as claims and people, are not in the same unit."""
    if above.unit == below.unit and (above.unit or above.table == below.table):
        return "%"
    return f"{above.unit}/{below.unit}" if below.unit else above.unit


@dataclass(frozen=True)
class Ratios:
    figures: Figures

    @property
    def _metrics(self) -> list[Metric]:
        return [self.figures.inquiry.compiler.metrics[name] for name in self.figures.request.metrics]

    @property
    def _unit(self) -> str:
        return ratio_unit(*self._metrics)

    async def tell(self) -> list[Told]:
        return [await self._ratio(period) for period in self.figures.request.periods or (None,)]

    async def _ratio(self, period: Period | None) -> Told:
        above, below = [await self.figures.tell(reading) for reading in self._readings(period)]
        if lacking := next((side for side in (above, below) if not side.evidence), None):
            return lacking
        if reason := self._obstacle(above, below):
            return self._refused(above, below, reason)
        told = self._grouped(above, below) if above.reading.by else self._single(above, below)
        widened = period and any(side.reading.period not in (None, period) for side in (above, below))
        return told.but(status="inferred") if widened and told.evidence else told

    def _readings(self, period: Period | None) -> list[Reading]:
        """Both cover the same dates. The divisor takes the conditions that it can: a headcount has no category."""
        request, compiler = self.figures.request, self.figures.inquiry.compiler
        dated = [name for name in request.metrics if compiler.supports(name, "month")]
        for name in dated * 2:  # one's default period may need the other's whole months
            period = self.figures.dated(Reading(metric=name, period=period)).period
        return [
            Reading(
                metric=name,
                period=period if name in dated else None,
                filters=tuple(each for each in request.filters if compiler.supports(name, each.dimension)),
                bounds=tuple(b for b in request.bounds if not b.of_groups and metric.table == self._metrics[0].table),
                by=tuple(each for each in request.by if compiler.supports(name, each)),
            )
            for name, metric in zip(request.metrics, self._metrics, strict=True)
        ]

    def _obstacle(self, above: Told, below: Told) -> str:
        language, (one, other) = self.figures.language, (metric.unit for metric in self._metrics)
        if one != other and is_currency(one) and is_currency(other):
            return wording.MIXED(language, one=one, other=other)
        if above.truncated or below.truncated:
            return wording.TRUNCATED(language)
        # One department's spend over everybody's headcount would be nobody's figure.
        cut = [side.scope for side in (above, below) if side.scope.cuts(side.reading.by)]
        if cut and not (above.scope == below.scope and above.scope.dimension):
            return wording.HIDDEN_OPERAND(language, scope=cut[0].named)
        return ""

    def _single(self, above: Told, below: Told) -> Told:
        if not below.value:
            return self._refused(above, below, wording.NO_DIVISOR(self.figures.language))
        value, (above, below) = self._quotient(above.value, below.value), self._narrowed(above, below)
        label, (one, other) = self._label(above, below), self._operands(above.value, below.value)
        working = f"{one} ÷ {other} = {self._text(value)}"
        sentences = [f"{self._text(value)} ({label}): {one} ÷ {other}.", *self._undated()]
        operands = (
            Figure(label=self.figures.label(side.reading), value=side.value, unit=metric.unit)
            for side, metric in zip((above, below), self._metrics, strict=True)
        )
        return self.figures.joined([above, below], sentences, (self._figure(label, value), *operands), (working,))

    def _grouped(self, above: Told, below: Told) -> Told:
        language, request, pairs = self.figures.language, self.figures.request, self._pairs(above, below)
        values = {group: self._quotient(one, other) for group, (one, other) in pairs.items() if other}
        if not values:
            return self._refused(above, below, wording.NO_DIVISOR(language))
        above, below = self._narrowed(above, below)
        label, kept = self._label(above, below), self._ranked(values)
        names = {group: self.figures.group_name(above.reading, group) for group in pairs}
        shown = kept[:SHOWN_ROWS]
        sentences = [f"{label}: {self.figures.row_count(len(shown), len(kept), download=False)}.", *self._undated()]
        if len(kept) == 1 and not (request.order and len(values) > 1):
            sentences.insert(0, f"{names[kept[0]]}: {self._text(values[kept[0]])}.")
        elif kept and request.order:
            tied = listed([names[group] for group in shown if values[group] == values[kept[0]]], language)
            opening = wording.LOWEST if request.order == "least" else wording.HIGHEST
            sentences.insert(0, opening(language, name=tied, amount=self._text(values[kept[0]])))
        if undivided := [names[group] for group in pairs if group not in values]:
            sentences.append(wording.NO_DIVISOR_FOR(language, names=wording.some(undivided, SHOWN_ROWS, language)))
        heading = ", ".join(map(self.figures.describer.name, request.by)).capitalize()
        table = Table(
            columns=(heading, *(metric.label(language) for metric in self._metrics), wording.RATIO(language)),
            rows=tuple((names[group], *self._operands(*pairs[group]), self._text(values[group])) for group in shown),
        )
        figures = tuple(self._figure(f"{names[group]}: {label}", values[group]) for group in shown)
        told = self.figures.joined([above, below], sentences, figures, ()).but(table=table if shown else None)
        return self.figures.showing(told, shown)

    def _pairs(self, above: Told, below: Told) -> dict[Row, tuple[Decimal, Decimal]]:
        """Each group's two figures. A group with no rows has a sum of nought, unless its rows may be hidden."""
        ones, others = ({tuple(row[:-1]): row[-1] for row in side.rows} for side in (above, below))
        places = [above.reading.by.index(name) for name in below.reading.by]
        additive = self._metrics[0].additive
        if additive and not above.scope.partial and above.reading.by == below.reading.by:
            ones = dict.fromkeys(others) | ones
        divisors = {group: tuple(group[place] for place in places) for group in ones}
        return {
            group: (number(one), number(others.get(divisors[group])))
            for group, one in ones.items()
            if (additive or one is not None) and (divisors[group] in others or not below.scope.partial)
        }

    def _ranked(self, values: dict[Row, Decimal]) -> list[Row]:
        request = self.figures.request
        bounds = [bound for bound in request.bounds if bound.of_groups]
        kept = [group for group in values if all(_HOLDS[b.operator](values[group], b.value) for b in bounds)]
        if not request.order and set(request.by) & set(GRAINS):
            return sorted(kept, key=lambda group: tuple(map(str, group)))
        kept.sort(key=values.__getitem__, reverse=request.order != "least")
        top = {values[group] for group in kept[: request.top]}
        return [group for group in kept if values[group] in top]

    def _narrowed(self, above: Told, below: Told) -> tuple[Told, Told]:
        """Like an average, the ratio of a part is not that of the whole."""
        one, other = (replace(side, reading=self.figures.narrowed(side.reading, side.scope)) for side in (above, below))
        return one, other

    def _refused(self, above: Told, below: Told, reason: str) -> Told:
        return Told(above.reading, Finding(statement=f"{self._label(above, below)}: {reason}", status="unknown"))

    def _label(self, above: Told, below: Told) -> str:
        request, describer = self.figures.request, self.figures.describer
        parts = [" ÷ ".join(self.figures.label(side.reading) for side in (above, below))]
        parts += [describer.bound(bound, self._unit) for bound in request.bounds if bound.of_groups]
        return "; ".join([*parts, *describer.ranking(request)])

    def _undated(self) -> list[str]:
        compiler, language = self.figures.inquiry.compiler, self.figures.language
        undated = [name for name in self.figures.request.metrics if not compiler.supports(name, "month")]
        return [wording.AS_OF_TODAY(language, metric=compiler.metrics[name].label(language)) for name in undated]

    def _quotient(self, one: Decimal, other: Decimal) -> Decimal:
        return (100 if self._unit == "%" else 1) * one / other

    def _rounded(self, value: Decimal) -> Decimal:
        places = 1 if self._unit == "%" else 2 if is_currency(self._unit) else max(2, 1 - value.adjusted())
        return value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)

    def _figure(self, label: str, value: Decimal) -> Figure:
        return Figure(label=label, value=self._rounded(value), unit=self._unit)

    def _text(self, value: Decimal) -> str:
        formats = self.figures.formats
        if self._unit == "%":
            return wording.PERCENT(formats.language, number=formats.number(self._rounded(value)))
        return formats.number(self._rounded(value), self._unit)

    def _operands(self, *values: Decimal) -> list[str]:
        return [self.figures.formats.number(v, metric.unit) for v, metric in zip(values, self._metrics, strict=True)]
