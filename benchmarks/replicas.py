"""Real `conserje serve` processes under load, one of which is killed: `python -m benchmarks.replicas`.

The sample's 200 employees each hold one conversation, half in Teams and half through the API, and never pause. Their
turns go round a policy question, a query for their own salary, and a mail that they approve twice. Everything outside
Conserje is a stand-in on loopback. It exits with 1 if a message, a write or a boundary was lost.
"""

import argparse
import asyncio
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import asyncpg
import httpx
import psutil
import pytest

from app.local.sample.staff import Employee, staff
from app.settings import Settings
from app.wiring.runtime import Runtime
from benchmarks.surroundings import KINDS, Surroundings, mark, marks, question
from tests.support.connector import Connector
from tests.support.issuer import CLIENT, TENANT, Issuer, running_issuer

COMMAND = sys.executable, "-m", "app.channels.cli"
PATIENCE_SECONDS = 300
READINGS = 10


@dataclass
class Replica:
    process: asyncio.subprocess.Process
    url: str
    megabytes: list[int] = field(default_factory=list)

    @classmethod
    async def start(cls, stack: AsyncExitStack, environment: dict[str, str]) -> "Replica":
        arguments = *COMMAND, "serve", "--port", "0", "--json"
        process = await asyncio.create_subprocess_exec(*arguments, env=environment, stdout=subprocess.PIPE)
        stack.push_async_callback(process.wait)
        stack.callback(lambda: process.returncode is None and process.terminate())
        assert process.stdout
        replica = cls(process, json.loads(await process.stdout.readuntil(b"\n}"))["url"])
        async with httpx.AsyncClient(trust_env=False, timeout=PATIENCE_SECONDS) as client:
            while (await client.get(f"{replica.url}/readyz")).json().get("warming", True):  # noqa: ASYNC110
                await asyncio.sleep(0.5)
        return replica


