"""How often the data specialist's figures are right: on the sample company, and on public text-to-SQL questions."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import asyncpg
from pydantic import BaseModel, ValidationError

from app.evals.sql.public import loaded
from app.evals.sql.scoring import same_rows
from app.evals.sql.specialist import Alone
from app.models.chat import ChatModel, Offer
from app.small.data.queries import SQL_TOKENS
from app.wiring import data
from app.wiring.installation import Installation
from plugins.base import Caller
from plugins.base.errors import InvalidInput, Misconfigured
from plugins.data.errors import BadQuery
from plugins.data.plugin import DataPlugin
from plugins.data.sql.connections import use_exact_types
from plugins.data.sql.database import Database, Row
from plugins.text.phrases import Language

COMPANY_QUESTIONS = Path(__file__).parents[1] / "sets" / "sql_company.jsonl"
READER = Caller(id="evaluation", email="evaluation@example.com", name="Evaluation", groups=frozenset())
BASELINE_PROMPT = """\
You answer questions from a PostgreSQL database with these tables:
{schema}

Reply with JSON: {{"sql": "SELECT ..."}}, one query that answers the question. \
If the database cannot answer it, reply {{"sql": null}}."""
_BASELINE_REPLY = {
    "type": "object",
    "properties": {"sql": {"type": ["string", "null"]}},
    "required": ["sql"],
    "additionalProperties": False,
}


class Case(BaseModel):
    id: str
    question: str
    gold_sql: str | None = None
    """None for a question that the database cannot answer."""
    gold_alternatives: list[str] = []
    instructions: str = ""
    category: str = ""
    db: str = ""
    user: str | None = None
    language: Language = "en"

    @property
    def text(self) -> str:
        return f"{self.question} {self.instructions}".strip()

    @property
    def golds(self) -> list[str]:
        return [self.gold_sql, *self.gold_alternatives] if self.gold_sql else []


Verdict = Literal["right", "wrong", "abstained"]


def read_cases(path: Path) -> list[Case]:
    try:
        return [
            Case.model_validate_json(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()
        ]
    except (OSError, UnicodeDecodeError, ValidationError) as error:
        raise InvalidInput(f"Cannot read questions from {path}. It must hold one JSON question a line.") from error


async def on_company(installation: Installation, model: ChatModel, path: Path = COMPANY_QUESTIONS) -> dict[str, Any]:
    """Each gold query gives one figure, which the answer must state exactly."""
    resources = installation.resources
    if resources.settings.data_url:
        raise Misconfigured("These questions are about the sample company. Unset CONSERJE_DATA_URL.")
    database, specialist = await data.database(resources), Alone(resources, await data.build(resources), model)
    cases, results = read_cases(path), list[dict[str, Any]]()
    for case in cases:
        resources.progress("Asking about the sample company", len(results), len(cases))
        caller = await installation.caller(case.user)
        gold = Decimal((await database.query(caller, case.golds[0])).rows[0][0] or 0)
        work = await specialist.ask(caller, case.question, case.language)
        first = next((finding for finding in work.report.findings if finding.status != "unknown"), None)
        right = first is not None and any(figure.value == gold for figure in first.figures)
        results.append(
            {
                "id": case.id,
                "verdict": "right" if right else "wrong" if first else "abstained",
                "status": first and first.status,
                "model_calls": work.model_calls,
                "answer": first.statement
                if first
                else " ".join([work.report.note, *work.report.open_questions]).strip(),
            }
        )
    outcomes = [(result["verdict"], result["status"]) for result in results]
    return {
        "questions": len(cases),
        "right": sum(verdict == "right" for verdict, _ in outcomes),
        "right_and_verified": outcomes.count(("right", "verified")),
        "wrong_and_verified": outcomes.count(("wrong", "verified")),
        "model_calls": sum(result["model_calls"] for result in results),
        "cases": results,
    }


async def on_public(
    installation: Installation, model: ChatModel, folder: Path, sample: int, unanswerable: int, seed: int
) -> dict[str, Any]:
    resources, every = installation.resources, read_cases(folder / "questions.jsonl")
    impossible = read_cases(folder / "unanswerable.jsonl") if unanswerable else []
    cases = [*_drawn(every, sample, seed), *_drawn(impossible, unanswerable, seed)]
    results: list[dict[str, Any]] = []
    gold = {"queries": 0, "same": 0}
    for name in sorted({case.db for case in (*every, *cases)}):
        async with loaded(resources.database_url, folder, name) as (database, owner_url):
            queries = [sql for case in every if case.db == name for sql in case.golds]
            gold = {
                "queries": gold["queries"] + len(queries),
                "same": gold["same"] + await _same(database, owner_url, queries),
            }
            trial = _Trial(database, model, Alone(resources, DataPlugin(database, resources.embedder), model))
            # One system at a time, so that a local model keeps its prompt cached.
            for system, answer in (("baseline", trial.baseline), ("conserje", trial.conserje)):
                for case in (case for case in cases if case.db == name):
                    resources.progress("Asking the public questions", len(results), 2 * len(cases))
                    sql = await answer(case)
                    verdict = await trial.judge(case, sql)
                    results.append(
                        {
                            "id": case.id,
                            "system": system,
                            "answerable": bool(case.golds),
                            "verdict": verdict,
                            "sql": sql,
                        }
                    )
    return {"gold": gold, **{system: _score(results, system) for system in ("conserje", "baseline")}, "cases": results}


def _drawn(cases: list[Case], count: int, seed: int) -> list[Case]:
    """A larger draw begins with the smaller one, so kept replies are not wasted."""
    return random.Random(seed).sample(cases, len(cases))[:count]


def _score(results: Sequence[dict[str, Any]], system: str) -> dict[str, int]:
    own = [(result["answerable"], result["verdict"]) for result in results if result["system"] == system]
    return {
        "questions": sum(answerable for answerable, _ in own),
        "right": own.count((True, "right")),
        "wrong": own.count((True, "wrong")),
        "unanswerable": sum(not answerable for answerable, _ in own),
        "abstained": own.count((False, "abstained")),
    }


async def _same(database: Database, owner_url: str, queries: Sequence[str]) -> int:
    """How many queries give the same columns and rows through both walls as they do when run directly."""
    owner, same = await asyncpg.connect(owner_url, server_settings={"TimeZone": READER.timezone}), 0
    try:
        await use_exact_types(owner)
        for sql in queries:
            statement = await owner.prepare(sql)
            direct = (
                [attribute.name for attribute in statement.get_attributes()],
                [tuple(r) for r in await statement.fetch()],
            )
            try:
                guarded = await database.query(READER, sql)
            except BadQuery:
                continue
            same += (list(guarded.columns), guarded.rows) == direct
    finally:
        await owner.close()
    return same


@dataclass
class _Trial:
    database: Database
    model: ChatModel
    specialist: Alone

    async def conserje(self, case: Case) -> str | None:
        work = await self.specialist.ask(READER, case.text)
        return work.evidence[0].sql if work.evidence else None

    async def baseline(self, case: Case) -> str | None:
        """The same model, asked once, with the whole schema."""
        tables = (await self.database.tables(READER)).values()
        schema = "\n".join(f"{t.sql}({', '.join(f'{c.name} {c.type}' for c in t.columns.values())})" for t in tables)
        messages = [
            {"role": "system", "content": BASELINE_PROMPT.format(schema=schema)},
            {"role": "user", "content": case.text},
        ]
        body = self.model.request(messages, shape=Offer("query", "", _BASELINE_REPLY))
        reply = await self.model.complete(body, SQL_TOKENS if self.model.profile == "small" else 4000)
        try:
            sql = json.loads(reply.text)["sql"]
        except (ValueError, KeyError, TypeError):
            return reply.text
        return None if sql is None else str(sql)

    async def judge(self, case: Case, sql: str | None) -> Verdict:
        """A query that fails gives no answer, and so counts as abstaining."""
        if sql is None or (rows := await self._rows(sql)) is None:
            return "abstained"
        golds = [await self._rows(gold) for gold in case.golds]
        ordered = case.category == "order_by"
        right = any(gold is not None and same_rows(gold, rows, ordered=ordered) for gold in golds)
        return "right" if right else "wrong" if rows or golds else "abstained"

    async def _rows(self, sql: str) -> list[Row] | None:
        try:
            return (await self.database.query(READER, sql)).rows
        except BadQuery:
            return None
