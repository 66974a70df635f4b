"""A model's sums, worked out by code: "€{52 - 45} over" becomes "€7 over", if 52 and 45 are in the sources."""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, DecimalException

from babel.numbers import format_currency, format_decimal

from app.team.checking.dated import DATE, FORMS, TERM, BadDate, Calendar, spelt
from plugins.language.quantities import Quantity, is_money, quantities, same_unit, written
from plugins.text.phrases import Language, Phrase

MAX_EXPRESSION = 400
MAX_VALUE = Decimal(10) ** 15
# Halves, quarters, months and per cent scale a number from a source. They are never an amount themselves.
FACTORS = (2, 4, 12, 100)
# A 1 counts a person or a thing that was named. A longer row of them is a number that no source gave.
MAX_ONES = 6

BY_ZERO = Phrase(
    "I can't work that out: it would mean dividing by zero.", "No puedo calcularlo: habría que dividir entre cero."
)
MIXED = Phrase(
    "I can't work that out: the amounts are in different units or currencies.",
    "No puedo calcularlo: los importes están en unidades o monedas distintas.",
)
INCOMPLETE = Phrase(
    "I can't work that out: some of the table's rows are missing.", "No puedo calcularlo: a la tabla le faltan filas."
)

_BRACES = re.compile(r"\{([^{}]*)\}")
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", "≥": ">=", "≤": "<=", "'": "", '"': ""})
_ONE = re.compile(r"(?<![\d.,:])0*1(?:[.,]00?)?(?![\d:]|[.,]\d)")
_LITERAL = re.compile(r"[€$£]? ?(\d+(?:[.,]\d+)*)(?: ?(?:[€$£%]|[^\W\d_]+))?")
_SUMS: dict[type, tuple[str, Callable[[Decimal, Decimal], Decimal]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("−", operator.sub),
    ast.Mult: ("×", operator.mul),
    ast.Div: ("÷", operator.truediv),
}
_TESTS: dict[type, tuple[str, str, Callable[[Decimal, Decimal], bool]]] = {
    ast.Gt: (">", "≤", operator.gt),
    ast.GtE: ("≥", "<", operator.ge),
    ast.Lt: ("<", "≥", operator.lt),
    ast.LtE: ("≤", ">", operator.le),
    ast.Eq: ("=", "≠", operator.eq),
    ast.NotEq: ("≠", "=", operator.ne),
}


class BadSum(Exception):
    """The model's mistake, which it is told."""


class Unworkable(Exception):
    """The sources allow no such figure. The employee is told why."""

    def __init__(self, reason: Phrase) -> None:
        super().__init__(reason.en)
        self.reason = reason


@dataclass(frozen=True)
class Worked:
    text: str
    working: tuple[str, ...]
    prose: str
    """The model's own words, without the results."""
    dates: tuple[date, ...] = ()
    """The results that are days of the calendar."""


@dataclass(frozen=True)
class _Term:
    value: Decimal
    units: frozenset[str]
    """Each unit that it could have: the same number may stand in the sources more than once."""
    text: str
    sourced: bool = True
    partial: bool = False
    """It is a cell of a table that lacks rows."""
    loose: bool = False
    """It needs brackets inside a product."""

    @property
    def currency(self) -> str:
        return next(iter(found)) if len(found := set(filter(is_money, self.units))) == 1 else ""


def amount(value: Decimal, unit: str, language: Language, places: int = 2) -> str:
    """A number as the employee reads it. Only a currency or a percentage shows its unit."""
    value = rounded(value, places)
    if is_money(unit) and unit.isupper():
        pattern = "#,##0" if value == value.to_integral() else "#,##0.00" + "#" * (places - 2)
        pattern = f"{pattern}\u00a0¤" if language == "es" else f"¤{pattern}"
        return format_currency(value, unit, pattern, locale=language, currency_digits=False)
    number = format_decimal(value, locale=language, decimal_quantization=False)
    if unit == "%":
        return f"{number}\u00a0%" if language == "es" else f"{number}%"
    return f"{number} {unit}" if is_money(unit) else number


def rounded(value: Decimal, places: int) -> Decimal:
    if abs(value) >= MAX_VALUE:
        raise BadSum("That number is too large.")
    return value.quantize(Decimal(10) ** -places, ROUND_HALF_UP) + 0


@dataclass
class Calculator:
    known: Sequence[Quantity]
    language: Language
    partial: Sequence[Quantity] = ()
    """The cells of tables that lack rows, which are never added up."""
    calendar: Calendar = field(default_factory=Calendar)
    _literals: list[re.Match[str] | _Term] = field(default_factory=list)
    _dates: list[date] = field(default_factory=list)

    def work(self, statement: str) -> Worked:
        """A sum gives way to its result. A comparison must be true, and leaves no mark in the text."""
        text, prose, working = "", "", []
        pieces, self._dates = _BRACES.split(statement), []
        for index, piece in enumerate(pieces):
            if index % 2 == 0 or not any(letter.isdigit() for letter in piece):
                words = f"{{{piece}}}" if index % 2 else piece
                text, prose = text + words, prose + words
                continue
            try:
                result, line = self._braces(piece, _unit_between(pieces[index - 1], pieces[index + 1]))
            except BadDate as error:
                raise BadSum(str(error)) from None
            except (SyntaxError, ValueError, OverflowError, RecursionError, DecimalException):
                forms = f"plain numbers, + - * / ( ), abs() and, with DATE as YYYY-MM-DD, {FORMS}"
                raise BadSum(f"{{{piece}}} is not a sum. Use {forms}.") from None
            text, prose = text + result if result else text.rstrip(), prose + ";"
            working += [line] if line else []
        return Worked(text.strip(), tuple(dict.fromkeys(working)), prose, tuple(self._dates))

    def _braces(self, expression: str, unit: str) -> tuple[str, str]:
        """The result and its working. `unit` is the one that the model wrote beside the braces."""
        node = self._parsed(expression)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not) and isinstance(node.operand, ast.Compare):
            return "", self._compared(node.operand, expected=False)
        if isinstance(node, ast.Compare):
            return "", self._compared(node, expected=True)
        if dated := self._date(node):
            self._dates.append(date.fromordinal(int(dated.value)))
            result = spelt(self._dates[-1], self.language)
            return result, "" if result == dated.text else f"{dated.text} = {result}"
        term, copied = self._term(node), isinstance(self._named(node), re.Match)
        if not term.sourced:
            raise BadSum(f"{{{expression}}} uses no number from the sources.")
        if unit and not any(same_unit(unit, own) or not own for own in term.units):
            raise BadSum(f"{{{expression}}} is not in {unit}.")
        places = 1 if unit == "%" and abs(term.value) >= 1 and not copied else 2
        whole = amount(term.value, unit or term.currency, self.language, places)
        result = whole
        if unit:
            cents = is_money(unit) and rounded(term.value, 2) % 1
            pattern = "#,##0.00" if cents else "#,##0.##"
            result = format_decimal(rounded(term.value, places), pattern, locale=self.language)
        return result, "" if copied else f"{term.text} = {whole}"

    def _parsed(self, expression: str) -> ast.expr:
        if len(expression) > MAX_EXPRESSION:
            raise BadSum("That sum is too long.")
        expression, self._literals = expression.translate(_SIGNS), []
        ones = _ONE.findall(re.sub(r"\d{4}-\d\d-\d\d", "", expression))
        if len(ones) > max(MAX_ONES, sum(each.value == 1 for each in self.known)):
            raise BadSum(f"A 1 only counts a named person or thing, {MAX_ONES} at most. For the calendar use {FORMS}.")

        def named(literal: re.Match[str] | _Term) -> str:
            self._literals.append(literal)
            return f" n{len(self._literals) - 1} "

        code, end = "", 0
        for match in TERM.finditer(expression):
            found = self.calendar.reckon(match, self.known, self.language)
            code += _LITERAL.sub(named, expression[end : match.start()])
            code, end = code + named(_Term(found.value, frozenset(found.units), found.text)), match.end()
        return ast.parse((code + _LITERAL.sub(named, expression[end:])).strip(), mode="eval").body

    def _named(self, node: ast.expr) -> re.Match[str] | _Term | None:
        """The number, or the calendar's term, that a name stands for."""
        if isinstance(node, ast.Name) and node.id[1:].isdigit() and int(node.id[1:]) < len(self._literals):
            return self._literals[int(node.id[1:])]
        return None

    def _date(self, node: ast.expr) -> _Term | None:
        named = self._named(node)
        return named if isinstance(named, _Term) and DATE in named.units else None

    def _compared(self, node: ast.Compare, *, expected: bool) -> str:
        parts = (node.left, *node.comparators)
        dates = [dated for part in parts if (dated := self._date(part))]
        terms = dates if len(dates) == len(parts) else [self._term(part) for part in parts]
        if not all(type(test) in _TESTS for test in node.ops) or not (expected or len(node.ops) == 1):
            raise ValueError("not a comparison")
        if not any(term.sourced for term in terms):
            raise BadSum("That comparison uses no number from the sources.")
        line = terms[0].text
        for left, test, right in zip(terms, node.ops, terms[1:], strict=False):
            sign, opposite, holds = _TESTS[type(test)]
            _shared_units(left, right)
            if holds(left.value, right.value) != expected:
                raise BadSum(f"In fact {left.text} {opposite if expected else sign} {right.text}.")
            line += f" {sign if expected else opposite} {right.text}"
        return line

    def _term(self, node: ast.expr, *, factor: bool = False) -> _Term:
        if (named := self._named(node)) and not self._date(node):
            return named if isinstance(named, _Term) else self._literal(named, factor)
        match node:
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = self._term(operand)
                return _Term(-inner.value, inner.units, f"−{_bracketed(inner)}", inner.sourced, inner.partial)
            case ast.Call(func=ast.Name(id="abs"), args=[argument], keywords=[]):
                inner = self._term(argument)
                return _Term(abs(inner.value), inner.units, f"|{inner.text}|", inner.sourced, inner.partial)
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SUMS:
                scaling = isinstance(sign, ast.Mult | ast.Div)
                return _combined(self._term(left, factor=scaling), sign, self._term(right, factor=scaling))
        raise ValueError("not arithmetic")

    def _literal(self, literal: re.Match[str], factor: bool) -> _Term:
        readings = quantities(literal[0])[:1]
        if re.fullmatch(r"\d+\.\d+", literal[1]):  # "1.250" is first what it is in code
            readings.insert(0, Quantity(Decimal(literal[1]), readings[0].unit))
        for reading in readings:
            if term := self._sourced(reading, factor):
                return term
        value = readings[0].value
        if not readings[0].unit and (value in (0, 1) or (factor and value in FACTORS)):
            return _Term(value, frozenset({""}), amount(value, "", self.language), sourced=False)
        raise BadSum(
            f"The number {literal[0].strip()} is not in the quoted evidence or the employee's words. "
            f"Build it from those that are, and count a named person or thing as 1. For the calendar use {FORMS}."
        )

    def _sourced(self, reading: Quantity, factor: bool) -> _Term | None:
        value = reading.value
        found = {known.unit for known in self.known if reading.matches(Quantity(abs(known.value), known.unit))}
        if not found and factor and not reading.unit and Quantity(value * 100, "%") in self.known:
            reading, found = Quantity(value * 100, "%"), {"%"}
        if not found:
            return None
        if reading.unit == "%" and factor:
            return _Term(reading.value / 100, frozenset({""}), amount(reading.value, "%", self.language, 4))
        units = frozenset(found - {""} or {reading.unit}) if reading.unit else frozenset(found)
        if factor and not reading.unit and ("%" in units or value in FACTORS):
            units = units - {"%"} | {""}
        partial = any(reading.matches(cell) for cell in self.partial)
        named = units - {""}
        unit = next(iter(named)) if len(named) == 1 and not (factor and "" in units and value <= 100) else ""
        return _Term(value, units, amount(value, unit, self.language, 4), partial=partial)


