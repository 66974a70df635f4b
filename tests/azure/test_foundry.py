import asyncio
import logging
import time

import pytest
from azure.core.credentials import AccessToken
from azure.core.exceptions import ServiceRequestError
from hypothesis import given
from hypothesis import strategies as st

from app.models.chat import ContentFiltered, Offer
from app.settings import Settings, load_settings
from app.wiring import azure
from app.wiring.installation import open_installation
from plugins.base import schema_of
from plugins.base.errors import Misconfigured, Unavailable
from tests.azure.cloud import APP_IDENTITY
from tests.support import foundry
from tests.support.foundry import CHAT, EMBEDDING
from tests.support.team import plan, task

HELLO = {"messages": [{"role": "user", "content": "Hello"}]}
FRUGAL_TEAM = """
limits.cost = 0.01
specialists.helper = { purpose = "The calendar.", plugin = "office", tools = ["agenda"], reads = ["agenda"] }
"""


@pytest.fixture
def opened(cloud, database_url, tmp_path):
    usual = {"azure_identity": APP_IDENTITY, "foundry_endpoint": cloud.addresses["foundry_endpoint"]}
    usual |= {"home": tmp_path, "database_url": database_url, "model": CHAT, "embedding_model": EMBEDDING}
    return lambda **settings: open_installation(Settings(**usual | settings))


async def test_each_role_has_its_own_model_and_price(cloud, opened):
    cloud.foundry.deployments.add("big")
    async with opened(judge_model="big", prices="big=2/8/0.5") as installation:
        models = installation.models
        usages = [(await model.complete(HELLO, 50)).usage for model in (models.specialist, models.judge)]
        vectors = await installation.resources.embedder.embed(["one", "two"])
    assert [request.body["model"] for request in cloud.foundry.requests] == [CHAT, "big"]
    assert [usage.cost for usage in usages] == [None, (usages[1].input_tokens * 2 + usages[1].output_tokens * 8) / 1e6]
    assert models.judge.profile == "large" and vectors.shape == (2, 1536) and installation.resources.ranker is None
    assert cloud.tokens.issued == [foundry.SCOPE]


async def test_a_429_is_waited_out_and_counted(cloud, opened, caplog):
    caplog.set_level(logging.INFO, "conserje.events")
    async with opened() as installation, asyncio.timeout(45):  # the other header says 60 s
        cloud.foundry.refusals = [foundry.throttled(20) for _ in range(3)]
        assert (await installation.models.supervisor.complete(HELLO, 50)).text
        assert caplog.messages == ["throttled"] * 3
        cloud.foundry.refusals = [foundry.throttled(1) for _ in range(9)]
        with pytest.raises(Unavailable, match="quota"):
            await installation.models.supervisor.complete(HELLO, 50)
        cloud.foundry.refusals = [foundry.filtered()]
        with pytest.raises(ContentFiltered):
            await installation.models.supervisor.complete(HELLO, 50)


async def test_throttled_embeddings_are_counted_and_a_refusal_names_the_role(cloud, opened, caplog):
    caplog.set_level(logging.INFO, "conserje.events")
    async with opened() as installation:
        cloud.foundry.embedding_refusals = [foundry.throttled(1), foundry.Refusal(403, "PermissionDenied")]
        with pytest.raises(Misconfigured, match="role Cognitive Services OpenAI User"):
            await installation.resources.embedder.embed(["one"])
    assert [record.service for record in caplog.records if record.message == "throttled"] == ["embeddings"]


