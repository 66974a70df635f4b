"""In processes of their own, since a process keeps its exporters for good."""

import asyncio
import json
import os
import sys

import pytest

from tests.azure.bicep import INFRA
from tests.azure.cloud import APP_IDENTITY
from tests.support import foundry
from tests.support.team import plan


@pytest.fixture
def ask(cloud, database_url, tmp_path):
    settings = {name: cloud.addresses[name] for name in ("authority", "foundry_endpoint", "insights_connection")}
    settings |= {"home": tmp_path, "database_url": database_url, "azure_identity": APP_IDENTITY}
    settings |= {"model": foundry.CHAT, "embedding_model": foundry.EMBEDDING}
    cloud.foundry.reply = lambda _: plan(question="Which zeppelin?")

    async def ask(text, **more):
        variables = {f"CONSERJE_{name.upper()}": str(value) for name, value in (settings | more).items()}
        variables |= {name: os.environ[name] for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")}
        command = (sys.executable, "-m", "tests.azure.replica", tmp_path / "sockets.log", "ask", text, "--json")
        pipes = dict.fromkeys(("stdout", "stderr"), asyncio.subprocess.PIPE)
        variables["PYTHONPATH"] = str(INFRA.parent)
        process = await asyncio.create_subprocess_exec(*command, env=variables, cwd=tmp_path, **pipes)
        printed, complaints = await process.communicate()
        assert process.returncode == 0 and b"Traceback" not in complaints, (printed, complaints)
        return json.loads(printed)

    return ask


async def test_an_outage_does_not_fail_a_turn(cloud, ask, pool):
    cloud.insights.down = True
    answer = await ask("Book the airship for the offsite")
    assert answer["status"] == "needs_input" and cloud.insights.refused
    assert await pool.fetchval("SELECT body::jsonb ->> 'run' FROM conserje.audit") == answer["run_id"]


async def test_content_is_exported_once_it_is_switched_on(cloud, ask):
    await ask("Book the airship for the offsite", telemetry_content=True)
    (chat,) = [span["properties"] for span in cloud.insights.items("RemoteDependencyData") if "chat" in span["name"]]
    assert "airship" in chat["gen_ai.input.messages"] and "zeppelin" in chat["gen_ai.output.messages"]