def _combined(left: _Term, sign: ast.operator, right: _Term) -> _Term:
    symbol, apply = _SUMS[type(sign)]
    if isinstance(sign, ast.Div) and not right.value:
        raise Unworkable(BY_ZERO)
    if isinstance(sign, ast.Add) and left.partial and right.partial:
        raise Unworkable(INCOMPLETE)
    if adding := isinstance(sign, ast.Add | ast.Sub):
        units, text = _shared_units(left, right), f"{left.text} {symbol} {_bracketed(right)}"
    else:
        nested = isinstance(sign, ast.Div) and ("×" in right.text or "÷" in right.text)
        units = _scaled_units(left, right, dividing=isinstance(sign, ast.Div))
        text = f"{_bracketed(left)} {symbol} {f'({right.text})' if nested else _bracketed(right)}"
    sourced, partial = left.sourced or right.sourced, left.partial or right.partial
    return _Term(apply(left.value, right.value), units, text, sourced, partial, loose=adding)


def _bracketed(term: _Term) -> str:
    return f"({term.text})" if term.loose else term.text


def _shared_units(left: _Term, right: _Term) -> frozenset[str]:
    _one_currency(left, right)
    units = frozenset(a or b for a in left.units for b in right.units if same_unit(a, b) or not (a and b))
    if not units:
        raise Unworkable(MIXED)
    return units


def _scaled_units(left: _Term, right: _Term, *, dividing: bool) -> frozenset[str]:
    """Money times a count is money. Where a rate may have changed the unit, as in days a week, there is none."""
    _one_currency(left, right)
    units = set()
    for first in left.units:
        for second in right.units:
            if is_money(first) and is_money(second):
                units |= {""} if dividing else set()
            elif is_money(first) or (is_money(second) and not dividing):
                units.add(first if is_money(first) else second)
            else:
                units.add("")
    if not units:
        raise Unworkable(MIXED)
    return frozenset(units)


def _one_currency(left: _Term, right: _Term) -> None:
    pairs = [(a, b) for a in left.units for b in right.units if is_money(a) and is_money(b)]
    if pairs and not any(same_unit(a, b) for a, b in pairs):
        raise Unworkable(MIXED)


def _unit_between(before: str, after: str) -> str:
    """The unit that a number would have in this place."""
    before = before[-4:] if before[-4:].rstrip()[-1:] in tuple("€$£") else ""
    found = (each for each in written(f"{before}1{after[:20]}") if each.start <= len(before) < each.end)
    return next((each.quantity.unit for each in found), "")
