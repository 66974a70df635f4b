"""Which metrics a question could mean."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from app.small.data.terms import Term
from plugins.data.metrics.compiler import Compiler


class Candidates(NamedTuple):
    metrics: tuple[str, ...] = ()
    together: bool = True
    """All of them are wanted, as in "spend and budget". Otherwise one has to be chosen."""
    named: bool = True


def candidates(terms: Sequence[Term], compiler: Compiler, earlier: tuple[str, ...] = ()) -> Candidates:
    """In "the average pay, and how many people", each part has its own metric."""
    starts = [
        i for i, (a, b) in enumerate(pairwise(terms)) if i and a.cue("and") and b.cue("how_much", "count", "average")
    ]
    parts = [_of_part(terms[start:end], compiler, ()) for start, end in pairwise([0, *starts, len(terms)])]
    if len(named := [part for part in parts if part.named and part.together]) > 1:
        return Candidates(tuple(dict.fromkeys(name for part in named for name in part.metrics)))
    return _of_part(terms, compiler, earlier)


def _of_part(terms: Sequence[Term], compiler: Compiler, earlier: tuple[str, ...]) -> Candidates:
    counted = _counted(terms, compiler)
    named = [m.name for term in terms for m in term.of("metric") if m.name in compiler.metrics]
    # "People" or "departments" is the subject only when no other is named.
    nouns = [term for term in terms if not term.of("metric") and not (term.of("dimension") and (named or earlier))]
    named += _first_metrics([m.name for term in nouns for m in term.of("table")], compiler, named)
    if counted:
        named = [name for name in named if compiler.metrics[name].table == counted] or _first_metrics(
            [counted], compiler
        )
    if found := _narrowed(named or list(earlier), compiler):
        kinds = tuple(dict.fromkeys(_of_kind(name, terms, compiler) for name in found))
        return Candidates(kinds, len(kinds) == 1 or not named or _listed(terms))
    return _implied(terms, compiler)


def _counted(terms: Sequence[Term], compiler: Compiler) -> str | None:
    """The table whose rows "how many" asks about."""
    start = next((index for index, term in enumerate(terms) if term.cue("count")), len(terms))
    noun = next((term for term in terms[start:] if term.of("table", "dimension", "metric")), None)
    return next((meaning.name for meaning in noun.of("table")), None) if noun else None


def _first_metrics(tables: Sequence[str], compiler: Compiler, named: Sequence[str] = ()) -> list[str]:
    covered = {part.table for name in named for part in compiler.catalog.parts(name).values()}
    first = {metric.table: name for name, metric in reversed(compiler.metrics.items())}
    return [first[table] for table in tables if table in first and table not in covered]


def _narrowed(named: Sequence[str], compiler: Compiler) -> list[str]:
    """Without the metrics that a more particular one includes: "hired" says more than "work"."""
    general = set(_first_metrics(list(compiler.tables), compiler))
    particular = {part.table for name in set(named) - general for part in compiler.catalog.parts(name).values()}
    return [
        name for name in dict.fromkeys(named) if name not in general or compiler.metrics[name].table not in particular
    ]


def _of_kind(name: str, terms: Sequence[Term], compiler: Compiler) -> str:
    """The count or the average over the same rows, when the question asks for one."""
    metric = compiler.metrics[name]
    kind = next((cue for cue in ("average", "count") if any(term.cue(cue) for term in terms)), None)
    kind = kind or ("count" if most_rows(terms) else None)
    if kind is None and any(term.cue("how_much") for term in terms) and not any(term.of("metric") for term in terms):
        kind = "sum"
    if kind in (None, metric.kind) or not metric.table:
        return name
    siblings = (
        other
        for other, m in compiler.metrics.items()
        if (m.table, m.where, m.kind) == (metric.table, metric.where, kind)
    )
    return next(siblings, name)


def most_rows(terms: Sequence[Term]) -> bool:
    """Whether it asks for "the most claims", which probably means by number and not by amount."""
    return any(a.cue("most", "least") and b.of("table") and not b.of("dimension") for a, b in pairwise(terms))


def _listed(terms: Sequence[Term]) -> bool:
    places = [index for index, term in enumerate(terms) if term.of("metric", "table")]
    return any(term.cue("and", "difference") or term.opens_clause for term in terms[places[0] + 1 : places[-1] + 1])


def _implied(terms: Sequence[Term], compiler: Compiler) -> Candidates:
    """No metric is named, as in "how much went on travel?": those that have all the values named."""
    values = [term.of("value", "relative") for term in terms if term.of("value", "relative")]
    dated = any(term.period for term in terms)
    people = [compiler.catalog.dimensions[m.name].table for t in terms if t.cue("who") for m in t.of("dimension")]
    if values and not dated and all(term.known for term in terms) and (own := _first_metrics(people[:1], compiler)):
        return Candidates(tuple(own), named=False)  # "who is in Legal?" lists the table that holds the names
    asks = any(term.cue("how_much", "amount", "average", "largest") for term in terms)
    fitting = [
        _of_kind(name, terms, compiler)
        for name in _first_metrics(list(compiler.tables), compiler)
        if all(any(compiler.supports(name, meaning.name) for meaning in meanings) for meanings in values)
        and (not dated or compiler.supports(name, "month"))
    ]
    return Candidates(tuple(fitting), together=len(fitting) == 1 and bool(values) and (asks or dated), named=False)
