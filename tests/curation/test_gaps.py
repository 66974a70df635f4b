"""Which questions become gaps, and what an operator sees of them."""

from datetime import UTC, datetime, timedelta

import pytest

from app.curation.screening import name_words, without_names
from app.store import retention
from app.wiring.operations import Operations
from tests.curation.scripts import DOGS, FINANCE, HR, unanswered
from tests.page.scripts import citing
from tests.server.scripts import ask, ok, refusal
from tests.support.embedder import BilingualEmbedder
from tests.support.server import serving
from tests.support.team import call, plan, task

BICYCLES = "Where are bicycles kept?"


async def ask_about_dogs(site):
    return [await ask(site.client_for(email), unanswered(site.model, text)) for email, text in DOGS.items()]


async def counts(hr):
    return [gap["count"] for gap in ok(await hr.get("/api/gaps"))]


async def test_questions_are_grouped_by_meaning_and_name_nobody(site, hr):
    await ask(site.client, unanswered(site.model, f"{BICYCLES} For elena and Marta Ibáñez: employee@example.com"))
    answers = await ask_about_dogs(site)
    assert [(each["status"], each["proposals"]) for each in answers] == [("not_found", [])] * 3
    assert "without your name" in answers[0]["answer"] and "sin tu nombre" in answers[1]["answer"]
    reply = await hr.get("/api/gaps")
    dogs, bicycles = ok(reply)
    assert (dogs["count"], dogs["people"], dogs["examples"], bicycles["count"]) == (3, 3, [*DOGS.values()], 1)
    assert not [
        word for word in ("elena", "Marta", "Ibáñez", "@", "sample-", answers[0]["run_id"]) if word in reply.text
    ]

    ok(await hr.delete(f"/api/gaps/{dogs['id']}"))
    assert refusal(await hr.delete(f"/api/gaps/{dogs['id']}")) == (404, "not_found")
    assert await counts(hr) == [1]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Will I get a desk near Rosa?", "Will I get a desk near […]?"),
        ("can rosa quintana or ANA park here", "can […] or […] park here"),
        ("¿Puedo pintar la sala de rosa?", "¿Puedo pintar la sala de rosa?"),
        ("Call me on +34 600 123 456 about 1.250 € in 2026", "Call me on […] about 1.250 € in 2026"),
    ],
)
def test_names_are_blanked_and_plain_words_are_not(text, shown):
    assert without_names(text, name_words(["Will Smith", "Rosa Quintana"]), asker="Ana de la Fuente") == shown


async def test_only_a_plain_question_for_the_documents_becomes_one(site, hr, pool):
    model = site.model.always("documents", call("report", findings=[]))
    for text, planned in {
        "Where is the bicycle shed? My boss harasses me": plan(task("documents", BICYCLES)),
        "What did the bicycle shed cost?": plan(task("data", BICYCLES)),
        "Bicycles, and mail Félix": plan(task("documents", BICYCLES), task("actions", "Mail", writes=["send_mail"])),
        "Why is my salary lower than last month?": plan(task("documents", "Salary")),
        "¿Puedo pedir una excedencia?": plan(task("documents", "Excedencia")),
    }.items():
        model.says("supervisor", planned).always("data", call("decline")).always("actions", call("decline"))
        await ask(site.client, text)
    assert await counts(hr) == []
    assert [row["text"] for row in await pool.fetch("SELECT text FROM conserje.questions")] == ["", ""]


async def test_a_follow_up_is_kept_as_it_stands_alone(site, hr):
    site.model.says("supervisor", plan(task("documents", BICYCLES, follows=True)))
    site.model.says("documents", call("report", findings=[]))
    answer = await ask(site.client, "and bikes?")
    assert ok(await hr.get("/api/gaps"))[0]["question"] == answer["offer"]["text"] == BICYCLES


async def test_a_thumb_down_makes_one_for_as_long_as_it_stands(site, hr):
    question = "¿Cuál es el límite de hotel en viajes nacionales?"
    site.model.says("supervisor", plan(task("documents", question))).says("documents", citing("130 € por noche"))
    answer = await ask(site.client, question)
    assert (answer["status"], answer["offer"], await counts(hr)) == ("answered", None, [])
    for helpful, expected in ((False, [1]), (True, [])):
        rating = {"helpful": helpful, "comment": "A private remark"}
        ok(await site.client.post(f"/api/runs/{answer['run_id']}/feedback", json=rating))
        assert await counts(hr) == expected and "remark" not in (await hr.get("/api/gaps")).text


async def test_they_go_with_a_conversation_a_person_or_their_age(site, hr, pool):
    first, *_ = await ask_about_dogs(site)
    assert await counts(hr) == [3]
    ok(await site.client.delete(f"/api/conversations/{first['conversation_id']}"))
    await Operations(site.server.installation).erase("manager@example.com")
    assert [gap["examples"] for gap in ok(await hr.get("/api/gaps"))] == [[DOGS["itzel.montiel@example.com"]]]
    await retention.purge(pool, datetime.now(UTC) + timedelta(minutes=1))
    assert await pool.fetchval("SELECT count(*) FROM conserje.questions") == 0


async def test_another_embedder_groups_them_again(site, hr, resources):
    await ask_about_dogs(site)
    assert await counts(hr) == [3]
    resources.embedder = BilingualEmbedder("another", 200)
    async with serving(resources, site.model) as other:
        await ask_about_dogs(other)
        assert await counts(other.client_for(HR)) == [6]


async def test_the_setting_turns_it_off(resources, pool):
    async with serving(resources, share_gaps=False) as site:
        answer = await ask(site.client, unanswered(site.model, BICYCLES))
        assert "shared" not in answer["answer"] and answer["offer"]["group"] == "hr"
        assert await counts(site.client_for(HR)) == []
    assert await pool.fetchval("SELECT count(*) FROM conserje.questions") == 0


async def test_every_operators_route_refuses_everyone_else(site):
    paths = ok(await site.client.get("/openapi.json"))["paths"]
    areas = ("/api/gaps", "/api/answers", "/api/usage", "/api/writes", "/api/library")
    routes = [(verb, path.format(id="x")) for path in paths if path.startswith(areas) for verb in paths[path]]
    assert len(routes) == 13
    for client in (site.client, site.client_for(FINANCE)):
        for verb, path in routes:
            assert refusal(await client.request(verb, path, json={})) == (403, "forbidden"), path
