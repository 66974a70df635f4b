import csv
import json
from datetime import UTC, datetime
from functools import partial

import pytest

from app.core.records import Event
from app.store.audit import AuditTrail
from app.wiring.operations import Operations
from tests.azure.commands import conserje
from tests.support.team import Harness, call, plan, task

BODY = "=HYPERLINK(1)\nTo: boss@example.com\x1b[2J ñ"


@pytest.fixture
def audit(database_url, pool, tmp_path):
    return partial(conserje, {"database_url": database_url, "home": tmp_path}, "audit")


@pytest.fixture
async def five_days(pool):
    for day in range(1, 6):
        at = datetime(2026, 3, day, 23, 30, tzinfo=UTC)
        tool, decision = ("=cmd|x", "refused") if day == 2 else ("search", "allowed")
        await AuditTrail(pool).add(
            Event(
                event="tool_call", user=f"u{day % 2}", tool=tool, decision=decision, at=at, details={"arguments": BODY}
            )
        )


async def test_who_approved_that_mail_and_what_were_they_shown(resources, audit):
    harness = Harness(resources)
    harness.model.says("supervisor", plan(task("actions", "Write to hr@example.com", writes=["send_mail"])))
    harness.model.says("actions", call("send_mail", to=["hr@example.com"], subject="Badge", body="Lost.\nPlease help."))
    (proposal,) = (await harness.ask("Write to hr@example.com that I lost my badge")).proposals
    assert (await harness.approve(proposal)).state == "done"

    _, found = await audit("--proposal", proposal.id, "--json")
    (approval,) = [record for record in found["records"] if "actor" in record]
    assert (approval["actor"], approval["details"]["email"]) == ((await harness.caller()).id, "employee@example.com")
    assert approval["details"]["preview"] == proposal.preview.model_dump(mode="json")
    assert [record["outcome"] for record in found["records"]] == ["pending", "executing", "done"]
    _, text = await audit("--user", "Employee@example.com", "--tool", "send_mail")
    assert "approved by employee@example.com, who was shown" in text and "Badge" in text and "| Please help." in text

    await Operations(harness.installation).erase("employee@example.com")
    _, text = await audit("--proposal", proposal.id)
    assert "has been erased" in text and "Badge" not in text and "@" not in text
    assert (await audit("verify"))[0] == 0


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [1, 2, 3, 4, 5]),
        ("--since 2026-03-02 --until 2026-03-03", [2, 3]),
        ("--since 2026-03-05T00:15+01:00", [4, 5]),
        ("--user u0 --decision allowed", [4]),
        ("--event tool_call --tool search --limit 2", [4, 5]),
        ("--event proposal", []),
        ("--run '\x00", []),
    ],
)
async def test_filters(audit, five_days, options, expected):
    status, found = await audit(*options.split(), "--json")
    assert (status, [record["seq"] for record in found["records"]]) == (0, expected)
    assert found["truncated"] is ("--limit" in options)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("--since yesterday", "invalid_input"),
        ("--until 9999-12-31", "invalid_input"),
        ("--since 2026-03-02 --until 2026-03-01", "invalid_input"),
        ("--user nobody@example.com", "not_found"),
        ("--export audit.pdf", "invalid_input"),
        ("--export no/such/folder.csv", "invalid_input"),
    ],
)
async def test_bad_input_is_refused(audit, options, code):
    status, result = await audit(*options.split(), "--json")
    assert (status, result["error"]["code"]) == (1, code)


async def test_exports_hold_everything_and_text_stays_text(audit, five_days, tmp_path):
    for name in ("all.jsonl", "all.csv"):
        assert (await audit("--export", tmp_path / name, "--limit", 1, "--json"))[1]["records"] == 5
        assert (tmp_path / name).stat().st_mode & 0o077 == 0
    lines = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text().splitlines()]
    assert lines == (await audit("--json"))[1]["records"]
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert rows[1]["tool"] == "'=cmd|x" and json.loads(rows[1]["details"]) == {"arguments": BODY}

    assert (await audit("--export", tmp_path / "all.jsonl", "--since", "never"))[0] == 1
    assert len((tmp_path / "all.jsonl").read_text().splitlines()) == 5


SWAP = """UPDATE conserje.audit SET seq = -seq WHERE seq IN (2, 3);
          UPDATE conserje.audit SET seq = 5 + seq WHERE seq < 0"""


@pytest.mark.parametrize(
    ("tampering", "problem"),
    [
        ("UPDATE conserje.audit SET body = replace(body, 'refused', 'allowed')", "Record 2 was edited"),
        ("UPDATE conserje.audit_details SET body = replace(body, 'boss', 'ana') WHERE seq = 4", "record 4 were edited"),
        ("DELETE FROM conserje.audit WHERE seq = 3", "Record 3 was removed"),
        ("DELETE FROM conserje.audit WHERE seq = 5", "Records after 4 were removed"),
        (SWAP, "Record 2 was edited or moved"),
    ],
)
async def test_verify_catches(audit, pool, five_days, tampering, problem):
    await pool.execute(f"ALTER TABLE conserje.audit DISABLE TRIGGER append_only; {tampering}")
    status, found = await audit("verify", "--json")
    assert (status, found["valid"]) == (1, False) and problem in found["problem"]


async def test_a_head_kept_elsewhere_exposes_a_chain_that_was_cut_and_mended(audit, pool, five_days):
    _, before = await audit("verify", "--json")
    assert (await audit("verify", "--head", before["head"].upper()))[0] == 0
    await pool.execute("""
        ALTER TABLE conserje.audit DISABLE TRIGGER append_only; DELETE FROM conserje.audit WHERE seq = 5;
        UPDATE conserje.audit_head SET (seq, hash) = (SELECT seq, hash FROM conserje.audit WHERE seq = 4)""")
    assert (await audit("verify"))[0] == 0
    assert (await audit("verify", "--head", before["head"]))[0] == 1
