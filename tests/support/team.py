"""Whole runs against a scripted model, which sits at the transport: the real client and the real agents are tested."""

import inspect
import json
from collections import defaultdict, deque
from dataclasses import dataclass

import httpx2
import openai

from app.kernel.task import current_task
from app.local.sample.staff import DEFAULT_USER
from app.models.chat import ChatModel, Connection
from app.wiring.installation import Installation
from app.wiring.models import Models

_ROLES = {
    "Planning": "supervisor",
    "Restatement": "supervisor",
    "FollowUp": "supervisor",
    "Opening": "writer",
    "ConditionRuling": "writer",
    "GeneralHelp": "writer",
    "WriterChoice": "writer",
    "Working": "writer",
    "Fact": "writer",
    "Rulings": "judge",
    "Critique": "critic",
}


@dataclass
class Call:
    """A tool call. It goes out natively or as constrained JSON, whichever was asked for."""

    tool: str
    arguments: dict


def call(tool, /, **arguments):
    return Call(tool, arguments)


def task(specialist, goal, **fields):
    return {"specialist": specialist, "goal": goal, "reason": "Scripted.", **fields}


def plan(*tasks, **fields):
    return {"tasks": list(tasks), **fields}


def restated(*requests):
    """A weak model's reading of a message: a request and its tool, for each thing asked."""
    return json.dumps([{"request": request, "tool": tool} for request, tool in requests])


def claim(statement, evidence=1, quote=None, status="verified"):
    """One finding of a large model's report. By default it is its own quote."""
    return {"statement": statement, "status": status, "support": [{"evidence": evidence, "quote": quote or statement}]}


@dataclass
class Request:
    agent: str
    body: dict
    inputs: tuple = ()
    """The findings that the plan handed to this specialist."""

    @property
    def text(self):
        """Everything that the model was shown, schemas apart."""
        return "\n".join(str(message["content"] or message.get("tool_calls")) for message in self.body["messages"])

    @property
    def shape(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def tools(self):
        """The offered tools' schemas, by name, in either profile."""
        if "tools" in self.body:
            return {tool["function"]["name"]: tool["function"]["parameters"] for tool in self.body["tools"]}
        if (name := self.body["response_format"]["json_schema"]["name"]) != "tool_call":
            return {name: self.shape}
        return {option["properties"]["tool"]["enum"][0]: option for option in self.shape["anyOf"]}


class ScriptedModel:
    """Replies by agent, in order. It records every request, and a call with no reply left fails the test.

    Agents are specialists by full name, `supervisor`, `writer`, `judge` and `critic`. A reply is a `call`, a list
    of them, a dict (sent as JSON), a string, an `httpx2.Response`, or a function of the `Request` that gives one.
    """

    def __init__(self):
        self.requests, self.unexpected = [], []
        self.replies, self.standing = defaultdict(deque), {}

    def says(self, agent, *replies):
        self.replies[agent].extend(replies)
        return self

    def always(self, agent, reply):
        """The reply when none is queued. The agent `*` stands for all."""
        self.standing[agent] = reply
        return self

    def shown(self, agent):
        return [request for request in self.requests if request.agent == agent]

    async def handle(self, http_request):
        body = json.loads(http_request.content)
        role = _ROLES.get(body.get("response_format", {}).get("json_schema", {}).get("name"))
        request = (
            Request(role, body)
            if role
            else Request(current_task().context.name, body, current_task().context.job.inputs)
        )
        self.requests.append(request)
        queued = self.replies[request.agent]
        reply = queued.popleft() if queued else self.standing.get(request.agent, self.standing.get("*"))
        if reply is None:
            self.unexpected.append(request)
            return httpx2.Response(400, json={"error": {"message": "unscripted"}})
        reply = reply(request) if callable(reply) else reply
        reply = await reply if inspect.isawaitable(reply) else reply
        return reply if isinstance(reply, httpx2.Response) else httpx2.Response(200, json=completion(reply, body))

    def models(self, profile):
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(self.handle))
        client = openai.AsyncOpenAI(base_url="http://127.0.0.1/v1", api_key="test", http_client=http, max_retries=0)

        async def connect():
            return Connection(client, "scripted")

        model = ChatModel(connect, profile)
        return Models(model, model, model)


def completion(reply, body):
    calls = [reply] if isinstance(reply, Call) else reply if isinstance(reply, list) else []
    message = {"role": "assistant", "content": None}
    if calls and "tools" in body:
        functions = ({"name": item.tool, "arguments": json.dumps(item.arguments)} for item in calls)
        message["tool_calls"] = [{"id": f"c{n}", "type": "function", "function": f} for n, f in enumerate(functions)]
    elif calls:
        message["content"] = json.dumps({"tool": calls[0].tool, **calls[0].arguments})
    else:
        message["content"] = reply if isinstance(reply, str) else json.dumps(reply)
    written = min(len(json.dumps(message)) // 4, body.get("max_tokens") or body["max_completion_tokens"])
    usage = {"prompt_tokens": len(json.dumps(body, ensure_ascii=False)) // 4, "completion_tokens": written}
    return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}


class Harness:
    """An installation over test resources. Two harnesses over the same resources are like two replicas.

    `team` is a team file; `plugins` replaces specialists' plugins by name. With the large profile, script the plan.
    """

    def __init__(self, resources, profile="large", *, team=None, plugins=None, model=None):
        if team:
            resources.settings = resources.settings.model_copy(update={"team": team})
        self.model = model or ScriptedModel()
        self.installation = Installation(resources, runtime=None)
        self.installation.models = self.model.models(profile)
        self.installation.plugins.built.update(plugins or {})
        self.assistant = self.installation.assistant

    async def caller(self, user=DEFAULT_USER):
        return await (await self.installation.people()).by_email(user)

    async def ask(self, text, conversation=None, *, user=DEFAULT_USER, **options):
        """`conversation` is an id or an earlier answer."""
        conversation_id = getattr(conversation, "conversation_id", conversation)
        try:
            return await self.assistant.ask(await self.caller(user), text, conversation_id, **options)
        finally:
            assert not self.model.unexpected, [(r.agent, r.text[-600:]) for r in self.model.unexpected]

    async def approve(self, proposal, *, user=DEFAULT_USER):
        return await self.assistant.decide(await self.caller(user), getattr(proposal, "id", proposal), True)

    async def reject(self, proposal, *, user=DEFAULT_USER):
        return await self.assistant.decide(await self.caller(user), getattr(proposal, "id", proposal), False)

    async def pending(self, user=DEFAULT_USER):
        return await self.assistant.approvals.open(await self.caller(user))

    async def trace(self, answer, *, user=DEFAULT_USER):
        return await self.assistant.archive.trace(await self.caller(user), answer.run_id)