@dataclass
class Load:
    replicas: list[Replica]
    turns: int
    answered: int = 0
    acknowledgements: list[float] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)
    outcomes: dict[str, str] = field(default_factory=dict)
    """Of each mail, by its mark."""
    faults: list[str] = field(default_factory=list)

    def count(self, began: float) -> None:
        self.answered += 1
        self.waits.append(time.monotonic() - began)
        if self.answered % max(self.turns // READINGS, 1) == 0:
            for replica in self.replicas:
                replica.megabytes.append(psutil.Process(replica.process.pid).memory_info().rss // 10**6)
            print(f"{self.answered} turns, MB: {[each.megabytes[-1] for each in self.replicas]}", file=sys.stderr)
        if self.answered == self.turns // 2 and len(self.replicas) > 1:
            self.replicas.pop().process.kill()


@dataclass
class Person:
    """One conversation. It picks a replica at random for each request, and repeats one that was cut off."""

    employee: Employee
    load: Load
    client: httpx.AsyncClient

    async def post(self, path: str, **options: Any) -> httpx.Response:
        began = time.monotonic()
        while True:
            try:
                response = await self.client.post(random.choice(self.load.replicas).url + path, **options)
                break
            except (httpx.NetworkError, httpx.RemoteProtocolError):
                assert time.monotonic() - began < PATIENCE_SECONDS, "No replica answers."
                await asyncio.sleep(0.05)
        if path == "/api/messages":
            self.load.acknowledgements.append(time.monotonic() - began)
        return response.raise_for_status()

    async def converse(self, turns: int) -> None:
        await asyncio.sleep(random.random() * 2)
        for turn in range(turns):
            began, kind = time.monotonic(), KINDS[(turn + self.employee.number) % len(KINDS)]
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await self.take_turn(kind, mark(self.employee.number, turn, kind))
            except (AssertionError, TimeoutError, httpx.HTTPError) as error:
                self.load.faults.append(f"{self.employee.email}, turn {turn}, {kind}: {error!r}"[:600])
                return print(self.load.faults[-1], file=sys.stderr)
            self.load.count(began)

    async def take_turn(self, kind: str, marked: str) -> None:
        raise NotImplementedError

    def check(self, shown: str) -> None:
        """Whatever they are shown carries only their own marks and, unless they are in HR, only their own salary."""
        assert {number for number, _, _ in marks(shown)} <= {self.employee.number}, "another's words"
        paid = set(re.findall(r"paid:([\w.]+)", shown))
        assert "hr" in self.employee.groups or paid <= {self.employee.email.partition("@")[0]}, "another's salary"


class OnTheApi(Person):
    conversation: str | None = None

    async def take_turn(self, kind: str, marked: str) -> None:
        body = {"text": question(kind, marked), "conversation_id": self.conversation}
        response = await self.post("/api/ask", json=body, headers={"Idempotency-Key": marked})
        answer = response.json()
        self.conversation = answer["conversation_id"]
        self.check(response.text)
        assert answer["proposals" if kind == "mail" else "citations"], answer["answer"]
        for proposal in answer["proposals"]:
            clicks = [self.post(f"/api/approvals/{proposal['id']}/approve") for _ in range(2)]
            self.load.outcomes[marked] = (await asyncio.gather(*clicks))[0].json()["state"]


class InTeams(Person):
    user: Any = None

    async def take_turn(self, kind: str, marked: str) -> None:
        posted = self.user.chat.posted
        known = len(posted)
        await self.user.say(question(kind, marked), bot=self)
        while not (replies := [message for message in posted[known:] if _answers(message, kind, marked)]):  # noqa: ASYNC110
            await asyncio.sleep(0.25)
        self.check(" ".join(message.shown for message in posted[known:]))
        if kind == "mail":
            card = replies[0].card
            await asyncio.gather(*(self.user.click(replies[0], "approve", card=card, bot=self) for _ in range(2)))
            self.load.outcomes[marked] = "approved"


def _answers(message: Any, kind: str, marked: str) -> bool:
    if kind == "mail":
        return bool(message.card) and marked in message.shown and "approve" in message.verbs
    return "paid:" in message.shown if kind == "data" else bool(message.citations) and "paid:" not in message.shown


def _people(stack: AsyncExitStack, load: Load, issuer: Issuer, teams: Connector, count: int) -> list[Person]:
    people: list[Person] = []
    for employee in staff()[:count]:
        client = httpx.AsyncClient(timeout=None, trust_env=False, verify=False)
        stack.push_async_callback(client.aclose)
        if employee.number % 2:
            client.headers["Authorization"] = f"Bearer {issuer.token(employee.email)}"
            people.append(OnTheApi(employee, load, client))
        else:
            people.append(person := InTeams(employee, load, client))
            person.user = teams.user(issuer.object_id(employee.email), Surroundings.graph_token(employee.email))
    return people


async def _audit(url: str, load: Load, outside: Surroundings) -> dict[str, Any]:
    """What the database and the mail service say happened."""
    database = await asyncpg.connect(url)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while await database.fetchval("SELECT count(*) FROM server.jobs WHERE NOT closed"):  # noqa: ASYNC110
                await asyncio.sleep(0.5)
        jobs = await database.fetch("SELECT work ->> 'kind' AS kind, state, attempts FROM server.jobs")
        proposals = await database.fetch("SELECT arguments ->> 'subject' AS subject, state FROM conserje.proposals")
    finally:
        await database.close()
    sent = Counter(subject for _, subject in outside.graph.effects)
    questions = Counter(job["state"] for job in jobs if job["kind"] == "ask")
    load.faults += [f"{subject} was sent {times} times" for subject, times in sent.items() if times > 1]
    load.faults += [
        f"{p['subject']} was not sent" for p in proposals if p["state"] == "done" and not sent[p["subject"]]
    ]
    load.faults += [f"{count} accepted messages ended {state}" for state, count in questions.items() if state != "done"]
    return {
        "accepted": questions.total(),
        "jobs_taken_over": sum(job["attempts"] > 1 for job in jobs),
        "mails_approved": len(load.outcomes),
        "mails_sent": sent.total(),
        "proposals": Counter(proposal["state"] for proposal in proposals),
    }


def _percentiles(seconds: list[float]) -> dict[str, float]:
    ordered = sorted(seconds) or [0]
    return {f"p{p}": round(ordered[(len(ordered) - 1) * p // 100], 3) for p in (50, 99, 100)}


async def measure(conversations: int, turns: int, replicas: int) -> dict[str, Any]:
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        issuer = stack.enter_context(running_issuer(home, stack.enter_context(pytest.MonkeyPatch.context())))
        teams = await stack.enter_async_context(Connector(tenant_id=TENANT, app_id=CLIENT))
        outside = await stack.enter_async_context(Surroundings(issuer))
        settings = {**issuer.settings, **teams.settings, **outside.settings, "home": str(home / "home")}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("CONSERJE_")}
        environment |= {f"CONSERJE_{name.upper()}": value for name, value in settings.items()}
        local = Settings(home=home / "home", database_url=None)
        environment["CONSERJE_CACHE"] = str(local.cache)
        stack.callback(subprocess.run, [*COMMAND, "stop"], env=environment, stdout=subprocess.DEVNULL)
        url = await (await stack.enter_async_context(Runtime(local))).database_url()
        environment["CONSERJE_DATABASE_URL"] = url
        started = await asyncio.gather(*(Replica.start(stack, environment) for _ in range(replicas)))

        load, began = Load(list(started), turns - turns % conversations), time.monotonic()
        people = _people(stack, load, issuer, teams, conversations)
        await asyncio.gather(*(person.converse(turns // conversations) for person in people))
        seconds, processor = time.monotonic() - began, psutil.Process(started[0].process.pid).cpu_times()
        return {
            "answered": load.answered,
            **await _audit(url, load, outside),
            "seconds": round(seconds),
            "survivor_cpu_seconds": round(processor.user + processor.system),
            "load_average": round(os.getloadavg()[0], 1),
            "turn_seconds": _percentiles(load.waits),
            "teams_acknowledgement_seconds": _percentiles(load.acknowledgements),
            "megabytes": [replica.megabytes for replica in started],
            "faults": [*load.faults, *teams.violations][:20],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, choices=range(1, 201), default=200, metavar="1-200")
    parser.add_argument("--turns", type=int, default=2000, help="In all.")
    parser.add_argument("--replicas", type=int, choices=range(1, 9), default=2, help="One alone is not killed.")
    report = asyncio.run(measure(**vars(parser.parse_args())))
    print(json.dumps(report))
    sys.exit(bool(report["faults"]))


if __name__ == "__main__":
    main()
