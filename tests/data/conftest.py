"""One seeded sample company for the whole folder, and small companies of the tests' own."""

import asyncio
import secrets
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urlsplit

import asyncpg
import pytest
from jsonschema import validate

from app.settings import Settings
from app.small.data import begin
from app.small.work import Work
from app.wiring import data
from app.wiring.resources import Resources, open_store
from plugins.base import Asked, Stated
from plugins.base.drafts import untraced
from plugins.data.arguments import MetricArguments
from tests.support.embedder import WordEmbedder
from tests.support.jobs import job
from tests.support.postgres import new_database

NOW = datetime(2026, 11, 18, 10, tzinfo=UTC)
EMPLOYEE, MANAGER, FINANCE, HR = (f"{name}@example.com" for name in ("employee", "manager", "finance", "hr"))


@asynccontextmanager
async def opened(url, home, **settings):
    async with open_store(url) as pool, AsyncExitStack() as stack:
        settings = Settings(home=home, database_url=url, **settings)
        yield Resources(
            settings=settings, database_url=url, pool=pool, embedder=WordEmbedder(), stack=stack, clock=lambda: NOW
        )


@pytest.fixture(scope="session")
def sample_url(server_url):
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        stack = AsyncExitStack()
        yield runner.run(stack.enter_async_context(new_database(server_url)))
        runner.run(stack.aclose())


@pytest.fixture
async def sample(sample_url, tmp_path):
    async with opened(sample_url, tmp_path) as resources:
        yield resources


@pytest.fixture
async def company(sample):
    return await data.database(sample)


class Desk:
    """Gives the plugin tasks as the team does, and keeps what it leaves for a follow-up."""

    def __init__(self, plugin):
        self.plugin, self.state, self.job, self.shown = plugin, {}, None, []

    def task(self, goal, user=EMPLOYEE, **fields):
        self.job = job(goal, user, **{"now": NOW, "state": self.state, **fields})
        return self.job

    async def brief(self, goal, user=EMPLOYEE, **fields):
        """What a strong model is shown."""
        return await self.plugin.begin(self.task(goal, user, **fields), self._call)

    async def draft(self, goal, user=FINANCE, *, job=None, **arguments):
        """A strong model's `metric` call, in words that the gate would admit."""
        self.task(goal, user, **(job or {}))
        assert (
            untraced(MetricArguments(**arguments), self.job, besides=[one.statement for one in self.job.inputs]) is None
        )
        return await self.call("metric", **arguments)

    async def call(self, name, **arguments):
        """The model's call, on the task last given."""
        return self._kept(await self._call(name, (await self._tools())[name].arguments(**arguments)))

    async def pick(self, question, label, **arguments):
        """The call that led to a question, made again with one option's changes."""
        option = next(option for option in question.options if option.label == label)
        self.job = replace(self.job, asked=Asked(request=self.job.goal, question=question.text), state=self.state)
        return await self.call("metric", **arguments | option.changes)

    async def ask(self, goal, user=EMPLOYEE, *, model=None, optional=False, **fields):
        """With the help for a weak model. `model` replies to a schema; without one, a model call fails the test."""
        self.shown = []

        async def ask(instructions, examples, request, schema, max_tokens):
            assert model, f"The model was asked: {request}"
            self.shown.append(request)
            validate(reply := model(schema["properties"]), schema)
            return reply

        task, tools = self.task(goal, user, **fields), await self._tools()
        work = Work(task, self.plugin, tools, (), goal, "", optional, self._call, ask, odds=None)
        return self._kept(await begin(work))

    async def _tools(self):
        return {tool.name: tool for tool in await self.plugin.tools()}

    async def _call(self, name, arguments):
        return await (await self._tools())[name].run(arguments, self.job)

    def _kept(self, outcome):
        if getattr(outcome, "state", None) is not None:
            self.state = outcome.state
        return outcome


def choosing(sql=None, asks=None, **roles):
    """A weak model that takes the first choice each time, unless told otherwise."""

    def reply(fields):
        if "sql" in fields:
            return {"sql": sql}
        offered = fields.get("words", {}).get("properties", {})
        words = {word: roles.get(word, role["enum"][0]) for word, role in offered.items()}
        return {"asks": asks or fields["asks"]["enum"][0], **({"words": words} if words else {})}

    return reply


