"""Free SQL from a weak model, which is shown little, and whose usual slips are mended before the query runs."""

from collections.abc import Iterator, Sequence

from sqlglot import exp
from sqlglot.errors import SqlglotError

from app.small.data.linking import Linker, Links, Place
from app.small.data.message import Message
from app.small.data.repair import mend
from app.small.data.terms import Term
from app.small.lessons import lessons
from app.small.work import Work
from plugins.base import Foreign, NotFound, Outcome, Retry
from plugins.data import outline, wording
from plugins.data.arguments import SelectArguments
from plugins.data.catalog import expression
from plugins.data.errors import BadQuery
from plugins.data.names import literal, quote
from plugins.data.plugin import DataPlugin
from plugins.data.sql.schema import Column
from plugins.language.calendar import DAY
from plugins.text.words import mentions

SQL_TOKENS = 220
SQL_CHARACTERS = 450
TABLES_SHOWN = 4
TABLES_GUESSED = 2
NARROW_TABLE = 7
ATTEMPTS = 2
_REPLY = {
    "type": "object",
    "properties": {"sql": {"anyOf": [{"type": "null"}, {"type": "string", "maxLength": SQL_CHARACTERS}]}},
    "required": ["sql"],
    "additionalProperties": False,
}


async def query(work: Work[DataPlugin], message: Message, absent: Sequence[Term]) -> Outcome:
    """`absent` holds the names and conditions that the catalog lacks. If the tables do too, that is the answer."""
    links, language = await _link(work, message), work.job.language
    unknown = [term for term in absent if term.folded in links.unlinked]
    outcome = await _attempt(work, message, links, unknown)
    if unknown and isinstance(outcome, Foreign | NotFound):
        return NotFound(reason=wording.UNKNOWN(language, words=wording.quoted([t.text for t in unknown], language)))
    return outcome


async def _attempt(work: Work[DataPlugin], message: Message, links: Links, unknown: Sequence[Term]) -> Outcome:
    inquiry, lesson = message.inquiry, lessons("data")["select"]
    examples = [(example.request, {"sql": example.arguments.get("sql")}) for example in lesson.examples]
    question = f"{inquiry.memory.question[-300:]} {message.text}".strip()
    request = "\n".join(["Tables:", *_tables(links), *_notes(message, links), f"Question: {question}"])
    for _ in range(ATTEMPTS):
        reply = await work.ask(lesson.instructions, examples, request, _REPLY, SQL_TOKENS)
        if not isinstance(reply, dict) or not isinstance(sql := reply.get("sql"), str):
            return Foreign()
        if len(sql) >= SQL_CHARACTERS:
            break  # it ran on, and would again
        try:
            sql = mend(sql, inquiry.compiler.tables, links)
            if _stands_in(sql, message, links) or not all(mentions(sql, term.text) for term in unknown):
                return Foreign()
        except (BadQuery, SqlglotError):
            pass  # the tool refuses it too, and says why
        outcome = await work.call("select", SelectArguments(sql=sql, once=True))
        if not isinstance(outcome, Retry):
            return outcome
        request += f"\nThis failed: {sql}\n{outcome.reason}"
    return NotFound(reason=wording.FAILED(work.job.language))


def _stands_in(sql: str, message: Message, links: Links) -> bool:
    """Whether a metric that nobody named is passed off for a word that no table has, as spend may be for revenue."""
    if not any(not term.known and term.folded in links.unlinked for term in message.question):
        return False
    if any(term.of("metric", "table") for term in message.question) and not any(
        map(message.is_subject, message.question)
    ):
        return False

    def shapes(tree: exp.Expr) -> set[tuple[str, ...]]:
        return {(node.key, *(c.name for c in node.find_all(exp.Column))) for node in tree.find_all(exp.AggFunc)}

    measured = (shapes(expression(metric.sql)) for metric in message.inquiry.compiler.metrics.values())
    return any(shapes(expression(sql)) & each for each in measured)


async def _link(work: Work[DataPlugin], message: Message) -> Links:
    inquiry, catalog = message.inquiry, message.inquiry.catalog
    known: list[tuple[str, Place]] = []
    for term in message.terms:
        for meaning in term.of("value", "dimension"):
            table, _, column = catalog.dimensions[meaning.name].column.partition(".")
            known.append((term.text, (table, column)))
        for meaning in term.of("metric"):
            known += [(term.text, (part.table or "", None)) for part in catalog.parts(meaning.name).values()]
    undated = f"{inquiry.memory.question[-300:]} {message.text}"
    for term in (term for term in message.terms if term.period):
        undated = undated.replace(term.text, " ")
    tables = inquiry.compiler.tables
    linker = Linker(inquiry.source, work.plugin.likeness, work.job.caller, tables)
    links = await linker.link(undated, TABLES_SHOWN, [each for each in known if each[1][0] in tables])
    links.tables = links.tables or (await outline.best_tables(inquiry, work.plugin.likeness))[:TABLES_GUESSED]
    return links


def _tables(links: Links) -> Iterator[str]:
    """It reads slowly, and is led astray by whatever it is shown."""
    keys = [key for key in outline.between((t.name for t in links.tables), links.joins) if key.table != key.parent]
    joining = {place for join in keys for place in ((join.table, join.column), (join.parent, join.key))}
    for table in links.tables:
        wanted = [name for name in table.columns if (table.name, name) in links.columns | joining]
        others = sorted((c for c in table.columns.values() if c.name not in wanted), key=_plainness)
        shown = {*wanted, *(column.name for column in others[: max(NARROW_TABLE - len(wanted), 3)])}
        yield f"{table.sql}({', '.join(quote(name) for name in table.columns if name in shown)})"
    yield from map(outline.condition, keys)
    for (name, column), values in links.named.items():
        if column and any(table.name == name for table in links.tables):
            yield f"Value: {quote(name.rpartition('.')[2], column)} = {' or '.join(map(literal, values[:4]))}"


def _plainness(column: Column) -> int:
    """Of the columns that the question does not name, those most likely to be needed come first."""
    name = column.name.lower()
    if name.endswith(("name", "title", "nombre")) or column.primary:
        return 0
    return 2 if name.endswith("id") else 1 if column.category in "ND" else 3


def _notes(message: Message, links: Links) -> Iterator[str]:
    """What code already knows about the question's words."""
    yield from outline.glossary(message.inquiry)
    shown = {table.name for table in links.tables}
    each = ([name for name, column in table.columns.items() if column.category == "D"] for table in links.tables)
    dates = next(filter(None, each), [])
    dated = quote(dates[0]) if len(dates) == 1 else "date"
    for term in message.question:
        if period := term.period:
            # Given the employee's words as the subject, it takes them for a column.
            since = [f"{dated} >= '{period.first}'"] if period.first else []
            until = [f"{dated} < '{period.last + DAY}'"] if period.last else []
            yield f"Dates: {' AND '.join([*since, *until])}"
        for meaning in term.of("value"):
            dimension = message.inquiry.catalog.dimensions[meaning.name]
            if dimension.table in shown and not mentions(message.text, meaning.value):
                yield f"Value: {term.text} is {dimension.column} = {meaning.value!r}"
