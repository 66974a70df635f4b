"""What follows from figures: differences, shares, trends and what is left. Code does every sum."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from statistics import linear_regression

from plugins.base import Figure, Table
from plugins.data import wording
from plugins.data.metrics.figures import Figures, Told, number
from plugins.data.request import GRAINS
from plugins.data.results import SHOWN_ROWS
from plugins.language.calendar import DAY
from plugins.language.periods import Period
from plugins.text.phrases import Phrase

STEADY = Decimal("0.02")
"""A series whose ends differ by less than this share has no direction."""
LONGEST_SERIES = 1000


def percent(part: Decimal, whole: Decimal) -> Decimal | None:
    return (100 * part / abs(whole)).quantize(Decimal("0.1"), ROUND_HALF_UP) if whole else None


@dataclass(frozen=True)
class Comparisons:
    figures: Figures

    async def tell(self) -> list[Told]:
        request, metrics = self.figures.request, self.figures.inquiry.compiler.metrics
        readings = request.readings(frozenset(name for name, metric in metrics.items() if metric.additive))
        if request.compare == "difference" and request.by and len(request.periods) == 2:
            readings = [reading.but(top=None, order=None) for reading in readings]  # the changes are what is ranked
        told = [await self.figures.tell(reading) for reading in readings]
        # A total that includes something hidden is left out: its parts say which.
        told = [each for each in told if each.evidence or len(told) == 1 or not each.reading.several] or told[:1]
        if request.compare == "difference" and len(told) > 1:
            return [each for group in self._sets(told) for each in self._difference(group)]
        return [await self._extended(each) if each.evidence else each for each in told]

    async def _extended(self, told: Told) -> Told:
        compare = self.figures.request.compare
        if compare == "trend":
            return self._trend(told)
        if self.figures.inquiry.compiler.metrics[told.reading.metric].remainder:
            return await self._remainder(told)
        if compare == "share":
            return await self._share(told)
        if compare == "difference" and told.reading.by:
            return self._trend(told) if told.reading.by[0] in GRAINS and not told.reading.by[1:] else told
        return told.noting(self._say(wording.NOTHING_TO_COMPARE)) if compare == "difference" else told

    def _sets(self, told: Sequence[Told]) -> list[list[Told]]:
        """Periods are set against each other; failing that, values; failing that, metrics."""
        request, sets = self.figures.request, defaultdict[object, list[Told]](list)
        for each in told:
            if len(request.periods) > 1:
                sets[each.reading.metric, each.reading.filters].append(each)
            else:
                sets[each.reading.metric if request.several else None].append(each)
        return list(sets.values())

    def _difference(self, sides: list[Told]) -> list[Told]:
        if len(sides) < 2 or not all(side.evidence for side in sides):
            return sides
        if len(units := list(dict.fromkeys(map(self._unit, sides)))) > 1:
            one, other = (unit or self._say(wording.A_COUNT) for unit in units[:2])
            return [*sides[:-1], sides[-1].noting(self._say(wording.MIXED, one=one, other=other))]
        if len(self.figures.request.periods) < 2:
            return sides if sides[0].reading.by else [self._between_values(sides)]
        sides.sort(key=lambda side: (side.reading.period and side.reading.period.first) or date.min)
        if not sides[0].reading.by:
            return [self._between_periods(sides[0], sides[-1]), *sides[1:-1]]
        return self._changes(*sides) if len(sides) == 2 and not set(sides[0].reading.by) & set(GRAINS) else sides

    def _between_periods(self, before: Told, after: Told) -> Told:
        unit, change = self._unit(after), after.value - before.value
        rate = percent(change, before.value)
        opening = wording.UNCHANGED if not change else wording.UP if change > 0 else wording.DOWN
        sentences = [
            self._say(opening, amount=self._amount(abs(change), unit, rate)),
            f"{self.figures.label(after.reading, dated=False)}: {self._from_to(before, after)}.",
            self._say(wording.NO_PERCENTAGE) if change and rate is None else "",
            self._unfinished(after.reading.period),
        ]
        figures = (*after.finding.figures[:1], *before.finding.figures[:1], *self._change(change, rate, unit))
        return self.figures.joined([after, before], sentences, figures, self._working(after.value, before.value, unit))

    def _between_values(self, sides: list[Told]) -> Told:
        least, several = self.figures.request.order == "least", self.figures.request.several
        first, second, *_ = ranked = sorted(sides, key=lambda side: side.value, reverse=not least)
        unit, change = self._unit(first), first.value - second.value
        rate = percent(change, second.value)

        def name(side: Told) -> str:
            named = (f.values[0] for f in side.reading.filters if several and f.dimension == several.dimension)
            return next(named, self.figures.inquiry.compiler.metrics[side.reading.metric].label(self.figures.language))

        opening = wording.LEVEL if not change else wording.LOWER if least else wording.HIGHER
        sentences = [
            self._say(opening, name=name(first), other=name(second), amount=self._amount(abs(change), unit, rate)),
            *(f"{self.figures.label(side.reading)}: {self._number(side.value, unit)}." for side in ranked),
            self._say(wording.NO_PERCENTAGE) if change and rate is None else "",
        ]
        figures = (*(side.finding.figures[0] for side in ranked), *self._change(change, rate, unit))
        return self.figures.joined(ranked, sentences, figures, self._working(first.value, second.value, unit))

    def _changes(self, before: Told, after: Told) -> list[Told]:
        """Each group's change between two periods."""
        if before.truncated or after.truncated:
            return [before, after.noting(self._say(wording.TRUNCATED))]
        request, unit = self.figures.request, self._unit(after)
        old, new = ({row[:-1]: number(row[-1]) for row in side.rows} for side in (before, after))
        # A group with no rows has a sum of nought, but no average.
        groups = [group for group in old | new if self._additive(after) or (group in old and group in new)]
        changes = {group: new.get(group, Decimal()) - old.get(group, Decimal()) for group in groups}
        groups = sorted(groups, key=changes.__getitem__, reverse=request.order != "least")
        if not (groups := groups[: min(request.top or SHOWN_ROWS, SHOWN_ROWS)]):
            return [before, after]
        names = [self.figures.group_name(after.reading, group) for group in groups]
        rates = [percent(changes[group], old.get(group, Decimal())) for group in groups]
        cells = [
            (name, *(self._number(side.get(group, Decimal()), unit) for side in (old, new, changes)), self._rate(rate))
            for name, group, rate in zip(names, groups, rates, strict=True)
        ]
        heading = ", ".join(map(self.figures.describer.name, after.reading.by)).capitalize()
        columns = (heading, self._dates(before), self._dates(after), self._say(wording.CHANGE), "%")
        change = changes[groups[0]]
        opening = wording.UNCHANGED if not change else wording.UP if change > 0 else wording.DOWN
        sentences = [
            f"{names[0]}: {self._say(opening, amount=self._amount(abs(change), unit, rates[0])).lower()}",
            f"{self.figures.label(after.reading, dated=False)}: {self.figures.row_count(len(cells), len(changes))}.",
            self._unfinished(after.reading.period),
        ]
        figures = tuple(Figure(label=n, value=changes[g], unit=unit) for n, g in zip(names, groups, strict=True))
        told = self.figures.joined([after, before], sentences, figures, ()).but(
            table=Table(columns=columns, rows=(*cells,))
        )
        return [self.figures.showing(told, groups)]

    async def _share(self, told: Told) -> Told:
        reading = told.reading
        if not self._additive(told):
            return told.noting(self._say(wording.NOT_ADDITIVE))
        if reading.by:
            return await self._shares(told)
        # "Ventas' travel" is a part both of Ventas and of travel, so each share is given.
        wholes = [reading.but(filters=tuple(f for f in reading.filters if f != part)) for part in reading.filters[::-1]]
        wholes = wholes or ([reading.but(bounds=())] if reading.bounds else [])
        sides, openings, notes, figures, working = [told], [], [], [], []
        for whole in [await self.figures.tell(each) for each in wholes]:
            if not whole.evidence or whole.scope.partial > told.scope.partial:
                notes.append(self._say(wording.HIDDEN_TOTAL))
            elif (share := percent(told.value, whole.value)) is None:
                notes.append(self._say(wording.NO_PERCENTAGE))
            else:
                total, label = self._number(whole.value, self._unit(told)), self.figures.label(whole.reading)
                openings.append(self._say(wording.SHARE, share=self._rate(share), total=total, label=label))
                figures += [Figure(label=f"% {label}", value=share, unit="%"), whole.finding.figures[0]]
                working.append(f"{self._number(told.value, self._unit(told))} ÷ {total} = {self._rate(share)}")
                sides.append(whole)
        if not openings:
            return told.noting(notes[0] if notes else self._say(wording.NOTHING_TO_COMPARE))
        return self.figures.joined(
            sides, [*openings, *told.sentences], (*told.finding.figures, *figures), tuple(working)
        )

    async def _shares(self, told: Told) -> Told:
        """The total has a query of its own, so the shares of a top five are shares of everything."""
        bounds = tuple(bound for bound in told.reading.bounds if not bound.of_groups)
        whole = await self.figures.tell(told.reading.but(by=(), order=None, top=None, bounds=bounds))
        if told.scope.partial and told.scope.dimension in told.reading.by:
            return told.noting(self._say(wording.HIDDEN_TOTAL))
        if not whole.evidence or not whole.value or not told.rows:
            return told.noting(self._say(wording.NO_PERCENTAGE))
        table, unit = self.figures.breakdown(told.reading, told.rows), self._unit(told)
        shares = [percent(number(row[-1]), whole.value) or Decimal() for row in told.rows[:SHOWN_ROWS]]
        rows = tuple((*row, self._rate(share)) for row, share in zip(table.rows, shares, strict=True))
        names = [", ".join(row[:-1]) for row in table.rows]
        top = shares.index(max(shares)) if not told.reading.order else 0
        total = self._number(whole.value, unit)
        opening = self._say(wording.SHARE_OF, name=names[top], share=self._rate(shares[top]), total=total)
        figures = [Figure(label=f"% {n}", value=share, unit="%") for n, share in zip(names, shares, strict=True)]
        shared = self.figures.joined([told, whole], [opening, *told.sentences], (*told.finding.figures, *figures), ())
        return shared.but(table=Table(columns=(*table.columns, self._say(wording.OF_TOTAL)), rows=rows))

    def _trend(self, told: Told) -> Told:
        if told.truncated:
            return told.noting(self._say(wording.TRUNCATED))
        series, grain, unit = self._series(told), told.reading.by[0], self._unit(told)
        if len(series) < 2:
            return told.noting(self._say(wording.TOO_SHORT))
        (start, first), (end, last) = series[0], series[-1]
        slope = linear_regression(range(len(series)), [float(value) for _, value in series]).slope
        change, rate = last - first, percent(last - first, first)
        # The ends alone may be two odd months, so the line through all of them has to agree.
        clear = abs(change) > STEADY * abs(first) and slope * float(change) > 0
        opening = wording.NO_TREND if not clear else wording.RISING if change > 0 else wording.FALLING
        names = [self.figures.describer.group(grain, day) for day in (start, end)]
        span = self._say(
            wording.FROM_TO,
            one=self._number(first, unit),
            first=names[0],
            other=self._number(last, unit),
            last=names[1],
        )
        sentences = [
            f"{self._say(opening)}: {span}" + ("." if rate is None else f", {'+' * (rate > 0)}{self._rate(rate)}."),
            *told.sentences,
            self._say(wording.WHOLE_ONLY) if {row[0] for row in told.rows} - {day for day, _ in series} else "",
            self._say(wording.NO_PERCENTAGE) if change and rate is None else "",
        ]
        figures = (*self._change(change, rate, unit), *told.finding.figures)
        return self.figures.joined([told], sentences, figures, self._working(last, first, unit))

    def _series(self, told: Told) -> list[tuple[date, Decimal]]:
        """Whole units only, since half a month would look like a fall. One with no rows adds up to nought."""
        calendar, period = self.figures.inquiry.calendar, told.reading.period or Period(None, None)
        values = {row[0]: number(row[-1]) for row in told.rows if isinstance(row[0], date)}
        if not values:
            return []
        grain = "fiscal" if told.reading.by[0] == "year" else told.reading.by[0]
        end = min(period.last or date.max, max(calendar.today - DAY, *(day - DAY for day in values)))
        series: list[tuple[date, Decimal]] = []
        unit = calendar.around(min(values), grain)
        while unit.first and unit.last and unit.last <= end and len(series) < LONGEST_SERIES:
            if unit.first >= (period.first or date.min) and (unit.first in values or self._additive(told)):
                series.append((unit.first, values.get(unit.first, Decimal())))
            unit = unit.shifted(1)
        return series

    async def _remainder(self, told: Told) -> Told:
        """Over or under, and then the allowance, what was used of it, and what is left."""
        reading, unit = told.reading, self._unit(told)
        if reading.by:
            return self._overruns(told)
        names = self.figures.inquiry.compiler.metrics[reading.metric].operands
        allowed, used = [await self.figures.tell(reading.but(metric=name)) for name in names]
        if not allowed.evidence or not allowed.value:
            return replace(allowed, finding=self.figures.unknown(reading, self._say(wording.NO_BUDGET)), evidence=())
        spent = used.value if used.evidence else Decimal()
        rate, opening = percent(spent, allowed.value), wording.OVER if told.value < 0 else wording.UNDER
        labels = [self.figures.inquiry.compiler.metrics[name].label(self.figures.language) for name in names]
        sentences = [
            self._say(opening, amount=self._number(abs(told.value), unit)),
            *told.sentences[:1],
            f"{labels[0]}: {self._number(allowed.value, unit)}.",
            f"{labels[1]}: {self._amount(spent, unit, rate)}.",
        ]
        figures = [*told.finding.figures, *allowed.finding.figures, *used.finding.figures]
        figures.append(Figure(label=f"% {labels[1]}", value=rate or Decimal(), unit="%"))
        if told.value < 0:
            figures.append(Figure(label=self._say(wording.OVERRUN), value=-told.value, unit=unit))
        sides = [side for side in (told, allowed, used) if side.evidence]
        return self.figures.joined(sides, sentences, tuple(figures), self._working(allowed.value, spent, unit))

    def _overruns(self, told: Told) -> Told:
        """Who is over budget and by how much, unless the breakdown was narrowed to something else."""
        reading, unit = told.reading, self._unit(told)
        over = sorted((row for row in told.rows if number(row[-1]) < 0), key=lambda row: number(row[-1]))
        limits = [bound.value for bound in reading.bounds if bound.operator in ("<", "<=") and bound.value <= 0]
        if (reading.top or reading.bounds) and not (limits and (over or not any(limits))):
            return told
        if told.truncated:
            return told.noting(self._say(wording.TRUNCATED))
        excess = [(self.figures.group_name(reading, row), -number(row[-1])) for row in over]
        names = [self._say(wording.OVER_BY, name=name, amount=self._number(value, unit)) for name, value in excess]
        listed = wording.some(names, SHOWN_ROWS, self.figures.language)
        opening = self._say(wording.OVER_THESE, names=listed) if over else self._say(wording.OVER_NONE)
        label = self._say(wording.OVERRUN)
        figures = (Figure(label=f"{name}: {label}", value=value, unit=unit) for name, value in excess[:SHOWN_ROWS])
        # With nobody over, "nothing is recorded" would suggest that there are no budgets.
        sentences = told.sentences if told.rows or not limits else told.sentences[:1]
        return self.figures.joined([told], [opening, *sentences], (*told.finding.figures, *figures), ())

    def _change(self, change: Decimal, rate: Decimal | None, unit: str) -> tuple[Figure, ...]:
        label = self._say(wording.CHANGE)
        rates = () if rate is None else (Figure(label=f"% {label}", value=rate, unit="%"),)
        return (Figure(label=label, value=change, unit=unit), *rates)

    def _working(self, one: Decimal, other: Decimal, unit: str) -> tuple[str, ...]:
        return (f"{self._number(one, unit)} − {self._number(other, unit)} = {self._number(one - other, unit)}",)

    def _from_to(self, before: Told, after: Told) -> str:
        one, other = (self._number(side.value, self._unit(side)) for side in (before, after))
        return self._say(wording.FROM_TO, one=one, first=self._dates(before), other=other, last=self._dates(after))

    def _unfinished(self, period: Period | None) -> str:
        running = period and period.last and period.last > self.figures.inquiry.calendar.today
        return self._say(wording.UNFINISHED) if running else ""

    def _dates(self, told: Told) -> str:
        return told.reading.period.label(self.figures.language) if told.reading.period else ""

    def _unit(self, told: Told) -> str:
        return self.figures.inquiry.compiler.metrics[told.reading.metric].unit

    def _additive(self, told: Told) -> bool:
        return self.figures.inquiry.compiler.metrics[told.reading.metric].additive

    def _amount(self, value: Decimal, unit: str, rate: Decimal | None) -> str:
        return self._number(value, unit) + ("" if rate is None else f" ({self._rate(abs(rate))})")

    def _number(self, value: Decimal, unit: str) -> str:
        return self.figures.formats.number(value, unit)

    def _rate(self, rate: Decimal | None) -> str:
        return "—" if rate is None else self._say(wording.PERCENT, number=self.figures.formats.number(rate))

    def _say(self, phrase: Phrase, **values: object) -> str:
        return phrase(self.figures.language, **values)
