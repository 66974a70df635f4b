"""The compiled template's configuration, run whole: real processes and real SDKs, against stand-ins on loopback."""

import asyncio
import json
import os
import secrets
import sys
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import asyncpg
import httpx
import pytest

from app.wiring.azure import POSTGRES_SCOPE
from plugins.office.entra import SCOPES
from plugins.office.local import Listing
from plugins.office.records import Person
from tests.azure.bicep import INFRA
from tests.azure.cloud import APP_IDENTITY, SETUP_IDENTITY
from tests.azure.provisioned import OUTPUTS
from tests.support.entra import graph_token
from tests.support.foundry import CHAT, throttled
from tests.support.team import call, claim, plan, task

TOKEN_SECONDS = 2
ELENA, ANA, OPERATOR = "elena@contoso.test", "ana@contoso.test", "it@contoso.test"
STAFF = f"email,name,timezone,language\n{ELENA},Elena Ruiz,Europe/Madrid,en\n{ANA},Ana Soler,Europe/Madrid,en\n"
RULE = "A hotel may cost up to 135 euros a night."
PRIVATE = ("hotel", "euros", "zeppelin", "contoso", "Elena", "Soler")


class Server:
    """PostgreSQL as Azure has it: an administrator, its function for Entra roles, and tokens for passwords."""

    def __init__(self, connection, url, tokens):
        self.connection, self.tokens, name = connection, tokens, secrets.token_hex(6)
        self.administrator, self.role = f"setup_{name}", f"conserje_{name}"
        self.url = f"postgresql://{self.role}@127.0.0.1:{urlsplit(url).port}/{self.role}"

    async def provision(self):
        await self.connection.execute(f"""
            CREATE ROLE {self.administrator} LOGIN SUPERUSER PASSWORD '{self._token(SETUP_IDENTITY)}';
            CREATE SCHEMA {self.administrator};
            CREATE FUNCTION {self.administrator}.pgaadauth_create_principal_with_oid(text, text, text, bool, bool)
            RETURNS void LANGUAGE plpgsql AS $$ BEGIN
                ASSERT ($2, $3, $4) = ('{OUTPUTS["APP_PRINCIPAL_ID"]}'::text, 'service'::text, false);
                EXECUTE format('CREATE ROLE %I LOGIN PASSWORD %L', $1, '{self._token(APP_IDENTITY)}');
            END $$""")

    def _token(self, identity):
        return self.tokens.current(POSTGRES_SCOPE, identity)

    async def fail_over(self):
        """Every connection is lost, and a new one needs a current token."""
        await self.connection.execute(f"ALTER ROLE {self.role} PASSWORD '{self._token(APP_IDENTITY)}'")
        ending = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = $1"
        assert await self.connection.fetch(ending, self.role)

    async def remove(self):
        await self.connection.execute(f"DROP DATABASE IF EXISTS {self.role} WITH (FORCE)")
        await self.connection.execute(
            f"DROP SCHEMA {self.administrator} CASCADE; DROP ROLE IF EXISTS {self.role}, {self.administrator}"
        )


@pytest.fixture
async def postgres(server_url, cloud):
    connection = await asyncpg.connect(urlsplit(server_url)._replace(path="/postgres").geturl())
    await (server := Server(connection, server_url, cloud.tokens)).provision()
    yield server
    await server.remove()
    await connection.close()


@pytest.fixture(params=["checkout", "image"])
def python(request, tmp_path):
    """An interpreter, and a folder for its path. The image's has Conserje installed, and is shown only the tests."""
    if request.param == "checkout":
        return sys.executable, INFRA.parent
    (tmp_path / "tests").symlink_to(INFRA.parent / "tests")
    return request.getfixturevalue("image").python, tmp_path


