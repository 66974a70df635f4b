"""A company's own class of kernel functions, beginning with the manual's."""

import re
from pathlib import Path

import pytest

from app.store.audit import AuditTrail
from plugins.base.errors import Misconfigured
from tests.support.team import call, claim, plan, task
from tests.team.miniature import TEAM
from tests.team.scripts import HOTEL, QUOTE_HOTEL

MANUAL = (Path(__file__).parents[2] / "docs" / "python-plugin.md").read_text(encoding="utf-8")
CODE, TABLE = (re.search(rf"```{kind}\n(.*?)```", MANUAL, re.DOTALL)[1] for kind in ("python", "toml"))
HEAD = """
import datetime, functools, time
from datetime import date
from typing import Annotated
from pydantic import BaseModel
from semantic_kernel.functions import kernel_function
from plugins.sdk import Caller

class Visit(BaseModel):
    day: date
    guests: int = 1

class Own:
"""


@pytest.fixture
def lockers(make, tmp_path):
    (tmp_path / "lockers.py").write_text(CODE, encoding="utf-8")
    return make(extra=TABLE.replace('extends = "default"', ""))


@pytest.fixture
def own(make, tmp_path):
    def own(body, table='reads = ["f"]', plugin="calendar:Own"):
        # Named as a standard module is, which must not get in its way.
        (tmp_path / "calendar.py").write_text(HEAD + body, encoding="utf-8")
        return make(team=TEAM + f'[specialists.own]\npurpose = "Ours."\nplugin = "{plugin}"\n{table}\n')

    return own


async def free(team):
    team.model.says("supervisor", plan(task("lockers", "Which lockers are free?")))
    team.model.says("lockers", call("free_lockers"), lambda asked: report(re.search("Free lockers.*", asked.text)[0]))
    return await team.ask("Which lockers are free?")


def report(statement):
    return call("report", findings=[claim(statement)])


async def take(team, number):
    team.model.says("supervisor", plan(task("lockers", "Take it.", writes=["take_locker"])))
    team.model.says("lockers", call("take_locker", locker=str(number)))
    [card] = (await team.ask(f"I'll take locker {number}")).proposals
    return card


async def test_the_manuals_plugin_is_cited_held_audited_and_run_once(lockers, resources):
    assert len(CODE.splitlines()) < 30
    card = await take(lockers, 2)
    assert card.arguments == {"locker": 2} and "caller" not in str(lockers.model.shown("lockers")[0].tools)
    assert [(each.source, each.quote) for each in (await free(lockers)).citations] == [
        ("Locker register", "Free lockers: 2, 3.")
    ]
    for _ in range(2):
        assert (await lockers.approve(card)).receipt.summary == "Locker 2 is now Elena Navarro's."
    assert "Free lockers: 3." in (await free(lockers)).answer
    records = str(await resources.pool.fetch("SELECT * FROM audit"))
    assert "take_locker" in records and "free_lockers" in records and (await AuditTrail(resources.pool).verify()).valid


async def test_a_refusal_is_shown_as_written(lockers):
    decision = await lockers.approve(await take(lockers, 1))
    assert (decision.state, decision.problem) == ("failed", "Locker 1 is not free.")


async def test_a_model_parameter_arrives_typed_with_its_date_resolved(own):
    body = """
    @kernel_function
    async def f(self, visit: Visit, who: Caller) -> str:
        return f"{visit.day:%d/%m/%Y} {visit.guests + 1} {who.email}"
"""
    team = own(body, 'tools = ["f"]')
    team.model.says("supervisor", plan(task("own", "A visit.", writes=["f"])))
    team.model.says("own", call("f", day="3 May 2031", guests="two"))
    [card] = (await team.ask("A visit on 3 May 2031 for two")).proposals
    assert (await team.approve(card)).receipt.summary == "03/05/2031 3 employee@example.com"


