"""How much Conserje is used and how well it answers, counted from the stored runs. It names nobody."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from plugins.base import Record
from plugins.base.postgres import Pool

_WEEK = "date_trunc('week', {} AT TIME ZONE 'UTC')::date"
_FIGURES = """count(DISTINCT user_id COLLATE "C") AS people, count(*) AS questions,
    count(*) FILTER (WHERE status IN ('answered', 'partial', 'needs_approval')) AS answered,
    count(rating) AS rated, count(*) FILTER (WHERE rating = 1) AS helpful, coalesce(sum(tokens), 0) AS tokens,
    sum(cost) AS cost, percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) AS median_seconds"""
_RUNS = "asked_at >= $1 AND ($2::text IS NULL OR specialists ? $2)"
_BY_WEEK = f"""SELECT {_WEEK.format("asked_at")} AS key, {_FIGURES} FROM conserje.runs WHERE {_RUNS}
               GROUP BY ROLLUP (1)"""
_BY_SPECIALIST = f"""SELECT name COLLATE "C" AS key, {_FIGURES}
                     FROM conserje.runs, jsonb_array_elements_text(specialists) AS name
                     WHERE {_RUNS} AND name = coalesce($2, name) GROUP BY 1 ORDER BY questions DESC, key"""
_CARDS = f"""SELECT week, name, count(*) AS proposed,
                 count(*) FILTER (WHERE state IN ('executing', 'done', 'failed', 'unknown')) AS approved
             FROM (SELECT {_WEEK.format("created_at")} AS week, split_part(specialist, '.', 1) AS name, state
                   FROM conserje.proposals WHERE created_at >= $1 AND state <> 'superseded') AS cards
             WHERE name = coalesce($2, name) GROUP BY GROUPING SETS ((week), (name), ())"""


class Figures(Record):
    people: int = 0
    questions: int = 0
    answered: int = 0
    """In whole or in part, or with a card."""
    rated: int = 0
    helpful: int = 0
    proposed: int = 0
    approved: int = 0
    tokens: int = 0
    cost: float | None = None
    """None where no prices are set."""
    median_seconds: float | None = None


class Week(Figures):
    week: date
    """Its Monday, in UTC."""


class Share(Figures):
    """A question that took two specialists counts for both, with its whole cost and time."""

    specialist: str


class Usage(Record):
    total: Figures
    weeks: list[Week]
    specialists: list[Share]


async def usage(pool: Pool, now: datetime, weeks: int, specialist: str | None = None) -> Usage:
    today = now.astimezone(UTC).date()
    mondays = [today - timedelta(days=today.weekday(), weeks=back) for back in reversed(range(weeks))]
    chosen = datetime.combine(mondays[0], time(0), UTC), specialist
    found: dict[date | str | None, dict[str, Any]] = {}
    for query in (_BY_WEEK, _BY_SPECIALIST):
        for row in map(dict, await pool.fetch(query, *chosen)):
            found[row.pop("key")] = row
    for week, name, proposed, approved in await pool.fetch(_CARDS, *chosen):
        found.setdefault(week or name, {}).update(proposed=proposed, approved=approved)
    return Usage(
        total=Figures(**found[None]),
        weeks=[Week(week=monday, **found.get(monday, {})) for monday in mondays],
        specialists=[Share(specialist=key, **figures) for key, figures in found.items() if isinstance(key, str)],
    )
