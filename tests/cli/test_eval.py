import json

import pytest

from app.evals.sandbox import Sandbox
from plugins.base.errors import Unavailable

SPEND = {"id": "spend", "text": "Total spend", "specialists": ["data"], "figures": ["SELECT sum(amount) FROM expenses"]}
MAIL = {
    "id": "mail",
    "text": "Email manager@example.com that <b>the report</b> is ready",
    "proposals": [{"tool": "send_mail", "arguments": {"to": ["manager@example.com"]}}],
}


@pytest.fixture
def evaluate(conserje, tmp_path):
    def evaluate(cases, *options):
        (tmp_path / "cases.jsonl").write_text("\ufeff" + "\r\n".join(map(json.dumps, cases)), encoding="utf-8")
        return conserje("eval", "--cases", tmp_path / "cases.jsonl", "--out", tmp_path / "out", "--json", *options)

    return evaluate


def test_it_scores_repeats_and_leaves_nothing_behind(conserje, evaluate):
    summary = evaluate([SPEND, MAIL], "--repeats", 2).json
    assert (summary["attempts"], summary["every_repeat"]) == ({"passed": 4, "of": 4}, {"passed": 2, "of": 2})
    assert summary["agents"]["supervisor"]["calls"] == 1 and summary["agents"]["actions"]["tokens"] > 0
    assert all(conserje(command, "--json").json == [] for command in ("approvals", "outbox", "history", "escalations"))


def test_a_regression_exits_with_1_and_the_report_shows_it_as_text(evaluate, tmp_path):
    evaluate([SPEND, MAIL])
    baseline = (tmp_path / "out" / "summary.json").rename(tmp_path / "baseline.json")
    assert evaluate([SPEND, MAIL], "--baseline", baseline).status == 0
    ran = evaluate([SPEND, MAIL | {"proposals": []}], "--baseline", baseline)
    assert (ran.status, ran.json["regressions"]) == (1, ["mail passed and now fails"])
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<svg" in report and "&lt;b&gt;the report" in report and "<b>" not in report


def test_an_interrupted_evaluation_resumes(evaluate, monkeypatch):
    converse, asked = Sandbox.converse, []

    async def flaky(self, caller, messages):
        asked.append(messages[-1])
        if len(asked) == 2:
            raise Unavailable("The model is down.")
        return await converse(self, caller, messages)

    monkeypatch.setattr(Sandbox, "converse", flaky)
    assert evaluate([SPEND, MAIL]).status == 1
    assert evaluate([SPEND, MAIL]).json["attempts"]["passed"] == 2
    assert asked == [SPEND["text"], MAIL["text"], MAIL["text"]]


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([SPEND, SPEND], "line 2: the id"),
        ([{"id": "x"}], "line 1: text"),
        ([SPEND | {"figures": ["SELECT 1, 2"]}], "one number"),
    ],
)
def test_a_bad_case_is_named(evaluate, cases, message):
    assert message in evaluate(cases).json["error"]["message"]


def test_a_thumbs_down_becomes_a_case(conserje, evaluate):
    conserje("rate", conserje("ask", "Total spend", "--json").json["run_id"], "--down", "--comment", "Wrong year")
    case = json.loads(conserje("eval", "feedback").out)
    assert (case["text"], case["note"]) == ("Total spend", "Wrong year")
    assert evaluate([case]).status == 0
