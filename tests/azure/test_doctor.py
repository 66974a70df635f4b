import logging
import socket

import pytest

from app.doctor import examine
from app.settings import Settings
from app.store.people import People
from app.wiring import documents
from app.wiring.installation import open_installation
from plugins.base import Caller
from tests.azure.cloud import APP_IDENTITY, SEARCH_SCOPE
from tests.azure.commands import conserje
from tests.support import connector, foundry, ingestion, issuer


@pytest.fixture
async def deployed(cloud, database_url, tmp_path):
    """Settings with which nothing is amiss."""
    cloud.registration["web"]["redirectUris"] = [f"{cloud.url}/auth/callback"]
    settings = cloud.addresses | {"home": tmp_path, "database_url": database_url, "sample": False}
    settings |= {"azure_identity": APP_IDENTITY, "model": foundry.CHAT, "embedding_model": foundry.EMBEDDING}
    settings |= {"tenant_id": issuer.TENANT, "client_id": issuer.CLIENT, "token_key": "k" * 32}
    settings |= {
        "public_url": cloud.url,
        "teams_token_url": cloud.url,
        "operators": "it",
        "prices": f"{foundry.CHAT}=1/2",
    }
    async with open_installation(Settings(**settings | {"insights_connection": None})) as installation:
        await People(installation.resources.pool).save([Caller(id="1", email="a@contoso.test", name="A", groups=None)])
        await (await documents.library(installation.resources)).upload("a.md", b"Hotels cost 90.", ["everyone"])
    return settings


async def troubles(settings):
    diagnosis = await examine(Settings(**settings))
    found = {
        one.name: f"{one.status} {one.detail} {one.fix}"
        for one in diagnosis.checks
        if one.status in ("failed", "warning")
    }
    assert diagnosis.healthy is not any(text.startswith("failed") for text in found.values())
    return found


def assert_found(found, expected):
    assert found.keys() == expected.keys(), found
    assert {name: found[name] for name, words in expected.items() if words not in found[name]} == {}


async def test_a_sound_deployment_passes_and_is_left_as_it_was(cloud, deployed):
    before = {name: dict(stored) for name, stored in cloud.search.documents.items()}
    status, diagnosis = await conserje(deployed, "doctor", "--json")
    statuses = {check["name"]: check["status"] for check in diagnosis["checks"]}
    assert (status, statuses.pop("Graph consent"), set(statuses.values())) == (0, "skipped", {"ok"}), diagnosis
    assert {
        "chat model",
        "embedding model",
        "AI Search",
        "app registration",
        "Teams bot",
        "telemetry",
    } <= statuses.keys()
    assert cloud.search.documents == before and cloud.insights.events("doctor")


async def test_each_missing_permission_is_named(cloud, deployed):
    cloud.tokens.denied = {foundry.SCOPE, SEARCH_SCOPE, ingestion.SCOPE, connector.SCOPE}
    cloud.tokens.federated = False
    expected = {
        "chat model": "Cognitive Services OpenAI User",
        "embedding model": "Cognitive Services OpenAI User",
        "AI Search": "Search Service Contributor",
        "telemetry": "Monitoring Metrics Publisher",
        "Teams bot": "CONSERJE_TEAMS_APP_ID",
        "app registration": "does not trust the managed identity",
    }
    assert_found(await troubles(deployed), expected)


async def test_each_mistake_is_named(cloud, deployed, pool):
    cloud.registration["identifierUris"], cloud.connections = [], ["other"]
    await pool.execute("ALTER TABLE conserje.audit DISABLE TRIGGER append_only")
    await pool.execute("UPDATE conserje.switches SET enabled = false; UPDATE conserje.people SET active = false")
    mistakes = {"judge_model": "gone", "reasoning_effort": "high", "embedding_model": "other", "token_key": None}
    expected = {
        f"chat model {foundry.CHAT}": "CONSERJE_REASONING_EFFORT",
        "chat model gone": "no deployment 'gone'",
        "embedding model": "no deployment 'other'",
        "documents": "documents reindex",
        "app registration": f"api://botid-{APP_IDENTITY}",
        "server": "CONSERJE_TOKEN_KEY",
        "Teams bot": "no OAuth connection 'graph'",
        "audit trail": "ENABLE TRIGGER",
        "writes": "writes on",
        "people": "people import",
    }
    assert_found(await troubles(deployed | mistakes), expected)


async def test_a_real_query_shows_a_busy_ranker_and_a_lost_index(cloud, deployed, caplog):
    caplog.set_level(logging.INFO, "conserje.events")
    cloud.search.ranker_busy, deployed["search_semantic"] = True, True
    assert_found(await troubles(deployed), {"AI Search": "without the semantic ranker"})
    assert [record.service for record in caplog.records if record.message == "throttled"] == ["ranker"]
    for stored in cloud.search.documents.values():
        stored.clear()
    assert_found(await troubles(deployed), {"AI Search": "documents reindex"})


async def test_it_goes_on_past_services_that_are_down(deployed):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        company = {
            "data_url": f"postgresql://a:hunter2@{place}/erp",
            "hr_url": f"http://{place}/mcp",
            "hr_secret": "x" * 32,
        }
        found = await troubles(deployed | company)
        assert_found(found, {"company database": "CONSERJE_DATA_URL", "leave's server": "CONSERJE_HR_URL"})
        status, text = await conserje(deployed | {"database_url": company["data_url"]}, "doctor")
    assert status == 1 and "failed   database" in text and "ok       chat model" in text
    assert "hunter2" not in f"{found} {text}"


async def test_on_a_laptop_it_loads_no_model(database_url, tmp_path):
    diagnosis = await examine(Settings(home=tmp_path / "home", cache=tmp_path / "cache", database_url=database_url))
    assert diagnosis.healthy and not (tmp_path / "cache").exists(), diagnosis
    assert [check.name for check in diagnosis.checks if check.status != "ok"] == ["chat model", "embedding model"]
