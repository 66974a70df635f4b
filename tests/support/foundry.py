"""A strict stand-in for Azure AI Foundry. It takes only Entra tokens, and refuses what a reasoning model would."""

import base64
import json

import httpx2
from aiohttp import web

from tests.support.embedder import WordEmbedder
from tests.support.team import Request, call, completion

SCOPE = "https://ai.azure.com/.default"
CHAT, EMBEDDING = "gpt-5.6-luna", "text-embedding-3-small"
MAX_PROPERTIES, MAX_DEPTH = 100, 5

_PARAMETERS = {"model", "messages", "tools", "tool_choice", "parallel_tool_calls", "response_format"}
_PARAMETERS |= {"max_completion_tokens", "reasoning_effort"}
_KEYWORDS = {"type", "description", "enum", "anyOf", "items", "properties", "required", "additionalProperties"}


class Refusal(Exception):
    def __init__(self, status, code, message="", param=None, **headers):
        error = {"code": code, "message": message, "param": param, "type": "invalid_request_error"}
        self.response = web.json_response({"error": error}, status=status, headers=headers)


def throttled(milliseconds):
    return Refusal(429, "429", "Rate limit reached.", **{"retry-after-ms": str(milliseconds), "retry-after": "60"})


def filtered():
    return Refusal(400, "content_filter", "The prompt triggered the content management policy.", "prompt")


def _require(condition, message, param):
    if not condition:
        raise Refusal(400, "invalid_request", message, param)


def _strict(schema, depth=0):
    """How many properties it has in all."""
    _require(set(schema) <= _KEYWORDS, f"Unsupported keywords {set(schema) - _KEYWORDS}.", "schema")
    _require(depth or schema.get("type") == "object", "The root must be an object.", "schema")
    inner = [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]
    properties = schema.get("properties", {})
    if schema.get("type") == "object":
        closed = schema.get("additionalProperties") is False and set(schema.get("required", ())) == set(properties)
        _require(closed and depth < MAX_DEPTH, "Every object must be closed, whole and shallow.", "schema")
    count = len(properties) + sum(_strict(one, depth + 1) for one in properties.values())
    count += sum(_strict(one, depth) for one in inner)
    _require(count <= MAX_PROPERTIES, "Too many properties.", "schema")
    return count


class Foundry:
    """`reply` is a function of a `Request` that gives what `ScriptedModel` would. `refusals` go first, one a call."""

    def __init__(self, tokens):
        self.tokens, self.deployments = tokens, {CHAT, EMBEDDING}
        self.requests, self.refusals, self.embedding_refusals, self.reply = [], [], [], ready

    def routes(self):
        return [web.post("/openai/v1/{operation:chat/completions|embeddings}", self._answer)]

    async def _answer(self, request):
        body = await request.json()
        try:
            if status := self.tokens.refusal(request, SCOPE):
                raise Refusal(status, "PermissionDenied")
            if body["model"] not in self.deployments:
                raise Refusal(404, "DeploymentNotFound")
            return await (self._embed if request.match_info["operation"] == "embeddings" else self._chat)(body)
        except Refusal as refusal:
            return refusal.response

    async def _chat(self, body):
        for name in body.keys() - _PARAMETERS:
            raise Refusal(400, "unsupported_parameter", f"Unsupported parameter: {name}.", name)
        reasons = body.get("reasoning_effort", "none") != "none"
        _require(not (reasons and "tools" in body), "Function tools need reasoning_effort none.", "reasoning_effort")
        forms = [tool["function"] for tool in body.get("tools", ())]
        forms += [body["response_format"]["json_schema"]] if "response_format" in body else []
        for form in forms:
            _require(form.get("strict"), "Only strict schemas are expected.", "strict")
            _strict(form.get("parameters") or form["schema"])
        self.requests.append(request := Request(body["model"], body))
        if self.refusals:
            raise self.refusals.pop(0)
        reply = self.reply(request)
        return web.json_response(reply.json() if isinstance(reply, httpx2.Response) else completion(reply, body))

    async def _embed(self, body):
        if self.embedding_refusals:
            raise self.embedding_refusals.pop(0)
        vectors = await WordEmbedder(size=1536).embed(body["input"])
        packed = body.get("encoding_format") == "base64"
        rows = (base64.b64encode(row.tobytes()).decode() if packed else row.tolist() for row in vectors)
        return web.json_response({"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)]})


def ready(request):
    """What `conserje doctor` asks for."""
    return call("ready", ready=True) if "tools" in request.body else json.dumps({"ready": True})
