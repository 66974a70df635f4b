"""What the replicas of `benchmarks.replicas` call: a scripted model, an embedder and Microsoft Graph, on one port."""

import asyncio
import base64
import re
from datetime import UTC, datetime
from typing import Any, Self

from aiohttp import web

from app.local.sample.office import seed
from plugins.office.entra import SCOPES
from tests.support.embedder import WordEmbedder
from tests.support.entra import graph_token
from tests.support.graph import ROUTES, Graph
from tests.support.issuer import Issuer
from tests.support.team import Request, call, claim, completion, plan, task

MODEL_SECONDS = 0.2
KINDS = ("documents", "data", "mail")
SALARIES = """SELECT 'paid:' || split_part(e.email, '@', 1) AS who, s.amount
              FROM salaries s JOIN employees e ON e.id = s.employee_id"""

# Marks are spelt in letters, because the plugins would read digits as dates and amounts.
_SPELT, _READ = str.maketrans("0123456789", "bcdfghjklm"), str.maketrans("bcdfghjklm", "0123456789")
_QUESTIONS = {
    "documents": "¿Cuál es el límite de hotel en Lisboa? ({})",
    "data": "Show the raw rows of salaries and employees {}",
    "mail": "Mail manager@example.com about {}",
}


def mark(employee: int, turn: int, kind: str) -> str:
    return f"zq{employee}x{turn}x{KINDS.index(kind)}z".translate(_SPELT)


def marks(text: str) -> list[tuple[int, int, str]]:
    found = re.findall(r"zq(\d+)x(\d+)x(\d)z", text.translate(_READ))
    return [(int(employee), int(turn), KINDS[int(kind)]) for employee, turn, kind in found]


def question(kind: str, marked: str) -> str:
    return _QUESTIONS[kind].format(marked)


def reply(request: Request) -> Any:
    if "tools" not in request.body:
        employee, turn, kind = max(marks(request.text))
        goal = question(kind, mark(employee, turn, kind))
        return plan(task("actions", goal, writes=["send_mail"]) if kind == "mail" else task(kind, goal))
    if "send_mail" in request.tools:
        marked = mark(*max(marks(request.text)))
        return call("send_mail", to=["manager@example.com"], subject=marked, body="It is ready.")
    if "select" in request.tools:
        return call("select", sql=SALARIES)
    row = re.search(r"^.*Lisboa.*€.*$", request.text, re.MULTILINE)
    number = re.findall(r"^\[(\d+)\]", request.text[: row.end()], re.MULTILINE)[-1] if row else 1
    return call("report", findings=[claim(row[0], int(number))] if row else [])


class Surroundings:
    def __init__(self, issuer: Issuer) -> None:
        self.issuer, self.graph, self.embedder = issuer, Graph(), WordEmbedder()

    async def __aenter__(self) -> Self:
        await seed(self.graph, datetime.now(UTC))
        application = web.Application()
        application.router.add_post("/v1/chat/completions", self._complete)
        application.router.add_post("/v1/embeddings", self._embed)
        for path in ("me", "me/transitiveMemberOf"):
            application.router.add_get(f"/v1.0/{path}", self._identify)
        for method, path, step, scope in ROUTES:
            application.router.add_route(method, f"/v1.0/{path}", self.graph.handler(step, scope))
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.settings = {"model_url": f"{url}/v1", "embedding_url": f"{url}/v1", "graph_url": f"{url}/v1.0"}
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    @staticmethod
    def graph_token(email: str) -> str:
        return str(graph_token(email, SCOPES))

    async def _complete(self, request: web.Request) -> web.Response:
        body = await request.json()
        await asyncio.sleep(MODEL_SECONDS)
        return web.json_response(completion(reply(Request("", body)), body))

    async def _embed(self, request: web.Request) -> web.Response:
        body = await request.json()
        packed = body.get("encoding_format") == "base64"
        vectors = await self.embedder.embed(body["input"])
        data = [base64.b64encode(vector.tobytes()).decode() if packed else vector.tolist() for vector in vectors]
        return web.json_response({"data": [{"index": n, "embedding": each} for n, each in enumerate(data)]})

    async def _identify(self, request: web.Request) -> web.Response:
        status, body = self.issuer.answer(request.path, {}, request.headers["Authorization"].removeprefix("Bearer "))
        return web.json_response(body, status=status)
