"""Who and what is let in."""

import os
import subprocess
import sys
from pathlib import Path

import jwt
import pytest

from plugins.base.errors import Misconfigured
from tests.support.connector import BOT_TOKEN, ISSUER, SCOPE, Connector, Fault
from tests.support.issuer import CLIENT, SECRET, TENANT

OTHER = "99999999-9999-4999-8999-999999999999"


async def jobs(pool):
    return await pool.fetchval("SELECT count(*) FROM server.jobs")


async def test_only_the_connectors_token_for_this_bot_and_service_url_is_taken(company, teams, elena, pool):
    unsigned = {"iss": ISSUER, "aud": teams.app_id, "serviceurl": teams.service_url}
    tokens = {
        "wrong audience": teams.token(aud=OTHER),
        "wrong issuer": teams.token(iss=company.issuer.issuer),
        "wrong key": teams.token(key="another"),
        "expired": teams.token(exp=1_000_000),
        "for another service URL": teams.token(serviceurl=f"{teams.url}/elsewhere"),
        "for no service URL": teams.token(serviceurl=None),
        "an employee's own": company.issuer.token(aud=teams.app_id),
        "unsigned": jwt.encode(unsigned, None, "none", {"kid": "connector"}),
        "not a token": "a.b.c",
    }
    statuses = {name: (await teams.post(elena.message("Hello"), token)).status_code for name, token in tokens.items()}
    assert statuses == dict.fromkeys(tokens, 401)
    assert (await teams.bot.post("/api/messages", json=elena.message("Hello"))).status_code == 401
    assert (await jobs(pool), teams.said()) == (0, [])


async def test_a_foreign_or_malformed_activity_is_refused(company, teams, elena, pool):
    usual = elena.message("Hello")
    place = usual["conversation"]
    changes = [
        (403, {"conversation": place | {"tenantId": OTHER}, "channelData": {"tenant": {"id": OTHER}}}),
        (403, {"channelData": {"tenant": {"id": OTHER}}}),
        (403, {"from": usual["from"] | {"tenantId": OTHER}}),
        (403, {"conversation": {"id": place["id"]}, "channelData": {}}),
        (403, {"channelId": "webchat"}),
        (401, {"serviceUrl": f"{teams.url}/elsewhere"}),
        (401, {"serviceUrl": None}),
        (400, {"from": None}),
        (400, {"id": ""}),
        (400, {"text": ["Hello"]}),
        (400, {"conversation": place | {"id": "a\nb"}}),
        (400, {"type": "invoke", "name": "adaptiveCard/action", "value": {"action": 1}}),
        (400, {"type": "invoke", "name": ["x"]}),
        (413, {"text": "x" * 300_000}),
        (200, {"type": "somethingNew"}),
        (200, {"from": {"id": "28:another-bot"}}),
    ]
    assert [((await teams.post(usual | change)).status_code, change) for _, change in changes] == changes
    assert [(await teams.post(body)).status_code for body in ([], "x", {}, None)] == [400] * 4
    assert (await jobs(pool), teams.said()) == (0, [])


async def test_unreachable_keys_ask_for_a_retry(company, teams, elena):
    teams.faults.append(Fault("keys", 500))
    response = await elena.say("Hello")
    assert (response.status_code, "Retry-After" in response.headers) == (503, True)


async def test_the_sdks_environment_variables_have_no_effect(unstarted, teams, elena, monkeypatch):
    variables = dict.fromkeys(("CLIENT_ID", "TENANT_ID", "CLIENT_SECRET"), OTHER) | {"CLOUD": "nowhere"}
    variables |= dict.fromkeys(("OAUTH_URL", "SERVICE_URL"), f"{teams.url}/elsewhere")
    for name, value in (variables | {"DANGEROUSLY_ALLOW_UNAUTHENTICATED_REQUESTS": "true"}).items():
        monkeypatch.setenv(name, value)
    await unstarted.replica()
    assert (await teams.post(elena.message("Hello"), teams.token(aud=OTHER))).status_code == 401
    await elena.say("Pending approvals")
    assert (await elena.reply()).text == "Nothing awaits your decision."


def test_the_sdk_loads_no_dotenv_file(tmp_path):
    (tmp_path / ".env").write_text("STRAY=1")
    code = "import os, app.channels.teams.authentication as d\n"
    code += "was = dict(os.environ); d._validator(); assert os.environ == was"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)


async def test_a_bot_that_is_the_sign_in_app_uses_its_secret(unstarted, monkeypatch):
    def issue(form):
        assert (form["client_id"], form["client_secret"], form["scope"]) == (CLIENT, SECRET, SCOPE)
        return {"token_type": "Bearer", "access_token": BOT_TOKEN, "expires_in": 3600}

    monkeypatch.setattr(unstarted.issuer, "_token", issue)
    unstarted.resources.azure_credential = None
    async with Connector(tenant_id=TENANT, app_id=CLIENT) as unstarted.teams:
        await unstarted.replica()
        await (elena := unstarted.person()).install()
        assert "Conserje" in (await elena.reply()).text
    assert unstarted.issuer.requests.count("client_credentials") == 1


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({}, "no identity"),
        ({"tenant_id": None, "client_id": None}, "CONSERJE_TENANT_ID"),
        ({"teams_token_url": "ftp://127.0.0.1"}, "CONSERJE_TEAMS_TOKEN_URL"),
    ],
)
async def test_a_misconfigured_bot_does_not_start(unstarted, settings, named):
    unstarted.resources.azure_credential = None
    with pytest.raises(Misconfigured, match=named):
        await unstarted.replica(**settings)
