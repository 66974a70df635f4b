"""Where leave, the calendar and notifications meet, on the sample company."""

from datetime import UTC, datetime

import pytest

from tests.server.scripts import ask, ok, refusal
from tests.support.server import serving
from tests.support.team import Harness, call, plan, task

ENGLISH, SPANISH = {"Accept-Language": "en-GB,en"}, {"Accept-Language": "es"}


@pytest.fixture
async def site(resources):
    resources.clock = lambda: datetime(2027, 3, 24, 8, tzinfo=UTC)
    async with serving(resources) as site:
        site.model.always("documents", call("decline"))
        yield site


async def card(site, specialist, tool, text, **draft):
    site.model.says("supervisor", plan(task(specialist, text, writes=[tool]))).says(specialist, call(tool, **draft))
    return (await ask(site.client, text))["proposals"][0]


async def approved(site, proposal):
    return ok(await site.client.post(f"/api/approvals/{proposal['id']}/approve"))


async def test_a_request_awaits_its_manager_alone_until_it_is_decided_and_warns_meetings_meanwhile(site):
    async def warnings(day):
        draft = {"attendees": ["Rosa"], "day": day, "time": "10"}
        meeting = await card(site, "actions", "create_event", f"Book a meeting with Rosa on {day} at 10", **draft)
        return meeting["preview"]["warnings"]

    leave = await card(site, "leave", "request_leave", "Request my leave for 7 to 9 June", when="7 to 9 June")
    refused = await site.client.post(
        f"/api/approvals/{leave['id']}/edit", json={"changes": {"half": "morning"}}, headers=SPANISH
    )
    assert refused.json()["error"]["plain"]["es"] == "Un medio día tiene que empezar y acabar el mismo día."
    request = f"/api/requests/leave-{(await approved(site, leave))['receipt']['reference']}"
    assert await warnings("8 June") == ["You have asked for leave on Tue 8 Jun 2027."]
    assert (await warnings("12 October"))[0].startswith("Tue 12 Oct 2027 is a public holiday")

    manager = site.client_for("manager@example.com")
    assert "requests leave" in ok(await manager.get("/api/notifications", headers=ENGLISH))[0]["text"]
    assert "pide vacaciones" in ok(await manager.get("/api/notifications"))[0]["text"]
    for outsider in (site.client, site.client_for("finance@example.com")):
        assert refusal(await outsider.post(f"{request}/approve")) == (404, "not_found")
    assert refusal(await manager.post(f"{request}/approve", json={"comment": "x" * 501})) == (400, "invalid_input")
    assert ok(await manager.post(f"{request}/approve", json={"comment": "Enjoy"}))["state"] == "done"
    assert refusal(await manager.post(f"{request}/reject")) == (404, "not_found")
    assert ok(await manager.get("/api/conversations")) == ok(await manager.get("/api/approvals")) == []
    assert await warnings("8 June") == ["You are on leave on Tue 8 Jun 2027."]
    assert await warnings("10 June") == []


async def test_local_attendees_are_told_and_an_edit_can_be_sent_twice(site):
    draft = {
        "attendees": ["Rosa"],
        "day": "14 October",
        "time": "10",
        "subject": "Offsite",
        "unsupported": ["catering"],
    }
    first = await card(site, "actions", "create_event", "Meet with Rosa on 14 October at 10, with catering", **draft)
    edit, changes = f"/api/approvals/{first['id']}/edit", {"changes": {"body": "Bring ideas."}}
    edited = ok(await site.client.post(edit, json=changes))
    assert ok(await site.client.post(edit, json=changes)) == edited
    assert "catering" in edited["preview"]["warnings"][0]
    assert refusal(await site.client.post(edit, json={"changes": {"body": "Other"}})) == (409, "conflict")
    await approved(site, edited)
    await approved(site, await card(site, "actions", "cancel_event", "Cancel the offsite", about="offsite"))
    news = ok(await site.client_for("hr@example.com").get("/api/notifications", headers=ENGLISH))
    assert [one["text"].partition(" “")[0] for one in news] == [
        "Elena Navarro has cancelled",
        "Elena Navarro invites you to",
    ]
    assert [memory["subject"] for memory in ok(await site.client.get("/api/memory"))] == ["Offsite", "Offsite"]


