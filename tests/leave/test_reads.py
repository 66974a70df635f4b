"""Balances, states and absences. Today is Friday 11 December 2026."""

from app.local.sample.staff import employee, staff
from plugins.base import Denied, Employee, Question
from plugins.leave.contract import People
from plugins.leave.system import System
from tests.leave.conftest import COLLEAGUE, HR, MANAGER

BALANCE, CALENDAR = "leave_balance", "team_calendar"


async def test_a_balance_has_figures_and_words_for_others(talk):
    (finding,) = (await talk().call(BALANCE)).findings
    assert finding.for_others == "I have 17 days of holiday left in 2026."
    assert [figure.value for figure in finding.figures] == [17, 23, 3, 9, 0]
    assert "for 2027 is 23 days" in (await talk().call(BALANCE, year="el año que viene")).text
    assert "not loaded a balance for 2031" in (await talk().call(BALANCE, year=2031)).text


async def test_a_named_colleagues_balance_is_for_their_manager_and_hr(talk):
    for user in (MANAGER, HR):
        turn = await talk(user).call(BALANCE, person="Elena Navarro")
        assert "Elena Navarro's leave balance for 2026 is 17 days" in turn.text
    assert "do not have access" in (await talk(COLLEAGUE).call(BALANCE, person="Elena Navarro")).text
    assert isinstance((await talk(MANAGER).call(BALANCE, person="Zzyzx")).outcome, Question)


async def test_a_manager_gets_the_whole_team_ranked(talk):
    (finding,) = (await talk(MANAGER).call(BALANCE, team=True)).findings
    names, days = [row[0] for row in finding.table.rows], [figure.value for figure in finding.figures]
    assert set(names) == {person.name for person in staff() if person.manager == MANAGER}
    assert days == sorted(days, reverse=True)
    assert names[0] in finding.statement and finding.handles[0].label == names[0]


async def test_the_callers_own_balance_never_stands_in_for_the_teams(talk, monkeypatch):
    assert isinstance((await talk().call(BALANCE, team=True)).outcome, Denied)
    read = System.read

    async def lists_nobody(self, tool, *rest):
        return People(people=()) if tool == "find_people" else await read(self, tool, *rest)

    monkeypatch.setattr(System, "read", lists_nobody)
    assert "ask me by their name" in (await talk(MANAGER).call(BALANCE, team=True)).text


async def test_a_status_is_for_the_month_named(talk):
    assert "no such leave" in (await talk().call("leave_status", when="March")).text
    assert "October 2026" in (await talk().call("leave_status", when="October")).text
    assert "No leave request awaits" in (await talk().call("leave_status", to_decide=True)).text


async def test_the_calendar_looks_back_and_asks_about_a_season(talk):
    assert "1 December 2026" in (await talk().call(CALENDAR, when="1 December", past=True)).text
    assert isinstance((await talk().call(CALENDAR, when="Easter")).outcome, Question)


async def test_the_calendar_knows_my_manager_and_those_days(talk):
    conversation = talk(employee=Employee(manager=employee(MANAGER).name))
    assert "Marta Ibáñez" in (await conversation.call(CALENDAR, person="mi jefa")).text
    await conversation.call("check_leave", when="1 to 3 March")
    assert "1 March to Wednesday 3 March" in (await conversation.follow(CALENDAR, when="those days")).text


async def test_days_that_were_only_looked_at_are_not_requested_unasked(talk):
    conversation = talk()
    await conversation.call(CALENDAR, when="4 March")
    assert (await conversation.follow("request_leave")).options == ["on Thursday 4 March 2027"]


async def test_only_hr_sees_the_whole_company(talk):
    assert "in the company" in (await talk(HR).call(CALENDAR)).text
    assert "in your team" in (await talk(HR).call(CALENDAR, team=True)).text
    assert "in your team" in (await talk(MANAGER).call(CALENDAR)).text
