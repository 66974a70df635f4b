"""A chat model behind an OpenAI-compatible endpoint: embedded, on a URL, or in Foundry."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import openai

from app.core.results import Usage
from app.models.strict import strict
from app.settings.team import Profile
from plugins.base import Schema
from plugins.base.errors import ConserjeError, Misconfigured, TooLarge, Unavailable

Message = dict[str, Any]
REPLY_TOKENS: dict[Profile, int] = {"small": 200, "large": 4000}
CHARACTERS_PER_TOKEN = 2.5  # low on purpose: the estimate guards a limit


class InvalidReply(ConserjeError):
    code = "invalid_model_reply"


class ContentFiltered(ConserjeError):
    code = "content_filter"

    def __init__(self, message: str, results: object = None) -> None:
        super().__init__(message)
        verdicts = results.items() if isinstance(results, dict) else ()
        self.categories = {name for name, verdict in verdicts if isinstance(verdict, dict) and verdict.get("filtered")}
        """As Azure names them, such as `self_harm`."""


@dataclass(frozen=True)
class Offer:
    name: str
    description: str
    schema: Schema


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Completion:
    text: str
    calls: tuple[ToolCall, ...]
    usage: Usage
    openings: Mapping[str, float] = field(default_factory=dict)
    """The likeliest first tokens with their log-probabilities, if they were asked for and the endpoint gives them."""


@dataclass(frozen=True)
class Prices:
    """Per million tokens."""

    input: float
    output: float
    cached: float | None = None

    def of(self, usage: Usage) -> float:
        cached = usage.cached_tokens * (self.input if self.cached is None else self.cached)
        fresh = (usage.input_tokens - usage.cached_tokens) * self.input
        return (fresh + cached + usage.output_tokens * self.output) / 1e6


@dataclass(frozen=True)
class Connection:
    client: openai.AsyncOpenAI
    model: str


@dataclass
class ChatModel:
    connect: Callable[[], Awaitable[Connection]]
    """Asked on first use, and again after a lost connection: an embedded server may have moved."""
    profile: Profile
    reasoning_effort: str | None = None
    """Set for a reasoning model, which refuses a temperature. `default` sends no effort either."""
    prices: Prices | None = None
    _connection: Connection | None = field(default=None, repr=False)

    async def ready(self) -> Connection:
        self._connection = self._connection or await self.connect()
        return self._connection

    def request(
        self, messages: Sequence[Message], *, tools: Sequence[Offer] = (), shape: Offer | None = None
    ) -> dict[str, Any]:
        body: dict[str, Any] = {"messages": list(messages)}
        if tools:
            functions = (
                {"name": tool.name, "description": tool.description, **_parameters(tool.schema)} for tool in tools
            )
            body["tools"] = [{"type": "function", "function": function} for function in functions]
            # Strict schemas are not promised for parallel calls.
            body |= {"tool_choice": "required", "parallel_tool_calls": False}
        if shape:
            # A grammar can enforce the bounds that a provider's strict mode refuses.
            small = self.profile == "small"
            form = {"name": shape.name, "strict": not small, "schema": shape.schema if small else strict(shape.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        return body

    async def complete(self, body: dict[str, Any], max_tokens: int) -> Completion:
        try:
            try:
                return self._read(await self._post(body, max_tokens), body)
            except openai.APIConnectionError as error:
                stale, self._connection = self._connection, None
                if isinstance(error, openai.APITimeoutError) or await self.ready() == stale:
                    raise
                return self._read(await self._post(body, max_tokens), body)
        except openai.OpenAIError as error:
            raise _explained(error) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InvalidReply(
                "The model's endpoint did not answer with a chat completion. Check that CONSERJE_MODEL_URL ends in /v1."
            ) from error

    async def _post(self, body: dict[str, Any], max_tokens: int) -> Any:
        connection = await self.ready()
        tuning: dict[str, Any] = {"temperature": 0, "max_tokens": max_tokens}
        if self.reasoning_effort:
            tuning = {"max_completion_tokens": max_tokens}
            if self.reasoning_effort != "default":
                tuning["reasoning_effort"] = self.reasoning_effort
        # The typed `create` spends more CPU on checking its own arguments than the rest of a turn does.
        return await connection.client.post(
            "/chat/completions", body={"model": connection.model, **body, **tuning}, cast_to=object
        )

    def _read(self, reply: Any, body: dict[str, Any]) -> Completion:
        choice = reply["choices"][0]
        message = choice.get("message") or {}
        if choice.get("finish_reason") == "content_filter" or message.get("refusal"):
            raise ContentFiltered("The model's provider filtered the reply.", choice.get("content_filter_results"))
        calls = tuple(
            ToolCall(str(call.get("id") or f"call_{n}"), str(call["function"]["name"]), _json(call["function"]))
            for n, call in enumerate(message.get("tool_calls") or ())
        )
        text = str(message.get("content") or "")
        counts = reply.get("usage") or {}
        usage = Usage(
            input_tokens=counts["prompt_tokens"] if "prompt_tokens" in counts else estimate(body),
            cached_tokens=(counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
            output_tokens=counts.get("completion_tokens", int(len(str(message)) / CHARACTERS_PER_TOKEN)),
        )
        if self.prices:
            usage = usage.model_copy(update={"cost": self.prices.of(usage)})
        first, *_ = (choice.get("logprobs") or {}).get("content") or [{}]
        openings = {each["token"]: each["logprob"] for each in first.get("top_logprobs", ())}
        return Completion(text, calls, usage, openings)


def estimate(body: dict[str, Any]) -> int:
    return int(len(json.dumps(body, ensure_ascii=False)) / CHARACTERS_PER_TOKEN)


def _parameters(schema: Schema) -> dict[str, Any]:
    try:
        return {"strict": True, "parameters": strict(schema)}
    except ValueError:
        return {"parameters": schema}


def _json(function: dict[str, Any]) -> str:
    arguments = function.get("arguments") or "{}"
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _explained(error: openai.OpenAIError) -> ConserjeError:
    if isinstance(error, openai.APIConnectionError):
        url = error.request.url
        place = f"{url.host}:{url.port}" if url.port else url.host
        return Unavailable(f"The model at {place} does not answer. Check that it is running, and CONSERJE_MODEL_URL.")
    if not isinstance(error, openai.APIStatusError):
        return Unavailable(f"The model could not be called ({type(error).__name__}). Run `conserje doctor`.")
    status = error.status_code
    if error.code == "content_filter":
        inner = error.body.get("innererror") if isinstance(error.body, dict) else None
        results = inner.get("content_filter_result") if isinstance(inner, dict) else None
        return ContentFiltered("The model's provider filtered the request.", results)
    if error.code == "context_length_exceeded" or error.type == "exceed_context_size_error":
        return TooLarge("The request is too long for this model. Ask something shorter.")
    if status == 429:
        return Unavailable("The model is throttled (HTTP 429). Try again shortly, or raise its quota.")
    if status in (401, 403):
        return Misconfigured(
            f"The model refused our credentials (HTTP {status}). Check CONSERJE_MODEL_KEY or, in Foundry, "
            "the role Cognitive Services OpenAI User."
        )
    if status == 404:
        return Misconfigured("The endpoint has no such model (HTTP 404). Check CONSERJE_MODEL and CONSERJE_MODEL_URL.")
    if status < 500:
        about = f", about {error.param!r}" if error.param else ""
        return Misconfigured(
            f"The model refused the request (HTTP {status}{about}). "
            "Check CONSERJE_PROFILE and CONSERJE_REASONING_EFFORT."
        )
    return Unavailable(f"The model's server failed (HTTP {status}). Try again shortly.")