async def test_a_wrapped_method_runs_with_the_real_caller_and_its_hidden_default(own):
    body = """
    @kernel_function
    @(lambda method: functools.wraps(method)(lambda *given, **named: method(*given, **named)))
    async def f(
        self, at: datetime.time, note: str | None, who: Caller | None = None,
        force: Annotated[bool, {"include_in_function_choices": False}] = False,
    ):
        return f"{at:%H:%M} {note} {who.email} {force}"
"""
    team = own(body, 'tools = ["f"]')
    team.model.says("supervisor", plan(task("own", "Do it.", writes=["f"]))).says("own", call("f", at="10:30"))
    [card] = (await team.ask("Do it at 10:30")).proposals
    assert set(team.model.shown("own")[0].tools["f"]["properties"]) == {"at", "note", "unsupported"}
    assert (await team.approve(card)).receipt.summary == "10:30 None employee@example.com False"


async def test_a_folder_may_be_called_as_one_of_ours(own, tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "mine.py").write_text(HEAD + "    @kernel_function\n    def f(self): ...", encoding="utf-8")
    assert [
        tool.name
        for tool in await (await own("    pass", plugin="plugins.mine:Own").installation.plugins.of("own")).tools()
    ] == ["f"]


FAULTS = ["raise KeyError('secret')", "time.sleep(3)", "next(iter(()))", "raise SystemExit"]


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_read_that_raises_or_hangs_leaves_a_partial_answer(own, fault):
    team = own(f"    @kernel_function\n    def f(self):\n        {fault}", 'reads = ["f"]\ntimeout = 0.2')
    team.model.says("supervisor", plan(task("own", "Ours?"), task("documents", "hotel limit")))
    team.model.says("own", call("f")).says("documents", QUOTE_HOTEL)
    answer = await team.ask("Ours, and the hotel limit?")
    assert answer.status == "partial" and answer.citations[0].quote in HOTEL
    assert "secret" not in answer.answer + "".join(request.text for request in team.model.requests)


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_write_that_raises_or_hangs_is_not_tried_again(own, fault, tmp_path):
    ran = tmp_path / "ran"
    body = f"    @kernel_function\n    def f(self):\n        with open({str(ran)!r}, 'a') as file: file.write('x')\n"
    team = own(f"{body}        {fault}", 'tools = ["f"]\ntimeout = 0.5')
    team.model.says("supervisor", plan(task("own", "Do it.", writes=["f"]))).says("own", call("f"))
    [card] = (await team.ask("Do it")).proposals
    assert [(await team.approve(card)).state for _ in range(2)] == ["unknown"] * 2 and ran.read_text() == "x"


@pytest.mark.parametrize(
    ("body", "plugin", "cause"),
    [
        ("    pass", "absent:Own", "No module named 'absent'"),
        ("    pass", "calendar:Other", "no attribute 'Other'"),
        ("    x = 1 / 0", "calendar:Own", r"ZeroDivisionError.*calendar\.py, line 14"),
        ("    def f(self): ...", "calendar:Own", "no method marked with @kernel_function"),
        ("    @kernel_function\n    def g(self): ...", "calendar:Own", "no function 'f'. It has: g"),
        ("    @kernel_function\n    def f(self, x): ...", "calendar:Own", "Own.f, the parameter 'x' has no type"),
        ("    @kernel_function\n    def f(self, *x: int): ...", "calendar:Own", "'x' must be a single one"),
        ("    @kernel_function\n    def f(self, x: memoryview): ...", "calendar:Own", "'x' cannot be described"),
        ("    @kernel_function\n    def f(self, x: dict[str, int]): ...", "calendar:Own", "without named fields"),
        ("    @kernel_function\n    def f(self, x: list[Caller]): ...", "calendar:Own", "say who is asking"),
    ],
)
async def test_a_faulty_plugin_stops_the_start_and_names_the_place(own, body, plugin, cause):
    with pytest.raises(Misconfigured, match=rf"specialists\.own\.plugin \({plugin}\).*{cause}"):
        await own(body, plugin=plugin).ask("hello")
