import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from app.channels.cli.office import commands
from app.evals.actions import CASES, cases
from tests.office.clerk import ELENA, MARTA


@pytest.fixture
def conserje(database_url, tmp_path):
    def invoke(*arguments):
        settings = {"CONSERJE_HOME": str(tmp_path / "home"), "CONSERJE_DATABASE_URL": database_url}
        result = CliRunner().invoke(commands, [*map(str, arguments), "--json"], env=settings)
        return result.exit_code, json.loads(result.stdout)

    return invoke


def test_a_new_home_has_an_empty_outbox_and_exports_its_inbox_and_agenda(conserje, tmp_path):
    assert conserje("outbox") == (0, [])
    _, inbox = conserje("inbox", "--export", tmp_path / "mail")
    assert [mail["to"] for mail in inbox] == [[ELENA.email]] * len(list((tmp_path / "mail").glob("*.eml"))) != []
    assert all(datetime.fromisoformat(mail["at"]) < datetime.now(UTC) for mail in inbox)
    _, events = conserje("agenda", "--user", MARTA, "--export", tmp_path / "agenda.ics")
    assert (tmp_path / "agenda.ics").read_text().count("BEGIN:VEVENT") == len(events) > 0


def test_signing_in_needs_an_application_and_signing_out_needs_nothing(conserje):
    status, reply = conserje("login")
    assert (status, reply["error"]["code"]) == (1, "misconfigured")
    assert conserje("logout") == (0, {"user": None})


def test_the_labelled_requests_each_say_what_is_right():
    assert [bool(case.tool or case.asks) for case in cases(CASES)] == [True] * 40
