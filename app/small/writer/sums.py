"""The sums that the amounts allow, each worked out and worded by code. What is doubtful is not among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from app.small.writer.amounts import Amount, in_text, spoken
from app.team.checking.arithmetic import INCOMPLETE, MIXED, amount
from plugins.base import Finding
from plugins.language.quantities import same_unit, units_named
from plugins.text.phrases import Language, Phrase

ROWS = "each row"
MOST_COUNTED = 30

_PER = ("per ", "por ")
_QUOTED = Phrase("“{text}”", "«{text}»")
_OVER = Phrase("{value} is {gap} over the limit of {limit}.", "{value} supera en {gap} el límite de {limit}.")
_WITHIN = Phrase(
    "{value} is within the limit of {limit}, with {gap} to spare.",
    "{value} está dentro del límite de {limit}, con un margen de {gap}.",
)
_MORE = Phrase("{value} is {gap} more than {other}.", "{value} es {gap} más que {other}.")
_LESS = Phrase("{value} is {gap} less than {other}.", "{value} es {gap} menos que {other}.")
_SAME = Phrase("{value} is the same as {other}.", "{value} es igual que {other}.")
_CHANGE = Phrase("The difference is {share}.", "La diferencia es del {share}.")
_IN_ALL = Phrase("{value} in all", "{value} en total")
_AT = Phrase("{count} at {rate}", "{count} a {rate}")
_COMES_TO = Phrase("{what} comes to {total}.", "{what} son {total}.")
_WITH = Phrase("With the other {extra}, {total}.", "Con los otros {extra}, {total}.")
_OVER_ALL = Phrase("For {count}, that is {total}.", "Por {count}, son {total}.")
_SHARE = Phrase("{share} of {whole} is {part}.", "El {share} de {whole} son {part}.")
_ROWS_OVER = Phrase("Over the limit of {limit}: {rows}.", "Por encima del límite de {limit}: {rows}.")
_NO_ROW_OVER = Phrase("None is over the limit of {limit}.", "Ninguno supera el límite de {limit}.")


@dataclass(frozen=True)
class Sum:
    statement: str
    working: tuple[str, ...] = ()
    premises: tuple[Finding, ...] = ()
    """Empty when the statement says why there is no figure."""


@dataclass(frozen=True)
class Sums:
    """Each is named as the model writes it: "52 € vs 45 €", "340 km x 0,26 €", "10 % of 48.000 €"."""

    language: Language
    own: Sequence[Amount] = ()
    figures: Sequence[Amount] = ()
    rules: Sequence[Amount] = ()
    tables: Sequence[tuple[Finding, bool]] = ()
    """Each with whether it lacks rows."""
    asked: bool = False
    """The plan says that the findings must be put together. A figure beside a limit is no sign of it."""

    @property
    def may_combine(self) -> bool:
        """A rule about money meets an amount of the employee's, or a figure that was fetched for it."""
        priced = any(rule.money or rule.unit == "%" for rule in self.rules)
        return (priced and bool(self.own)) or (self.asked and bool(self.figures))

    def possible(self) -> dict[str, Sum]:
        found: dict[str, Sum] = {}
        for name, worked in (*self._limits(), *self._products(), *self._shares(), *self._differences(), *self._rows()):
            found.setdefault(name, worked)
        return found

    def sayable(self) -> list[str]:
        """More than is possible, so that a model which means another sum is not forced into one of these."""
        firsts = [each.text for each in (*self.own, *self.figures)]
        seconds = [*firsts, *(each.text for each in self.rules)]
        pairs = [(first, second) for first in firsts for second in seconds if first != second]
        names = [name for a, b in pairs for name in (f"{a} vs {b}", f"{a} x {b}")]
        names += [f"{b} of {a}" for a, b in pairs if "%" in b]
        return list(dict.fromkeys([*self.possible(), *names]))

    def _limits(self) -> Iterator[tuple[str, Sum]]:
        for rule in self.rules:
            own = [_priced(each, rule) for each in self.own]
            for value in (*own, *_added(own, rule), *(self.figures if self.asked else ())):
                name = f"{value.text} vs {rule.text}"
                if not value.unit:
                    continue
                if not same_unit(value.unit, rule.unit):
                    if value.money and rule.money:
                        yield name, Sum(MIXED(self.language))
                elif not rule.money:
                    yield name, self.compared(value, rule)
                elif worked := self._against(value, rule):
                    yield name, worked

    def _against(self, value: Amount, rule: Amount) -> Sum | None:
        """An amount for several nights or people is held against that many times the limit."""
        counts = [each for each in self.own if not _priced(each, rule).money] if value.finding is None else []
        once = self._limited(value, rule, self.named(value), self.named(rule), rule.value)
        if not counts:
            return once
        count, limit = counts[0], counts[0].value * rule.value
        if len(counts) == 1 and count.unit in units_named(value.after):
            gap = abs(value.value - rule.value)
            total = self._said(gap * count.value, rule)
            statement = f"{once.statement} {_OVER_ALL(self.language, count=count.text, total=total)}"
            steps = (*once.working, f"{count.text} × {self._said(gap, rule)} = {total}")
            return replace(once, statement=statement, working=steps)
        if len(counts) > 1 or not _is_rate(rule, count) or _could_be_each(value, rule, count):
            return None
        total = self._said(limit, rule)
        whole = f"{total} ({_AT(self.language, count=count.text, rate=self.named(rule))})"
        step = f"{count.text} × {self._said(rule.value, rule)} = {total}"
        return self._limited(value, rule, _IN_ALL(self.language, value=self.named(value)), whole, limit, step)

    def _limited(self, value: Amount, rule: Amount, subject: str, named: str, limit: Decimal, *steps: str) -> Sum:
        gap = self._said(abs(value.value - limit), rule)
        statement = (_OVER if value.value > limit else _WITHIN)(self.language, value=subject, gap=gap, limit=named)
        return Sum(statement, (*steps, self._gap(value.value, limit, rule)), _premises(value, rule))

    def _products(self) -> Iterator[tuple[str, Sum]]:
        for rule in self.rules:
            # Beside "250 km", a bare number is what was paid for something else.
            measured = any(each.unit and not each.money for each in self.own)
            own = [replace(each, unit=each.unit or rule.unit) if measured else each for each in self.own]
            counts, extras = [each for each in own if not each.money], [each for each in own if each.money]
            if not (len(counts) == 1 and rule.money and _is_rate(rule, count := counts[0])):
                continue
            if any(_could_be_each(extra, rule, count) for extra in extras):
                continue
            total = self._said(product := count.value * rule.value, rule)
            what = _AT(self.language, count=count.text, rate=self.named(rule))
            statement = _COMES_TO(self.language, what=what[0].upper() + what[1:], total=total)
            name, step = f"{count.text} x {rule.text}", f"{count.text} × {self._said(rule.value, rule, 4)} = {total}"
            for spelling in (name, f"{rule.text} x {count.text}", f"{rule.text} of {count.text}"):
                yield spelling, Sum(statement, (step,), _premises(rule))
            if len(extras) == 1 and same_unit(extras[0].unit, rule.unit) and extras[0].value < product:
                extra, both = self.named(extras[0]), self._said(product + extras[0].value, rule)
                statement += " " + _WITH(self.language, extra=extra, total=both)
                steps = (step, f"{total} + {extra} = {both}")
                yield f"{name} + {extras[0].text}", Sum(statement, steps, _premises(rule))

    def _shares(self) -> Iterator[tuple[str, Sum]]:
        for share in (each for each in (*self.rules, *self.own) if each.unit == "%"):
            for whole in (each for each in (*self.figures, *self.own) if each.money and _premises(share, each)):
                part, rate = self._said(whole.value * share.value / 100, whole), self._said(share.value, share)
                statement = _SHARE(self.language, share=rate, whole=self.named(whole), part=part)
                step = f"{self._said(whole.value, whole)} × {rate} = {part}"
                yield f"{share.text} of {whole.text}", Sum(statement, (step,), _premises(share, whole))

    def _differences(self) -> Iterator[tuple[str, Sum]]:
        for figure in self.figures:
            assert figure.finding
            # An amount that the finding repeats was a filter, as in "expenses over 500 €".
            repeated = {each.value for each in in_text(figure.finding.statement)} - {figure.value}
            for own in self.own:
                if own.value not in repeated and figure.comparable(own) and (own.unit or own.value >= 1000):
                    worked = self.compared(figure, own)
                    yield from ((f"{figure.text} vs {own.text}", worked), (f"{own.text} vs {figure.text}", worked))
            for other in self.figures if self.asked else ():
                if other.finding is not figure.finding and figure.comparable(other):
                    yield f"{figure.text} vs {other.text}", self.compared(figure, other, share=True)

    def _rows(self) -> Iterator[tuple[str, Sum]]:
        for finding, incomplete in self.tables:
            assert finding.table
            rows = [(row[0], cell[0]) for row in finding.table.rows if len(cell := in_text(row[-1])) == 1]
            if len(finding.table.columns) != 2 or len(rows) < len(finding.table.rows):
                continue
            for rule in self.rules if self.asked else ():
                if not (rule.money and all(same_unit(cell.unit, rule.unit) for _, cell in rows)):
                    continue
                over = [(label, cell) for label, cell in rows if cell.value > rule.value]
                listed = ", ".join(f"{label} ({cell.text})" for label, cell in over)
                statement = (_ROWS_OVER if over else _NO_ROW_OVER)(self.language, limit=self.named(rule), rows=listed)
                steps = tuple(self._gap(cell.value, rule.value, rule) for _, cell in over)
                worked = Sum(statement, steps, (finding, *_premises(rule)))
                yield f"{ROWS} vs {rule.text}", Sum(INCOMPLETE(self.language)) if incomplete else worked

    def compared(self, value: Amount, other: Amount, *, share: bool = False) -> Sum:
        like = value if value.unit else other
        gap = abs(value.value - other.value)
        phrase = _SAME if not gap else _MORE if value.value > other.value else _LESS
        names = {"value": self.named(value, like), "other": self.named(other, like)}
        statement = phrase(self.language, gap=self._said(gap, like), **names)
        steps = [self._gap(value.value, other.value, like)]
        if share and gap and other.value > 0 and like.unit != "%":
            change = amount(gap / other.value * 100, "%", self.language, 1)
            statement += " " + _CHANGE(self.language, share=change)
            steps.append(f"{self._said(gap, like)} ÷ {self._said(other.value, like)} × 100 = {change}")
        return Sum(statement, tuple(steps), _premises(value, other))

    def named(self, value: Amount, like: Amount | None = None) -> str:
        """With what it is an amount of, so that a wrong choice shows."""
        if value.finding and value.finding.author == "quote":
            return _QUOTED(self.language, text=f"{value.text} {value.after}") if value.after else value.text
        said = self._said(value.value, like or value)
        return f"{said} ({value.context})" if value.finding else said

    def _gap(self, first: Decimal, second: Decimal, like: Amount) -> str:
        high, low = max(first, second), min(first, second)
        return f"{self._said(high, like)} − {self._said(low, like)} = {self._said(high - low, like)}"

    def _said(self, value: Decimal, like: Amount, places: int = 2) -> str:
        return (
            amount(value, like.unit, self.language, places) if like.money else spoken(value, like.unit, self.language)
        )