async def test_figures_say_when_they_are_partial_and_show_no_codes_or_sql(site):
    query = {"query": "SELECT count(*) FROM expenses"}
    clients = (site.client, site.client_for("finance@example.com"))
    assert [ok(await client.post("/api/sql", json=query))["partial"] for client in clients] == [True, False]

    question = "¿Cuál es el gasto por estado de este año?"
    site.model.says("supervisor", plan(task("data", question)))
    site.model.says("data", call("metric", metrics=["spend"], periods=["este año"], by=["status"]))
    rows = (await ask(site.client, question))["findings"][0]["table"]["rows"]
    assert {status for status, _ in rows} - {"pagado"} == {"abierto", "aprobado"}

    site.model.says("supervisor", plan(task("data", "The largest negative expense")))
    site.model.always("data", call("select", sql="SELECT max(amount) FROM expenses WHERE amount < -1e9"))
    answer = await ask(clients[1], "What is the largest negative expense?")
    assert answer["status"] == "not_found" and "SELECT" not in answer["answer"]


async def test_a_home_that_held_the_sample_can_switch_its_figures_and_leave_off(resources):
    await Harness(resources).caller()
    resources.settings = resources.settings.model_copy(update={"sample": False})
    team = Harness(resources)
    assert set(team.assistant.roster.specialists) == {"documents", "actions", "escalations"}
    assert await team.assistant.awaiting(await team.caller("manager@example.com")) == []


async def test_sorting_out_time_off_offers_each_part_on_its_own_card(site):
    text = "I'm off 31 May to 7 June, the last only in the morning, sort it all out"
    site.model.says("supervisor", plan(task("/time_off", text)))
    site.model.says("leave", call("request_leave", when="31 May to 7 June", half="ends_midday"))
    answer = await ask(site.client, text)
    leave, block, reply, *meetings = cards = answer["proposals"]
    assert [one["tool"] for one in cards] == ["request_leave", "create_event", "set_auto_reply", *["respond_event"] * 2]
    assert leave["arguments"]["ends_midday"] and reply["arguments"]["ends_midday"]
    assert (block["arguments"]["start"], block["arguments"]["end"]) == (
        "2027-05-31T00:00:00+02:00",
        "2027-06-07T14:00:00+02:00",
    )
    assert "Cuentas de México" in answer["answer"]
    ok(await site.client.post(f"/api/approvals/{meetings[1]['id']}/reject"))
    assert [(await approved(site, one))["state"] for one in cards[:-1]] == ["done"] * 4
    events = ok(await site.client.get("/api/calendar?start=2027-05-31&days=8"))
    assert [one["start"][:10] for one in events if "semanal" in one["subject"]] == ["2027-06-07"]


async def test_time_off_waits_for_its_dates_and_follows_them(site):
    text = "I'm off on 28 June, sort it all out"
    site.model.says("supervisor", plan(task("/time_off", text))).says("leave", call("request_leave", first="28 June"))
    question = await ask(site.client, text)
    assert question["proposals"] == []
    answer = await ask(site.client, "1", conversation_id=question["conversation_id"])
    assert [one["tool"] for one in answer["proposals"]] == ["request_leave", "create_event", "set_auto_reply"]
    assert answer["proposals"][1]["arguments"]["all_day"] and "no invitation to answer" in answer["answer"]


async def test_a_table_of_an_answer_goes_as_a_file(site):
    text = "Send Rosa this year's spend by category as an attachment"
    mailing = task("actions", text, writes=["send_mail"], needs=[1], shares=[1])
    site.model.says("supervisor", plan(task("data", "Spend by category this year"), mailing))
    site.model.says("data", call("metric", metrics=["spend"], periods=["this year"], by=["category"]))
    site.model.says("actions", call("send_mail", to=["Rosa"], attach=True))
    answer = await ask(site.client, text)
    await approved(site, answer["proposals"][0])
    received = ok(await site.client_for("hr@example.com").get("/api/inbox"))[-1]
    [file] = received["attachments"]
    assert file["table"] == answer["findings"][0]["table"] and " | " not in received["body"]
