import asyncio
from contextlib import AsyncExitStack

import asyncpg
import pytest

from app.jobs import Ask, Decide, Ticket, handling, worker
from app.jobs.tables import QUEUE
from plugins.base.errors import SignInRequired, Unavailable
from tests.server.scripts import ask, ending, events, ok, propose, refusal, submit
from tests.support.server import until
from tests.support.team import plan, task
from tests.team.scripts import MAIL, MAIL_TASK


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(worker, "MAX_BACKOFF_SECONDS", 0)
    monkeypatch.setattr(worker, "RECONNECT_SECONDS", 0.05)


def quicken(server):
    server.worker.heartbeat_seconds = 1


class Chat:
    """A channel that pushes, and that fails as it is told to."""

    def __init__(self):
        self.delivered, self.steps, self.refusals, self.outages = [], [], [], 0

    def join(self, server):
        self.server, server.jobs.channels["chat"] = server, self
        quicken(server)

    async def send(self, work, **ticket):
        await self.server.jobs.submit(work, Ticket(channel="chat", sender="elena", thread="1", **ticket))

    async def caller(self, job):
        if self.refusals:
            raise self.refusals.pop(0)
        return (await self.server.identities.of_address("employee@example.com")).caller

    async def progress(self, job, step):
        self.steps.append(step)

    async def deliver(self, job):
        if self.outages:
            self.outages -= 1
            await self.server.jobs.note(job, {"tried": True})
            raise ConnectionError
        self.delivered.append(job)


@pytest.fixture
def chat():
    return Chat()


async def test_progress_is_followed_from_any_replica_and_survives_a_reload(start, gate):
    one, other = await start(), await start()
    job = await submit(one.client)
    await gate.reached()
    conversation = ok(await other.client.get(f"/api/conversations/{job['conversation_id']}"))
    assert ([each["text"] for each in conversation["jobs"]], conversation["exchanges"]) == (["hola"], [])
    async with other.client.stream("GET", f"/api/jobs/{job['id']}/events") as stream:
        async for line in stream.aiter_lines():
            if "planning" in line:
                break

    gate.opened.set()
    *steps, (_, end) = await events(one.client, job)
    assert [step["activity"] for _, step in steps] == ["planning", "thinking"]
    assert (end["state"], end["answer"]["run_id"]) == ("done", job["id"])
    assert (await events(other.client, job, headers={"Last-Event-ID": "1"}))[:-1] == steps[1:]


async def test_a_conversation_keeps_its_order_while_others_go_on(start, gate):
    one, other = await start(), await start()
    first = await submit(one.client, "message 0")
    for n in range(1, 6):
        await submit((one, other)[n % 2].client, f"message {n}", conversation_id=first["conversation_id"])
    await submit(other.client, "elsewhere")
    await gate.reached(2)
    assert gate.waiting == 2

    gate.opened.set()
    await one.idle()
    runs = await one.harness.assistant.history(await one.harness.caller(), first["conversation_id"])
    assert [run.question for run in runs if run.answer] == [f"message {n}" for n in range(6)]


async def test_decisions_go_first_and_the_rest_in_order_of_arrival(start, chat, pool):
    site = await start(prepare=chat.join)
    site.server.drain()
    await until(lambda: asyncio.sleep(0, site.server.worker.stopped))
    jobs, question = site.server.jobs, Ask(text="hola")
    first, second, later, decision = (Ticket(channel="chat", sender="elena", thread=thread) for thread in "aabc")
    for ticket in (first, second, later):
        await jobs.submit(question, ticket)
    await jobs.submit(Decide(proposal_id="p", approve=True), decision)
    await pool.execute("UPDATE server.jobs SET state = 'done' WHERE id = $1", first.job_id)
    await jobs.ledger.close(await jobs.ledger.get(first.job_id))
    queued = [row[0].decode() for row in await pool.fetch(f"SELECT payload FROM {QUEUE} ORDER BY priority DESC, id")]
    assert queued == [ticket.job_id for ticket in (decision, first, second, later)]


