"""A whole server with sign-in and the bot, between the stand-ins. The model is scripted."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import pytest

from app.channels.teams import assembly
from tests.support.connector import Connector
from tests.support.issuer import TENANT, running_issuer
from tests.support.server import serving
from tests.support.team import ScriptedModel, call, claim, plan, task
from tests.team.miniature import TEAM, Ledger, PostRoom, Shelf

HOTELS = "Hotels are refunded up to 120 € a night."
HR_GROUP = "33333333-3333-4333-8333-333333333333"


@dataclass
class Company:
    resources: object
    issuer: object
    teams: Connector
    stack: AsyncExitStack
    model: ScriptedModel = field(default_factory=ScriptedModel)
    plugins: dict = field(default_factory=lambda: {"documents": Shelf(), "data": Ledger(), "actions": PostRoom()})

    async def replica(self, **settings):
        settings = self.issuer.settings | self.teams.settings | {"groups": f"{HR_GROUP}=hr"} | settings
        site = await self.stack.enter_async_context(
            serving(self.resources, self.model, "large", self.plugins, **settings)
        )
        self.site, self.teams.bot = site, site.client
        return site

    def person(self, email="employee@example.com", **options):
        return self.teams.user(self.issuer.object_id(email), self.issuer.graph_token(email), email=email, **options)

    @property
    def post(self):
        return self.plugins["actions"].send

    async def look_groups_up_again(self):
        await self.resources.pool.execute("UPDATE server.identities SET checked_at = 'epoch'")

    def will_quote(self, question="What is the hotel limit?", quote=HOTELS, **fields):
        self.model.says("supervisor", plan(task("documents", question), **fields))
        self.model.says("documents", call("report", findings=[claim(quote)]))
        return question

    def will_count(self):
        self.model.says("supervisor", plan(task("data", "How much did we spend?")))
        self.model.says("data", call("metric", query="spend"))
        return "How much did we spend?"

    def will_draft(self, body="It is ready.", **fields):
        self.model.says("supervisor", plan(task("actions", "Mail bob@example.com", writes=["send_mail"], **fields)))
        self.model.says("actions", call("send_mail", to="bob@example.com", body=body))
        return "Mail bob@example.com that it is ready"

    async def draft(self, person, body="It is ready.", **fields):
        await person.say(self.will_draft(body, **fields))
        card = await person.card()
        await self.site.idle()
        return card


@pytest.fixture
async def unstarted(resources, tmp_path, monkeypatch):
    monkeypatch.setattr(assembly, "PUSH_SECONDS", 0.1)
    monkeypatch.setattr("app.jobs.worker.MAX_BACKOFF_SECONDS", 0)
    with running_issuer(tmp_path, monkeypatch) as issuer:
        async with Connector(tenant_id=TENANT) as teams, AsyncExitStack() as stack:
            resources.azure_credential = teams.credential
            yield (company := Company(resources, issuer, teams, stack))
    assert not teams.violations
    assert not company.model.unexpected, [(request.agent, request.text[-300:]) for request in company.model.unexpected]


@pytest.fixture
async def company(unstarted, tmp_path):
    """With the miniature team."""
    (team := tmp_path / "team.toml").write_text(TEAM, encoding="utf-8")
    unstarted.resources.settings = unstarted.resources.settings.model_copy(update={"team": team})
    await unstarted.replica()
    return unstarted


@pytest.fixture
def teams(unstarted):
    return unstarted.teams


@pytest.fixture
def elena(unstarted):
    return unstarted.person()


@pytest.fixture
def marta(unstarted):
    return unstarted.person("manager@example.com")
