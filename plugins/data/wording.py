"""What the employee is told, in both languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from babel.dates import format_date

from plugins.data.catalog import Catalog
from plugins.data.cells import Formats
from plugins.data.request import Bound, Filter, Reading, Shape
from plugins.language.lexicon import listed
from plugins.language.periods import months_from
from plugins.text.phrases import Language, Phrase

PARTIAL = Phrase("This covers only what you may see{scope}.", "Solo incluye lo que tú puedes ver{scope}.")
PARTIAL_FOR_OTHERS = Phrase("This covers only what I may see{scope}.", "Solo incluye lo que yo puedo ver{scope}.")
ONLY_PART = Phrase(
    "You can see only part of this data{scope}, so I cannot give the figure for the whole group.",
    "Solo puedes ver una parte de estos datos{scope}, así que no puedo dar la cifra de todo el grupo.",
)
ONLY_PART_FOR_OTHERS = Phrase(
    "I can see only part of this data{scope}, so I cannot give the figure for the whole group.",
    "Solo puedo ver una parte de estos datos{scope}, así que no puedo dar la cifra de todo el grupo.",
)
ONLY, VISIBLE_PART = Phrase("{names} only", "solo {names}"), Phrase("the visible part", "la parte visible")
HIDDEN = Phrase(
    "You do not have access to this: {reading}. You can see only part of that data{scope}.",
    "No tienes acceso a este dato: {reading}. Solo puedes ver una parte de esos datos{scope}.",
)
NONE_VISIBLE = Phrase(
    "There is nothing for this among the rows that you may see{scope}; others may exist.",
    "No hay nada sobre esto entre los registros que puedes ver{scope}; puede haber otros.",
)
NO_ROWS = Phrase("Nothing is recorded.", "No hay ningún registro.")
NO_MATCH = Phrase("The query found no rows.", "La consulta no encontró ningún registro.")
IGNORED = Phrase("I did not take into account: {words}.", "No he tenido en cuenta: {words}.")
UNKNOWN = Phrase(
    "I found nothing called {words} in the database.", "No encuentro nada llamado {words} en la base de datos."
)
FAILED = Phrase(
    "I could not write a query that answers this from the database.",
    "No he conseguido escribir una consulta que responda a esto con la base de datos.",
)
WHICH_DATES = Phrase(
    "Which dates do you mean by {words}? For example: “from 1 June to 31 August”, or “last quarter”.",
    "¿A qué fechas te refieres con {words}? Por ejemplo: «del 1 de junio al 31 de agosto» o «el trimestre pasado».",
)
WHICH = Phrase("Which do you mean by {words}?", "¿A cuál te refieres con {words}?")
WHICH_AMOUNT = Phrase("Which amount do you mean by {words}?", "¿A qué importe te refieres con {words}?")
WHICH_METRIC = Phrase("Do you mean one of these figures?", "¿Te refieres a alguna de estas cifras?")
UNKNOWN_VALUE = Phrase(
    "I found nothing called {words} in the database. What do you mean by it?",
    "No encuentro nada llamado {words} en la base de datos. ¿A qué te refieres?",
)
NO_RELATIVE = Phrase("The database records nothing for {words}.", "En la base de datos no consta nada para {words}.")
TAKEN_AS = Phrase("I took {words} to mean {values}.", "He entendido {words} como {values}.")
NOT_YET = Phrase(
    "That period has not begun, and I make no forecasts.", "Ese periodo no ha empezado y no hago previsiones."
)
FROM_QUERY = Phrase("From a query on {tables}", "Según una consulta sobre {tables}")
IN_ALL = Phrase("In all: {total}.", "En total: {total}.")

HIGHEST = Phrase("{name}: the highest, with {amount}.", "{name}: el valor más alto, con {amount}.")
LOWEST = Phrase("{name}: the lowest, with {amount}.", "{name}: el valor más bajo, con {amount}.")
UP, DOWN = Phrase("Up by {amount}.", "Sube {amount}."), Phrase("Down by {amount}.", "Baja {amount}.")
UNCHANGED = Phrase("Unchanged.", "Sin cambios.")
HIGHER = Phrase("{name} is higher than {other}, by {amount}.", "{name} supera a {other} en {amount}.")
LOWER = Phrase("{name} is lower than {other}, by {amount}.", "{name} queda por debajo de {other} en {amount}.")
LEVEL = Phrase("{name} and {other} are level.", "{name} y {other} están a la par.")
FROM_TO = Phrase("from {one} ({first}) to {other} ({last})", "de {one} ({first}) a {other} ({last})")
RISING, FALLING = Phrase("Going up", "Va subiendo"), Phrase("Going down", "Va bajando")
NO_TREND = Phrase("No clear trend", "Sin tendencia clara")
SHARE = Phrase("{share} of {total} ({label}).", "El {share} de {total} ({label}).")
SHARE_OF = Phrase("{name} has {share} of the total of {total}.", "{name} supone el {share} del total de {total}.")
OVER = Phrase("Over budget by {amount}.", "Por encima del presupuesto en {amount}.")
UNDER = Phrase("Within budget, with {amount} left.", "Dentro del presupuesto: quedan {amount}.")
OVER_THESE = Phrase("Over budget: {names}.", "Por encima del presupuesto: {names}.")
OVER_BY = Phrase("{name} by {amount}", "{name} en {amount}")
OVER_NONE = Phrase("None is over budget.", "Ninguno supera el presupuesto.")
OVERRUN = Phrase("Over budget by", "Exceso sobre el presupuesto")
CHANGE, OF_TOTAL = Phrase("Difference", "Diferencia"), Phrase("Share", "Porcentaje")
RATIO = Phrase("Ratio", "Cociente")
AS_OF_TODAY = Phrase("{metric} is as of today.", "{metric}: dato a día de hoy.")
PERCENT = Phrase("{number}%", "{number}\xa0%")
UNFINISHED = Phrase("The later period is not over yet.", "El periodo más reciente aún no ha terminado.")
WHOLE_ONLY = Phrase("The trend leaves out incomplete periods.", "La tendencia no cuenta los periodos incompletos.")

# Why a figure was not computed.
NO_PERCENTAGE = Phrase(
    "There is no percentage, because it would divide by zero.", "No hay porcentaje, porque habría que dividir por cero."
)
NO_DIVISOR = Phrase(
    "There is no figure: nothing is recorded, or it would divide by zero.",
    "No hay cifra: no hay registros o habría que dividir por cero.",
)
NO_DIVISOR_FOR = Phrase(
    "There is no figure for {names}: it would divide by zero.",
    "No hay cifra para {names}: habría que dividir por cero.",
)
HIDDEN_OPERAND = Phrase(
    "You can see only part of this data{scope}, so there is no ratio.",
    "Solo puedes ver una parte de estos datos{scope}, así que no hay cociente.",
)
MIXED = Phrase(
    "I cannot set {one} against {other}: the units differ.",
    "No puedo comparar {one} con {other}: son unidades distintas.",
)
A_COUNT = Phrase("a plain number", "un número sin unidad")
TRUNCATED = Phrase(
    "The result was cut short, so I computed nothing from it.",
    "El resultado está incompleto, así que no calculo nada con él.",
)
NOT_ADDITIVE = Phrase(
    "These figures do not add up to a total, so there is no share.",
    "Estas cifras no suman un total, así que no hay porcentaje.",
)
HIDDEN_TOTAL = Phrase(
    "Part of the total is restricted, so there is no share.",
    "Parte del total es de acceso restringido, así que no hay porcentaje.",
)
TOO_SHORT = Phrase("A trend needs two whole periods.", "Para una tendencia hacen falta dos periodos completos.")
NOTHING_TO_COMPARE = Phrase("There is no second figure to set it against.", "No hay otra cifra con la que compararla.")
NO_BUDGET = Phrase("No budget is recorded.", "No consta ningún presupuesto.")

_ONE_ROW, _ROWS = Phrase("1 row", "1 fila"), Phrase("{count} rows", "{count} filas")
_MANY_ROWS = Phrase("more than {count} rows", "más de {count} filas")
_FIRST_ROWS = Phrase(
    "{rows}; these are the first {shown}, and the rest are in the download",
    "{rows}; estas son las {shown} primeras, y el resto está en la descarga",
)
_FIRST_ONLY = Phrase("{rows}; these are the first {shown}", "{rows}; estas son las {shown} primeras")
_ALL_DATES = Phrase("all dates", "todas las fechas")
_EXCEPT, _BY = Phrase("except {values}", "excepto {values}"), Phrase("by {names}", "por {names}")
_ORDERS = {
    "most": (Phrase("the highest", "el valor más alto"), Phrase("the {top} highest", "los {top} valores más altos")),
    "least": (Phrase("the lowest", "el valor más bajo"), Phrase("the {top} lowest", "los {top} valores más bajos")),
    "latest": (Phrase("the latest", "lo más reciente"), Phrase("the latest {top}", "los {top} más recientes")),
    "earliest": (Phrase("the earliest", "lo más antiguo"), Phrase("the earliest {top}", "los {top} más antiguos")),
}
_GRAINS = {
    "day": Phrase("day", "día"),
    "week": Phrase("week", "semana"),
    "month": Phrase("month", "mes"),
    "quarter": Phrase("quarter", "trimestre"),
    "year": Phrase("year", "año"),
}
_BOUNDS = {
    ">": Phrase("each over {amount}", "de más de {amount}"),
    "<": Phrase("each under {amount}", "de menos de {amount}"),
    ">=": Phrase("each at least {amount}", "de al menos {amount}"),
    "<=": Phrase("each at most {amount}", "de {amount} como máximo"),
}


def some(items: Sequence[str], most: int, language: Language) -> str:
    return listed([*items[:most], *["…"] * (len(items) > most)], language)


def quoted(words: Sequence[str], language: Language) -> str:
    return ", ".join(Phrase("“{word}”", "«{word}»")(language, word=word[:40]) for word in words[:8])


def dimension_name(catalog: Catalog, name: str, language: Language) -> str:
    """With its table, where another dimension has the same label."""
    dimension = catalog.dimensions[name]
    label = dimension.label(language)
    if sum(other.label(language) == label for other in catalog.dimensions.values()) == 1:
        return label
    table = catalog.tables[dimension.table].label
    return f"{label} ({table(language) if table else dimension.table})"


def row_count(shown: int, total: int | None, fetched: int, formats: Formats, *, download: bool = True) -> str:
    """With no total, there are more than were fetched."""
    phrase = _MANY_ROWS if total is None else _ONE_ROW if total == 1 else _ROWS
    rows = phrase(formats.language, count=formats.number(fetched if total is None else total))
    return (
        rows if total == shown else (_FIRST_ROWS if download else _FIRST_ONLY)(formats.language, rows=rows, shown=shown)
    )


@dataclass(frozen=True)
class Describer:
    catalog: Catalog
    formats: Formats

    def reading(self, reading: Reading, unit: str = "", *, dated: bool = True) -> str:
        """How the question was read: "Spend, Ventas, 1 Jul – 30 Sep 2026"."""
        language = self.formats.language
        parts = [self._subject(reading) + (f" ({reading.part})" if reading.part else "")]
        parts += [_BY(language, names=listed([self.name(name) for name in reading.by], language))] if reading.by else []
        for bound in reading.bounds:
            own = self.catalog.metrics[reading.metric].unit if bound.of_groups else unit
            parts.append(self.bound(bound, own))
        # The first dimension comes last, next to the dates: "viajes, Ventas, 1 Jul – 30 Sep".
        places = list(self.catalog.dimensions)
        parts += map(self._filter, sorted(reading.filters, key=lambda each: -places.index(each.dimension)))
        if dated and all(part.date for part in self.catalog.parts(reading.metric).values()):
            parts.append(reading.period.label(language) if reading.period else _ALL_DATES(language))
        return ", ".join([*parts, *self.ranking(reading)])

    def bound(self, bound: Bound, unit: str) -> str:
        return _BOUNDS[bound.operator](self.formats.language, amount=self.formats.number(bound.value, unit))

    def ranking(self, shape: Shape) -> list[str]:
        if not shape.order or not shape.top:
            return []
        return [_ORDERS[shape.order][shape.top > 1](self.formats.language, top=shape.top)]

    def _subject(self, reading: Reading) -> str:
        metric = self.catalog.metrics[reading.metric]
        first = next(each for each in self.catalog.metrics.values() if each.table == metric.table)
        # The earliest of all "new hires" are simply employees.
        plain = metric is first or (reading.order == "earliest" and not reading.period and not metric.where)
        rows = self.catalog.tables[metric.table].label if reading.rows and metric.table and plain else None
        return (rows or metric.label)(self.formats.language)

    def name(self, by: str) -> str:
        language = self.formats.language
        return dimension_name(self.catalog, by, language) if by in self.catalog.dimensions else _GRAINS[by](language)

    def worded(self, dimension: str, value: Any) -> Any:
        """A stored code, such as `open`, in the reader's language."""
        entry = self.catalog.dimensions.get(dimension)
        label = entry.labels.get(str(value)) if entry else None
        return label(self.formats.language) if label else value

    def group(self, by: str, value: Any) -> str:
        if by in self.catalog.dimensions or not isinstance(value, date) or by in ("day", "week"):
            return self.formats.cell(self.worded(by, value), label=True)
        if by == "month":
            return format_date(value, "MMM y", locale=self.formats.locale)
        whole_year = by == "year" and value.month == 1
        return (
            str(value.year)
            if whole_year
            else months_from(value, 12 if by == "year" else 3).label(self.formats.language)
        )

    def _filter(self, wanted: Filter) -> str:
        language = self.formats.language
        values = listed([self.formats.cell(self.worded(wanted.dimension, value)) for value in wanted.values], language)
        # A proper name speaks for itself; "open" or "marketing" needs its dimension.
        name = self.name(wanted.dimension)
        plain = name == self.catalog.dimensions[wanted.dimension].label(language)
        text = wanted.group or (values if values[:1].isupper() and plain else f"{name} {values}")
        return _EXCEPT(language, values=text) if wanted.exclude else text