def _priced(value: Amount, rule: Amount) -> Amount:
    """People leave the currency out. A bare number that is too large to be a count takes the rule's."""
    return replace(value, unit=rule.unit) if rule.money and not value.unit and value.value > MOST_COUNTED else value


def _added(own: Sequence[Amount], rule: Amount) -> list[Amount]:
    """Several things bought from one allowance. A limit for each journey or person is none."""
    each_time = rule.after.startswith(_PER) and not units_named(rule.after) & {"months", "years"}
    if len(own) < 2 or each_time or not all(each.money and same_unit(each.unit, own[0].unit) for each in own):
        return []
    return [Amount(sum((each.value for each in own), Decimal(0)), own[0].unit, " + ".join(each.text for each in own))]


def _is_rate(rule: Amount, count: Amount) -> bool:
    if not count.unit:
        return count.value <= MOST_COUNTED and rule.after.startswith(_PER)
    return count.unit in units_named(rule.after or rule.context)


def _could_be_each(value: Amount, rate: Amount, count: Amount) -> bool:
    """It is nearer the price of one than the price of them all, so it may not be a total."""
    return value.value**2 < rate.value**2 * count.value


def _premises(*amounts: Amount) -> tuple[Finding, ...]:
    return tuple(each.finding for each in amounts if each.finding)