class Containers:
    def __init__(self, python, release, cloud, postgres, folder):
        (self.python, path), self.sockets = python, folder / "sockets.log"
        chosen = {"operators": OPERATOR, "prices": f"{CHAT}=0.75/4.5", "database_url": postgres.url, "home": folder}
        self.environment = {name: os.environ[name] for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")}
        self.environment |= {"OTEL_BSP_SCHEDULE_DELAY": "100", "OTEL_BLRP_SCHEDULE_DELAY": "100"}
        self.environment |= {"PYTHONPATH": str(path), **release.environment}
        self.environment |= {f"CONSERJE_{k.upper()}": str(v) for k, v in (cloud.addresses | chosen).items()}

    def start(self, *arguments):
        command = (self.python, "-m", "tests.azure.replica", self.sockets, *arguments, "--json")
        options = {"env": self.environment, "cwd": self.sockets.parent, "stdout": asyncio.subprocess.PIPE}
        return asyncio.create_subprocess_exec(*command, **options)

    async def run(self, *arguments):
        process = await self.start(*arguments)
        printed, _ = await process.communicate()
        assert process.returncode == 0, printed
        return json.loads(printed)

    @asynccontextmanager
    async def serving(self):
        process = await self.start("serve", "--port", "0")
        try:
            url = json.loads(await process.stdout.readuntil(b"\n}"))["url"]
            host = urlsplit(self.environment["CONSERJE_PUBLIC_URL"]).netloc
            async with httpx.AsyncClient(base_url=url, headers={"Host": host}, timeout=60) as client:
                yield client
            process.terminate()
            assert await process.wait() == 0
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()


def model(request):
    shape = request.body.get("response_format", {}).get("json_schema", {}).get("name")
    if shape == "Planning" and "zeppelin" in request.text:
        return plan(task("actions", "Tell Ana Soler that the zeppelin is booked", writes=["send_mail"]))
    if shape == "Planning":
        return plan(task("documents", "How much may a hotel cost a night?"))
    if "send_mail" in request.tools:
        return call("send_mail", to=["Ana Soler"], subject="Trip", body="The zeppelin is booked.")
    return call("report", findings=[claim(RULE)])


async def load_company(client, cloud):
    """As docs/deploy.md has an operator do it."""
    operator = {"Authorization": f"Bearer {cloud.entra.token(OPERATOR)}"}
    for path, content in (("people", STAFF), ("documents/travel.md?readers=everyone", f"# Travel\n\n{RULE}\n")):
        response = await client.put(f"/api/{path}", content=content, headers=operator)
        assert response.status_code == 200, response.text
    staff = (Person(email=ELENA, name="Elena Ruiz"), Person(email=ANA, name="Ana Soler"))
    await cloud.graph.enrol(Listing(person=person, timezone="Europe/Madrid") for person in staff)


@pytest.mark.timeout(1800)
async def test_a_teams_message_becomes_a_cited_answer_and_one_audited_mail(python, release, cloud, postgres, tmp_path):
    teams, insights, containers = cloud.teams, cloud.insights, Containers(python, release, cloud, postgres, tmp_path)
    cloud.tokens.lifetime, cloud.foundry.reply, cloud.foundry.refusals = TOKEN_SECONDS, model, [throttled(50)]
    setup = [
        word.replace(OUTPUTS["SETUP_NAME"], postgres.administrator) for word in release.parameters["setupArguments"]
    ]
    assert {"store", "server", "teams", "documents"} <= (await containers.run("migrate", *setup))["versions"].keys()

    async with containers.serving() as teams.bot:
        await load_company(teams.bot, cloud)
        elena = teams.user(cloud.entra.object_id(ELENA), graph_token(ELENA, SCOPES), email=ELENA)
        await elena.say("How much may a hotel cost a night?")
        answer = await elena.reply(seconds=90)
        assert RULE in answer.text and "travel.md" in answer.citations[0]["appearance"]["name"]
        assert cloud.search.queries[-1]["semanticQuery"]

        await teams.until(lambda: insights.events("run"))
        await asyncio.sleep(TOKEN_SECONDS)
        cloud.tokens.expire()
        await postgres.fail_over()

        assert (await elena.say("Tell Ana Soler that the zeppelin is booked")).is_success
        card = await elena.card(seconds=90)
        assert ANA in card.shown and cloud.graph.effects == []
        pending = card.card
        for _ in range(2):
            await elena.click(card, "approve", card=pending)
        await teams.until(lambda: "done" in [event["properties"]["outcome"] for event in insights.events("proposal")])
        await teams.until(lambda: not any(action.get("verb") == "approve" for action in card.card.get("actions", ())))

    assert cloud.graph.effects == [("send", "Trip")] and teams.violations == []
    records = (await containers.run("audit", "--user", ELENA, "--tool", "send_mail"))["records"]
    assert [record["outcome"] for record in records] == ["pending", "executing", "done"]
    assert records[1]["actor"] == records[1]["user"] and ANA in json.dumps(records[1]["details"]["preview"])

    (trace,) = {record["trace"] for record in records}
    events = [event for event in insights.items("EventData") if event["operation"] == trace]
    outcomes = [(event["name"], event["properties"]["outcome"]) for event in events]
    assert [outcome for name, outcome in outcomes if name == "conserje.proposal"] == ["pending", "executing", "done"]
    assert ("conserje.run", "needs_approval") in outcomes
    spans = {span["name"] for span in insights.items("RemoteDependencyData") if span["operation"] == trace}
    assert {"invoke_agent supervisor", f"chat {CHAT}", "decide send_mail"} <= spans
    assert any(name.startswith("execute_tool") and "send_mail" in name for name in spans)
    assert "gen_ai.client.token.usage" in {item["metrics"][0]["name"] for item in insights.items("MetricData")}
    assert insights.events("throttled") and all(float(run["properties"]["cost"]) > 0 for run in insights.events("run"))

    exported = json.dumps([envelope["data"] for envelope in insights.envelopes])
    assert [word for word in PRIVATE if word in exported] == []
    checked = await containers.run("audit", "verify")
    assert [event["properties"]["head"] for event in insights.events("audit_check")] == [checked["head"]]
    assert set(containers.sockets.read_text().split()) == {"127.0.0.1"}