async def test_stopping_ends_a_running_and_a_waiting_message(start, gate):
    one, other = await start(), await start()
    running = await submit(one.client)
    waiting, last = [await submit(one.client, conversation_id=running["conversation_id"]) for _ in range(2)]
    await gate.reached()
    assert refusal(await one.client.delete(f"/api/conversations/{running['conversation_id']}")) == (409, "conflict")
    for job in (waiting, running):
        ok(await other.client.post(f"/api/jobs/{job['id']}/stop"))
        assert (await ending(one.client, job))["state"] == "stopped"

    gate.opened.set()
    assert (await ending(one.client, last))["state"] == "done"
    assert ok(await one.client.post(f"/api/jobs/{last['id']}/stop"))["state"] == "done"
    exchanges = ok(await one.client.get(f"/api/conversations/{last['conversation_id']}"))["exchanges"]
    assert [each["error"] and each["error"]["code"] for each in exchanges] == ["stopped", "stopped", None]


async def test_a_stopped_run_leaves_no_card(site, gate):
    site.model.says("supervisor", plan(MAIL_TASK, task("data", "Spend"))).says("actions", MAIL).says("data", gate)
    job = await submit(site.client, "Mail ana@example.com, and find the spend")
    await until(site.harness.pending)
    ok(await site.client.post(f"/api/jobs/{job['id']}/stop"))
    assert (await ending(site.client, job))["state"] == "stopped"
    assert await site.harness.pending() == []


async def test_an_idempotency_key_gives_one_run(start, model):
    one, other = await start(), await start()

    def send(site, text="hola", **headers):
        return site.client.post("/api/ask", json={"text": text}, headers={"Idempotency-Key": "k", **headers})

    (run_id,) = {ok(response)["run_id"] for response in await asyncio.gather(*map(send, (one, other) * 2))}
    assert len(model.requests) == 1
    assert refusal(await send(one, "adiós")) == (409, "conflict")
    assert ok(await send(one, **{"X-Conserje-User": "hr@example.com"}))["run_id"] != run_id


async def test_shutdown_finishes_what_is_under_way(replica, gate):
    async with AsyncExitStack() as stack:
        site = await stack.enter_async_context(replica(drain_seconds=30))
        asking = asyncio.create_task(ask(site.client))
        await gate.reached()
        site.server.drain()
        assert refusal(await site.client.get("/readyz")) == (503, "unavailable")
        gate.opened.set()
        assert (await asking)["status"] == "answered"


async def test_what_a_shutdown_interrupts_is_answered_by_the_next_replica(replica, gate):
    async with replica() as first:
        job = await submit(first.client)
        await gate.reached()
    gate.opened.set()
    async with replica() as second:
        assert (await ending(second.client, job))["answer"]["status"] == "answered"


async def test_a_job_is_not_run_twice_when_its_heartbeat_is_late(start, gate, pool):
    one = await start()
    job = await submit(one.client)
    await gate.reached()
    await start()
    await pool.execute(f"UPDATE {QUEUE} SET status = 'queued', queue_manager_id = NULL")
    await until(
        lambda: pool.fetchval(f"SELECT max(attempts) FROM {QUEUE}") if gate.waiting == 1 else asyncio.sleep(0, 1)
    )
    gate.opened.set()
    assert (await ending(one.client, job))["state"] == "done"
    assert gate.waiting == 1


async def test_readiness_follows_the_database_and_work_resumes(start, gate, server_url, pool):
    site = await start(prepare=quicken)
    job, name = await submit(site.client), await pool.fetchval("SELECT current_database()")
    await gate.reached()
    admin = await asyncpg.connect(server_url)
    try:
        await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        await admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", name)
        for path in ("/readyz", "/api/approvals", "/api/approvals"):
            assert refusal(await site.client.get(path)) == (503, "unavailable")
        ok(await site.client.get("/healthz"))
    finally:
        await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        await admin.close()
    gate.opened.set()
    assert (await ending(site.client, job))["state"] == "done"
    ok(await site.client.get("/readyz"))


async def test_a_job_that_fell_off_the_queue_is_put_back(replica, gate, pool):
    async with replica() as first:
        job = await submit(first.client)
    await pool.execute(f"DELETE FROM {QUEUE}")
    gate.opened.set()
    async with replica() as second:
        assert (await ending(second.client, job))["state"] == "done"


async def test_a_job_that_keeps_killing_its_worker_is_given_up(replica, gate, pool):
    async with replica() as first:
        job = await submit(first.client)
    await pool.execute("UPDATE server.jobs SET attempts = $1", handling.WORK_ATTEMPTS)
    async with replica() as second:
        assert "given up" in (await ending(second.client, job))["error"]["message"]