async def test_the_cost_limit_ends_a_run(cloud, opened, tmp_path):
    (team := tmp_path / "team.toml").write_text(FRUGAL_TEAM)
    cloud.foundry.reply = lambda _: plan(task("helper", "What is on today?"))
    async with opened(team=team, prices=f"{CHAT}=1000/1000") as installation:
        answer = await installation.assistant.ask(await installation.caller(), "What is on today?")
    assert answer.usage.cost > 0.01 and len(cloud.foundry.requests) == 1 and answer.status != "answered"


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"azure_identity": None}, "CONSERJE_AZURE_IDENTITY"),
        ({"model": None}, "CONSERJE_MODEL"),
        ({"foundry_endpoint": None, "embedding_model": None, "judge_model": "big"}, "CONSERJE_JUDGE_MODEL"),
    ],
)
async def test_half_a_configuration_is_refused(opened, settings, remedy):
    with pytest.raises(Misconfigured, match=remedy):
        async with opened(**settings) as installation:
            assert installation.models


async def test_a_token_is_shared_then_renewed_and_outlasts_a_short_outage(monkeypatch):
    class Entra:
        down, issued = False, 0

        def get_token(self, *_):
            if self.down:
                raise ServiceRequestError("no route")
            self.issued += 1
            return AccessToken(f"token {self.issued}", time.time() + 3600)

    async def at(seconds):
        monkeypatch.setattr(time, "time", lambda: seconds)
        return {token.token for token in await asyncio.gather(*(identity.get_token("scope") for _ in range(5)))}

    identity = azure.AzureIdentity(entra := Entra())
    assert await at(0) == await at(3000) == {"token 1"}
    assert await at(3400) == {"token 2"}
    entra.down = True
    assert await at(6900) == {"token 2"}
    with pytest.raises(Unavailable, match="CONSERJE_AZURE_IDENTITY"):
        await at(6990)


@pytest.mark.parametrize(
    ("url", "gets_token"),
    [
        ("postgresql://app@a.postgres.database.azure.com/db?sslmode=require", True),
        ("postgresql://app:secret@a.postgres.database.azure.com/db", False),
        ("postgresql://app@a.postgres.database.azure.com/db?password=secret", False),
        ("postgresql://app@erp.test/db", False),
        ("postgresql://app@a.postgres.database.azure.com.erp.test/db", False),
        ("postgresql://app@erp.test,a.postgres.database.azure.com/db", False),
        ("postgresql://[broken", False),
        (None, False),
    ],
)
def test_only_a_server_in_azure_is_given_the_token(url, gets_token):
    assert bool(azure.database_password(url, object())) is gets_token


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("PRICES", value) for value in ("gpt", "gpt=1", "gpt=-1/2", "gpt=1/2/3/4", "gpt=1..2/3", "a=1/2,a=1/3")),
        ("AZURE_IDENTITY", "default"),
        ("FOUNDRY_ENDPOINT", "http://foundry.test/api/projects/p"),
        ("INSIGHTS_CONNECTION", "1a5b1a5b-0000-4000-8000-000000000001"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"CONSERJE_{name}", value)
    with pytest.raises(Misconfigured, match=f"CONSERJE_{name} "):
        load_settings()


@given(
    st.dictionaries(
        st.from_regex(r"[a-z][\w.:/-]{0,20}", fullmatch=True), st.lists(st.integers(0, 99999), min_size=2, max_size=3)
    )
)
def test_prices_are_read_as_written(thousandths):
    prices = {name: tuple(n / 1000 for n in amounts) for name, amounts in thousandths.items()}
    text = ", ".join(f"{name}={'/'.join(map(str, amounts))}" for name, amounts in prices.items())
    assert Settings(prices=text).prices == prices


async def test_foundry_takes_the_schema_of_every_shipped_tool(cloud, opened):
    async with opened() as installation:
        model, offers = installation.models.specialist, []
        for name in installation.plugins.roster.configs():
            tools = await (await installation.plugins.of(name)).tools()
            offers += [Offer(tool.name, "", schema_of(tool.arguments)) for tool in tools]
        assert (await model.complete(model.request(HELLO["messages"], tools=offers), 50)).calls
    assert {"search", "metric", "send_mail", "request_leave"} <= cloud.foundry.requests[-1].tools.keys()