VENTAS, MARKETING, TRAVEL = "department_id = 2", "department_id = 3", "category = 'viajes'"
Q2, Q3 = "spent_on BETWEEN '2026-04-01' AND '2026-06-30'", "spent_on BETWEEN '2026-07-01' AND '2026-09-30'"


def year(number):
    return f"extract(year FROM spent_on) = {number}"


def spend(*conditions, of="sum(amount)"):
    """An expected figure comes from the company's own tables, as their owner."""
    return f"SELECT {of} FROM company.expenses WHERE {' AND '.join(conditions)}"


def figures(outcome, status="verified"):
    assert isinstance(outcome, Stated), outcome
    return [figure.value for finding in outcome.findings if finding.status == status for figure in finding.figures]


def said(words, dimension="", value="", **more):
    return {"said": words, "dimension": dimension, "value": value, **more}


@pytest.fixture
async def desk(sample):
    return Desk(await data.build(sample))


SHOP = """
CREATE SCHEMA sales; CREATE SCHEMA archive;
CREATE TYPE sales.tier AS ENUM ('gold', 'plain');
CREATE TABLE sales.customer (
    id int PRIMARY KEY, name text, country text, tier sales.tier, owner_email text, vip boolean);
CREATE TABLE sales.invoice (
    id int PRIMARY KEY, customer_id int REFERENCES sales.customer, issued date, total numeric(10, 2), items int);
CREATE TABLE archive.invoice (id int, total numeric(10, 2));
CREATE TABLE "Odd Name" ("Some Column" text, "order" int);
CREATE TABLE secret (word text);
CREATE VIEW sales.big_invoice AS SELECT * FROM sales.invoice WHERE total > 50;
COMMENT ON COLUMN sales.invoice.total IS 'Including tax';
INSERT INTO sales.customer VALUES (1, 'Ada', 'Perú', 'gold', 'employee@example.com', true),
    (2, 'O''Neil', 'Ireland', 'plain', 'manager@example.com', false), (3, '=1+1', 'Perú', 'plain', NULL, false);
INSERT INTO sales.invoice VALUES (1, 1, '2026-01-10', 100.10, 3), (2, 1, '2026-04-02', 20.20, 2),
    (3, 2, '2026-04-03', 60.00, 2), (4, NULL, '2025-04-03', NULL, 1);
INSERT INTO "Odd Name" VALUES ('x', 1);
GRANT USAGE ON SCHEMA sales, archive TO {role};
GRANT SELECT ON ALL TABLES IN SCHEMA sales, archive TO {role};
GRANT SELECT ON "Odd Name" TO {role};
"""


class Shop:
    """Another company's database, with a plain read-only role."""

    def __init__(self, owner, owner_url, role, stack, state_url, home):
        self.owner, self.owner_url, self.role = owner, owner_url, role
        self._stack, self._state_url, self.home = stack, state_url, home
        place = urlsplit(owner_url)
        self.url = place._replace(netloc=f"{role}:secret@{place.netloc.rpartition('@')[2]}").geturl()

    async def resources(self, catalog=None, **settings):
        if catalog:
            settings["data_catalog"] = self.home / "catalog.toml"
            settings["data_catalog"].write_text(catalog, encoding="utf-8")
        settings = {"data_url": self.url, "data_shared": "" if catalog else "*", **settings}
        return await self._stack.enter_async_context(opened(self._state_url, self.home, **settings))

    async def database(self, catalog=None, **settings):
        return await data.database(await self.resources(catalog, **settings))

    async def desk(self, catalog=None, **settings):
        return Desk(await data.build(await self.resources(catalog, **settings)))


@pytest.fixture
async def shop(server_url, sample_url, tmp_path):
    role = f"test_reader_{secrets.token_hex(6)}"
    async with AsyncExitStack() as stack:
        server = await asyncpg.connect(server_url)
        stack.push_async_callback(server.close)
        await server.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'secret'")
        stack.push_async_callback(server.execute, f"DROP ROLE {role}")
        url = await stack.enter_async_context(new_database(server_url))
        owner = await asyncpg.connect(url)
        stack.push_async_callback(owner.close)
        await owner.execute(SHOP.format(role=role))
        yield Shop(owner, url, role, stack, sample_url, tmp_path)