async def test_a_failed_delivery_is_repeated_and_the_work_is_not(start, chat, model, post):
    site = await start(prepare=chat.join)
    proposal, chat.outages = await propose(site), 2
    await chat.send(Decide(proposal_id=proposal["id"], approve=True))
    await site.idle()
    chat.outages, calls = 2, len(model.requests)
    for _ in range(2):
        await chat.send(Ask(text="hola"), key="activity")
    await site.idle()

    decided, asked = chat.delivered
    assert (decided.decision.state, decided.notes, len(post.send.sent)) == ("done", {"tried": True}, 1)
    assert (asked.answer.status, len(model.requests)) == ("answered", calls + 1)


async def test_a_message_waits_for_sign_in_and_then_resumes(start, chat):
    site = await start(prepare=chat.join)
    chat.refusals = [Unavailable("Later."), SignInRequired("Sign in.")]
    await chat.send(Ask(text="hola"))
    await site.idle()
    assert [await site.server.jobs.resume("chat", sender) for sender in ("other", "elena", "elena")] == [0, 1, 0]
    await site.idle()
    refused, answered = chat.delivered
    assert (refused.error.code, answered.answer.status, answered.id) == ("sign_in_required", "answered", refused.id)


async def test_the_rate_limit_holds_across_replicas(start):
    one, other = [await start(requests_per_minute=3) for _ in range(2)]
    responses = await asyncio.gather(*(s.client.post("/api/jobs", json={"text": "hola"}) for s in (one, other) * 4))
    assert sorted(response.status_code for response in responses) == [202] * 3 + [429] * 5
    assert refusal(await other.client.get("/api/search?q=hotel")) == (429, "rate_limited")
    await ask(one.client_for("hr@example.com"))
    await one.server.resources.pool.execute("UPDATE server.rates SET since = since - interval '1 minute'")
    await ask(one.client)


async def test_token_caps_hold_across_replicas_and_deleted_conversations(start):
    probe = await start()
    spent = (await ask(probe.client))["usage"]["input_tokens"]
    probe.server.drain()
    one, other = [await start(user_daily_tokens=spent, daily_tokens=int(spent * 2.5)) for _ in range(2)]
    ok(await one.client.delete(f"/api/conversations/{ok(await one.client.get('/api/conversations'))[0]['id']}"))
    for path in ("/api/ask", "/api/plan"):
        assert refusal(await other.client.post(path, json={"text": "hola"})) == (429, "token_cap")

    await ask(one.client_for("hr@example.com"))
    await ask(other.client_for("finance@example.com"))
    refused = await one.client_for("manager@example.com").post("/api/ask", json={"text": "hola"})
    assert refusal(refused) == (429, "token_cap") and "The company" in refused.text


@pytest.mark.parametrize("cap", ["user_daily_tokens", "daily_tokens"])
@pytest.mark.parametrize(("reply", "status"), [(plan(reply="greeting"), 200), ("not a plan", 503)])
async def test_a_plans_tokens_count_even_when_it_fails(start, model, cap, reply, status):
    model.always("supervisor", reply)
    site = await start(**{cap: 1})
    assert (await site.client.post("/api/plan", json={"text": "hola"})).status_code == status
    for path in ("/api/plan", "/api/ask"):
        assert refusal(await site.client.post(path, json={"text": "hola"})) == (429, "token_cap")


async def test_a_plan_that_meets_a_limit_names_it(site):
    roster = site.server.assistant.roster
    object.__setattr__(roster, "limits", roster.limits.model_copy(update={"tokens": 1}))
    refused = await site.client.post("/api/plan", json={"text": "How much did Sales spend?"})
    assert refusal(refused) == (503, "unavailable") and "limit on tokens" in refused.text


async def test_a_full_queue_refuses_and_loses_nothing(start, gate):
    site = await start(max_queued=2)
    accepted = [await submit(site.client) for _ in range(2)]
    assert refusal(await site.client.post("/api/ask", json={"text": "hola"})) == (503, "overloaded")
    gate.opened.set()
    assert [(await ending(site.client, job))["state"] for job in accepted] == ["done", "done"]


async def test_a_duty_runs_on_one_replica_at_a_time_and_outlives_its_errors(start):
    at_once, seen = set(), []

    def schedule(server):
        async def duty():
            at_once.add(id(server))
            await asyncio.sleep(0.02)
            seen.append(len(at_once))
            at_once.discard(id(server))
            raise Unavailable("Not now.")

        server.every(0.005, "test", duty)

    for _ in range(2):
        await start(prepare=schedule)
    seen.clear()
    await until(lambda: asyncio.sleep(0, len(seen) > 15))
    assert set(seen) == {1}
