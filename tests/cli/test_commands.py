import errno
import json
import subprocess
import sys

import pytest

MAIL = "Email manager@example.com that the report is ready"
SPEND = "¿Cuánto gastó Ventas el año pasado?"
SQL = "SELECT sum(amount) FROM expenses WHERE extract(year FROM spent_on) = extract(year FROM current_date) - 1"


def test_an_answer_has_the_promised_shape_and_sqls_own_figure(conserje, tmp_path):
    answer = conserje("ask", SPEND, "--json").json
    assert (answer["status"], answer["specialists"], answer["proposals"]) == ("answered", ["data"], [])
    assert answer["citations"][0]["rows"] == conserje("--json", "sql", SQL).json["rows"]
    assert answer["findings"][0]["citations"] == [1] and "[1]" in answer["answer"]
    assert {"model_calls", "input_tokens", "output_tokens", "seconds"} <= answer["usage"].keys()
    assert "task (data)" in conserje("trace", answer["run_id"]).out
    assert conserje("history", answer["conversation_id"], "--json").json[0]["answer"]["answer"] == answer["answer"]
    conserje("export", answer["run_id"], 1, tmp_path / "rows.csv")
    assert answer["citations"][0]["rows"][0][0] in (tmp_path / "rows.csv").read_text()


def test_plan_runs_and_stores_nothing(conserje):
    (task,) = conserje("plan", MAIL, "--json").json["tasks"]
    assert (task["specialist"], task["goal"], task["needs"]) == ("actions", MAIL, []) and task["reason"]
    assert conserje("approvals", "--json").json == conserje("history", "--json").json == []


def test_two_processes_approving_at_once_send_one_mail(conserje):
    (proposal,) = conserje("ask", MAIL, "--json").json["proposals"]
    assert conserje("outbox", "--json").json == []
    assert conserje("approve", proposal["id"], "--user", "manager@example.com").status == 1
    command = [sys.executable, "-m", "app.channels.cli", "approve", proposal["id"], "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [json.loads(process.communicate()[0])["state"] for process in processes] == ["done", "done"]
    assert [mail["to"] for mail in conserje("outbox", "--json").json] == [["manager@example.com"]]


def test_chat_edits_and_approves_at_its_prompt(conserje):
    ran = conserje("chat", typed=f"\n{MAIL}\nsubject=Ready\ny\n{MAIL}\nn\n")
    assert ran.status == 0 and "rejected" in ran.out
    assert [mail["subject"] for mail in conserje("outbox", "--json").json] == ["Ready"]


def test_the_switch_keeps_a_proposal_until_writes_are_back(conserje):
    (proposal,) = conserje("ask", MAIL, "--json").json["proposals"]
    conserje("writes", "off")
    assert conserje("approve", proposal["id"], "--json").json["error"]["code"] == "writes_off"
    assert conserje("writes", "on", "--json").json == {"writes": True}
    assert conserje("approve", proposal["id"], "--json").json["state"] == "done"


def test_a_dispute_is_answered_and_closed_by_its_group(conserje):
    run_id = conserje("ask", SPEND, "--json").json["run_id"]
    filed = conserje("dispute", run_id, "Too low", "--json").json["id"]
    finance = ("--user", "finance@example.com")
    assert [found["id"] for found in conserje("escalations", *finance, "--json").json] == [filed]
    conserje("escalations", *finance, "reply", filed, "It is right.")
    assert conserje("escalations", "close", filed, *finance, "--json").json["state"] == "closed"
    assert "It is right." in conserje("escalations").out


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["ask", ""], "invalid_input"),
        (["ask", "x" * 8001], "too_large"),
        (["ask", "hi", "--user", "nobody@example.com"], "unknown_user"),
        (["ask", "hi", "--conversation", "nope"], "not_found"),
        (["ask", "/nope"], "not_found"),
        (["approve", "nope"], "not_found"),
        (["trace", "\udcff"], "invalid_input"),
        (["purge"], "misconfigured"),
    ],
)
def test_bad_input_is_one_line(conserje, arguments, code):
    as_json, as_text = conserje(*arguments, "--json"), conserje(*arguments)
    assert (as_json.status, as_json.json["error"]["code"]) == (1, code)
    assert (as_text.status, as_text.out) == (1, "") and as_text.err.endswith(
        f"Error: {as_json.json['error']['message']}\n"
    )


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("CONSERJE_MODEL_URL", "http://127.0.0.1:{port}/v1"),
        ("CONSERJE_DATABASE_URL", "postgresql://me:secret@127.0.0.1:{port}/db"),
        ("CONSERJE_PROFILE", "huge"),
    ],
)
def test_a_bad_setting_is_named(conserje, monkeypatch, closed_port, setting, value):
    monkeypatch.setenv(setting, value.format(port=closed_port))
    ran = conserje("ask", SPEND, "--json")
    assert ran.status == 1 and setting in ran.json["error"]["message"] and "secret" not in ran.out + ran.err


def test_a_full_disk_is_named(conserje, monkeypatch):
    async def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("app.store.runs.Runs.begin", full)
    assert conserje("ask", SPEND, "--json").json["error"]["code"] == "disk_full"


def test_wrong_usage_exits_with_2(conserje):
    assert conserje("ask").status == conserje("nonsense").status == conserje("edit", "id", "no-equals").status == 2


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"pydantic", "asyncpg"}), (["approvals"], {"semantic_kernel", "openai", "numpy"})],
)
def test_quick_commands_leave_the_heavy_libraries_alone(conserje, arguments, unwanted):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "app.channels.cli", *arguments], capture_output=True, text=True
    )
    assert ran.returncode == 0 and not unwanted & {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
