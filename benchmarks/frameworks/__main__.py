"""python -m benchmarks.frameworks PEERS_PYTHON    where that interpreter has this folder's requirements.txt."""

import asyncio
import base64
import json
import os
import re
import sys
import tempfile
from typing import Any

from aiohttp import web

from benchmarks.frameworks.timing import MONTHS, POLICY, SPEND, TURNS, WARM_UP
from tests.support.embedder import WordEmbedder
from tests.support.team import Call, call, claim, completion, plan, task

CALL_SECONDS = 0.2
ROUNDS = 3
PEERS = ("openai-agents", "agent-framework", "langgraph-supervisor")
NO_TELEMETRY = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "ENABLE_INSTRUMENTATION": "false",
    "AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true",
    "OTEL_SDK_DISABLED": "true",
}
TAXIS = "Los taxis y VTC se reembolsan hasta 40 € por trayecto."


def reply(body: dict[str, Any]) -> object:
    shape = body.get("response_format", {}).get("json_schema", {}).get("name")
    tools = {tool["function"]["name"]: tool["function"].get("parameters", {}) for tool in body.get("tools", ())}
    month = re.search(rf"(?:{'|'.join(MONTHS)}) de \d{{4}}", str(body["messages"][1:]))
    if shape == "Planning":
        return plan(
            task("documents", f"{POLICY}, para {month[0]}.", summary=True), task("data", f"{SPEND} {month[0]}?")
        )
    if shape == "Rulings":
        return {"rulings": [{"supported": True, "reason": ""}]}
    if "select" in tools:
        return call("metric", metrics=["spend"], filters=[{"said": "Ventas"}], periods=[month[0]])
    if "report" in tools:
        number = re.findall(r"^\[(\d+)\]", body["messages"][-1]["content"].partition(TAXIS)[0], re.MULTILINE)[-1]
        return call("report", findings=[claim("Cada taxi se paga hasta 40 €.", int(number), TAXIS)])
    called = {made["function"]["name"] for message in body["messages"] for made in message.get("tool_calls") or ()}
    # LangGraph's supervisor sees who has answered, and not its own handoffs.
    called |= {f"transfer_to_{message.get('name')}" for message in body["messages"]}
    calls = [Call(name, dict.fromkeys(tools[name].get("required", ()), "x")) for name in tools if name not in called]
    return calls or "Cada taxi se paga hasta 40 €, y Ventas gastó 87.070,46 €."


class Scripted:
    calls = 0

    async def chat(self, request: web.Request) -> web.Response:
        self.calls += 1
        body = await request.json()
        await asyncio.sleep(CALL_SECONDS)
        answer = completion(reply(body), {"max_tokens": 4000, **body})
        choice = answer["choices"][0]
        for index, made in enumerate(choice["message"].get("tool_calls", ())):
            made |= {"index": index, "id": f"call-{self.calls}-{index}"}
        answer["usage"]["total_tokens"] = sum(answer["usage"].values())
        answer |= {"id": f"r{self.calls}", "object": "chat.completion", "created": 1, "model": "m"}
        if not body.get("stream"):
            return web.json_response(answer)
        # Agent Framework streams from an agent used as a tool. One chunk is the least that it could be made to parse.
        choice["delta"], answer["object"] = choice.pop("message"), "chat.completion.chunk"
        return web.Response(text=f"data: {json.dumps(answer)}\n\ndata: [DONE]\n\n", content_type="text/event-stream")

    async def embeddings(self, request: web.Request) -> web.Response:
        body = await request.json()
        packed = body.get("encoding_format") == "base64"
        rows = (
            base64.b64encode(row).decode() if packed else row.tolist()
            for row in await WordEmbedder().embed(body["input"])
        )
        return web.json_response({"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)]})


async def output(*command: str, home: str) -> bytes:
    environment = os.environ | NO_TELEMETRY | {"CONSERJE_HOME": home}
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE, env=environment)
    return (await process.communicate())[0]


async def main(peers_python: str) -> None:
    server, application = Scripted(), web.Application()
    application.add_routes(
        [web.post("/v1/chat/completions", server.chat), web.post("/v1/embeddings", server.embeddings)]
    )
    await (runner := web.AppRunner(application)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    commands = {"conserje": [sys.executable, "-m", "benchmarks.frameworks.ours"]}
    commands |= {peer: [peers_python, "-W", "ignore", "-m", "benchmarks.frameworks.peers", peer] for peer in PEERS}
    results: dict[str, list[dict[str, float]]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as home:
        # Taking turns spreads the machine's noise over all of them.
        for name in list(commands) * ROUNDS:
            server.calls = 0
            measured = json.loads(await output(*commands[name], url, home=home))
            results[name].append(measured | {"calls": server.calls / (WARM_UP + TURNS)})
        await output(sys.executable, "-m", "app.channels.cli", "stop", home=home)
    await runner.cleanup()
    for name, rounds in results.items():
        wall, cpu, calls = (min(measured[key] for measured in rounds) for key in ("wall", "cpu", "calls"))
        print(f"{name:22} wall {wall:5.0f} ms   CPU {cpu:5.1f} ms   {calls:.0f} model calls")


asyncio.run(main(sys.argv[1]))
