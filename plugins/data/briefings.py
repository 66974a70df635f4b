"""What the model is shown when there is something for it to decide."""

from collections.abc import Sequence
from dataclasses import replace

from plugins.base import DECLINE, Briefing, Example, Schema, narrow
from plugins.data import outline
from plugins.data.inquiry import Inquiry
from plugins.data.linking import Links, Place
from plugins.data.metric import MetricArguments
from plugins.data.selection import SMALL_SQL_CHARACTERS, SelectArguments
from plugins.language.periods import DAY
from plugins.language.words import mentions

SMALL_SQL_TOKENS = 220
GLOSSARY_ENTRIES = 6
LARGE_METRICS = 25

_SHIPS = "ship(ship_id, name, kind, tonnage)"
_VOYAGES = "voyage(voyage_id, ship_id, port, cargo_value, sailed_on)"
# One list for every call, so that it stays in the prompt cache.
EXAMPLES = (
    Example(
        "Metrics:\nvisits: Site visits\nrefunds: Refunds\nQuestion: ¿Cuánto devolvimos ayer?",
        "metric",
        {"metric": "refunds"},
    ),
    Example(
        f"Tables:\n{_SHIPS}\nValue: ship.kind = 'Tanker'\nQuestion: Which tanker is the heaviest?",
        "select",
        {"sql": "SELECT name FROM ship WHERE kind = 'Tanker' ORDER BY tonnage DESC LIMIT 1"},
    ),
    Example(
        f"Tables:\n{_VOYAGES}\nQuestion: ¿Cuáles son los 3 puertos con más carga?",
        "select",
        {"sql": "SELECT port, SUM(cargo_value) AS total FROM voyage GROUP BY port ORDER BY total DESC LIMIT 3"},
    ),
    Example(f"Tables:\n{_SHIPS}\nQuestion: How old is the captain of each ship?", DECLINE, {}),
    Example(
        f"Tables:\n{_SHIPS}\n{_VOYAGES}\nJoin: voyage.ship_id = ship.ship_id\n"
        "Question: How many voyages has each ship made?",
        "select",
        {
            "sql": "SELECT ship.name, COUNT(*) AS voyages FROM ship "
            "JOIN voyage ON voyage.ship_id = ship.ship_id GROUP BY ship.name"
        },
    ),
)


def choice_of_metric(inquiry: Inquiry, metrics: Sequence[str]) -> Briefing:
    listed = "\n".join(f"{name}: {inquiry.compiler.metrics[name].label(inquiry.job.language)}" for name in metrics)
    schema = narrow(MetricArguments, metric=list(metrics), filters=None, by=None, order=None, top=None)
    request = f"Metrics:\n{listed}\nQuestion: {inquiry.question}"
    return Briefing(examples=EXAMPLES, request=request, offers={"metric": schema, DECLINE: None}, max_tokens=40)


def small_query(inquiry: Inquiry, links: Links) -> Briefing:
    schema = narrow(SelectArguments, sql={"type": "string", "maxLength": SMALL_SQL_CHARACTERS})
    lines = [
        "Tables:",
        outline.brief(links),
        *_notes(inquiry, links),
        f"Question: {inquiry.question}",
    ]
    offers = {"select": schema, DECLINE: None}
    return Briefing(examples=EXAMPLES, request="\n".join(lines), offers=offers, max_tokens=SMALL_SQL_TOKENS)


def large(inquiry: Inquiry, links: Links) -> Briefing:
    compiler = inquiry.compiler
    names = list(dict.fromkeys([*inquiry.candidates().metrics, *compiler.metrics]))[:LARGE_METRICS]
    names.sort(key=list(compiler.metrics).index)
    offers: dict[str, Schema | None] = {"metric": narrow(MetricArguments, metric=names)} if names else {}
    places: dict[Place, list[str]] = {
        (dimension.table, dimension.column.partition(".")[2]): inquiry.values[name]
        for name, dimension in compiler.catalog.dimensions.items()
        if name in inquiry.values
    }
    links = replace(links, values=links.values | places, columns=links.columns | set(places))
    tables = [*links.tables, *(table for table in compiler.tables.values() if table not in links.tables)]
    lines = [inquiry.question, *_notes(inquiry, links), "", "Tables:", outline.full(tables, links)]
    return Briefing(
        background=f"Metrics:\n{outline.metrics(compiler, names)}" if names else "",
        request="\n".join(lines),
        offers={**offers, "select": None, DECLINE: None},
    )


def _notes(inquiry: Inquiry, links: Links) -> list[str]:
    """What code already knows about the question's words."""
    catalog, shown = inquiry.compiler.catalog, {table.name for table in links.tables}
    notes = [f"{term}: {meaning}" for term, meaning in catalog.glossary.items() if mentions(inquiry.question, term)]
    notes = notes[:GLOSSARY_ENTRIES]
    for term in inquiry.terms:
        if period := term.period:
            limits = [f">= '{period.first}'"] * bool(period.first) + (
                [f"< '{period.last + DAY}'"] if period.last else []
            )
            notes.append(f"Dates: {term.text} is {' and '.join(limits)}")
        for meaning in term.of("value"):
            dimension = catalog.dimensions[meaning.name]
            if dimension.table in shown and not mentions(inquiry.question, meaning.value):
                notes.append(f"Value: {term.text} is {dimension.column} = {meaning.value!r}")
    return notes
