"""The catalog and the tables, written out compactly for a model."""

from collections.abc import Iterable, Mapping, Sequence

from plugins.base.errors import Unavailable
from plugins.data.likeness import Likeness
from plugins.data.metrics.inquiry import Inquiry
from plugins.data.names import literal, quote
from plugins.data.spelling import key, name_words
from plugins.data.sql import joins
from plugins.data.sql.schema import Relation

LISTED_METRICS = 25
LISTED_VALUES = 25
GLOSSARY_ENTRIES = 6
COMMENT_CHARACTERS = 100
TABLE_CHARACTERS = 3000
LEAST_TABLES, MOST_TABLES, NAMED_TABLES = 3, 12, 40
_TYPES = {
    "character varying": "text",
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamptz",
}


async def ranked(question: str, texts: Mapping[str, str], likeness: Likeness) -> list[str]:
    """Every name, the likeliest first. No score excludes one, and shared words suffice while the embedder is down."""
    try:
        (near,) = await likeness.between([question], list(texts.values()))
    except Unavailable:
        near = [0.0] * len(texts)
    asked = set(key(question))
    worth = {
        name: cosine + len(asked & set(key(text))) / 4 + len(asked & set(key(name))) / 2
        for (name, text), cosine in zip(texts.items(), near, strict=True)
    }
    return sorted(texts, key=lambda name: -worth[name])


async def best_tables(inquiry: Inquiry, likeness: Likeness) -> list[Relation]:
    tables = inquiry.compiler.tables
    texts = {
        name: " ".join([*name_words(" ".join([name, *table.columns])), *table.entry.words, table.comment[:200]])
        for name, table in tables.items()
    }
    return [tables[name] for name in await ranked(inquiry.question, texts, likeness)]


async def metrics(inquiry: Inquiry, likeness: Likeness) -> str:
    compiler, names = inquiry.compiler, list(inquiry.compiler.metrics)
    if len(names) > LISTED_METRICS:
        texts = {name: " ".join([m.label.en, m.label.es, *m.words]) for name, m in compiler.metrics.items()}
        names = await ranked(inquiry.question, texts, likeness)
    families: dict[tuple[str, ...], list[str]] = {}
    for name in names[:LISTED_METRICS]:
        metric = compiler.metrics[name]
        dated = "" if compiler.supports(name, "month") else ", today only"
        about = f"{metric.sql}{f' of {metric.table}' if metric.table else ''}"
        dimensions = tuple(each for each in inquiry.values if compiler.supports(name, each))
        families.setdefault(dimensions, []).append(f"{name} ({metric.label.en}: {about}{dated})")
    lines = [f"{', '.join(listed)}; by {', '.join(by) or 'nothing'}" for by, listed in families.items()]
    if others := names[LISTED_METRICS:]:
        lines.append(f"Others: {', '.join(others[: 4 * LISTED_METRICS])}")
    used = [name for name in inquiry.values if any(name in by for by in families)]
    return "\n".join(["Metrics:", *lines, "Dimensions:", *(_dimension(inquiry, name) for name in used)])


def _dimension(inquiry: Inquiry, name: str) -> str:
    entry, values = inquiry.catalog.dimensions[name], inquiry.values[name]
    listed = values if len(values) <= LISTED_VALUES else ["(many: give only `said`)"]
    relatives = [relative.words[0] for relative in entry.relative if relative.words]
    return f"{name} ({entry.column}): {'|'.join([*listed, *relatives])}"


async def tables(inquiry: Inquiry, likeness: Likeness) -> str:
    """Types, comments and small categories, for as many tables as fit. The others are only named."""
    every = list(inquiry.compiler.tables.values())
    if len(every) > MOST_TABLES or sum(len(_table(table, {})) for table in every) > TABLE_CHARACTERS / 2:
        every = await best_tables(inquiry, likeness)
    listed = {entry.column for entry in inquiry.catalog.dimensions.values()} if inquiry.compiler.metrics else set()
    shown: dict[str, str] = {}
    for table in every[:MOST_TABLES]:
        values = await inquiry.source.sample(inquiry.job.caller, table)
        line = _table(table, {name: each for name, each in values.items() if f"{table.name}.{name}" not in listed})
        if len(shown) < LEAST_TABLES or sum(map(len, shown.values())) + len(line) <= TABLE_CHARACTERS:
            shown[table.name] = line
    lines = ["Tables:", *shown.values(), *map(condition, between(shown, joins.likely(inquiry.compiler.tables)))]
    if others := [table.sql for table in every if table.name not in shown]:
        lines.append(f"Other tables: {', '.join(others[:NAMED_TABLES])}")
    return "\n".join(lines)


def _table(table: Relation, values: Mapping[str, Sequence[str]]) -> str:
    columns = []
    for column in table.columns.values():
        text = f"{quote(column.name)} {_TYPES.get(column.type, column.type)}"
        if known := values.get(column.name):
            few = len(known) <= LISTED_VALUES and sum(map(len, known)) <= 2 * COMMENT_CHARACTERS
            text += f" e.g. {'|'.join(map(literal, known if few else known[:1]))}"
        columns.append(text + _comment(column.comment))
    return f"{table.sql}{_comment(table.comment)}({', '.join(columns)})"


def _comment(text: str) -> str:
    return f" /* {' '.join(text.split())[:COMMENT_CHARACTERS]} */" if text else ""


def between(names: Iterable[str], keys: Iterable[joins.Join]) -> list[joins.Join]:
    wanted = set(names)
    return [join for join in keys if {join.table, join.parent} <= wanted]


def condition(join: joins.Join) -> str:
    own, other = quote(join.table.rpartition(".")[2], join.column), quote(join.parent.rpartition(".")[2], join.key)
    return f"Join: {own} = {other}"


def glossary(inquiry: Inquiry) -> list[str]:
    asked = set(key(inquiry.question))
    used = [f"{term}: {meaning}" for term, meaning in inquiry.catalog.glossary.items() if set(key(term)) <= asked]
    return used[:GLOSSARY_ENTRIES]
