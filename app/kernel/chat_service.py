"""Semantic Kernel's chat service over any `ChatModel`. No filter sees a model call, so calls are metered here."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from jsonschema import Draft202012Validator
from pydantic import BaseModel, InstanceOf, ValidationError
from semantic_kernel.connectors.ai import PromptExecutionSettings
from semantic_kernel.connectors.ai.chat_completion_client_base import ChatCompletionClientBase
from semantic_kernel.contents import (
    AuthorRole,
    ChatHistory,
    ChatMessageContent,
    FunctionCallContent,
    FunctionResultContent,
)

from app.core.turn import TURN
from app.kernel.outages import complete_or_report
from app.kernel.task import ARGUMENTS, PLUGIN, RETRIES, complaint, current_task
from app.models.chat import REPLY_TOKENS, ChatModel, Completion, InvalidReply, Message, Offer, ToolCall, estimate
from app.models.strict import without_defaults
from app.settings.team import Profile
from app.telemetry.tracing import model_span
from plugins.base import Schema, schema_of

Shape = TypeVar("Shape", bound=BaseModel)

OPENINGS = 5
PLAIN_ODDS = 4.0
"""What a bare "true" is worth, from an endpoint that gives no probabilities."""


@dataclass(frozen=True)
class _Shaping:
    """Travels in a request's settings, and asks for one JSON value instead of a tool call."""

    agent: str
    shape: Offer
    parent: int | None

    def __deepcopy__(self, memo: object) -> Self:
        # Settings are copied for every call, and a schema is slow to copy.
        return self


class ChatService(ChatCompletionClientBase):
    """Offers tools natively or as a constrained JSON choice. Either way, an agent gets function calls back."""

    SUPPORTS_FUNCTION_CALLING: ClassVar[bool] = True
    model: InstanceOf[ChatModel]

    @classmethod
    def over(cls, model: ChatModel) -> "ChatService":
        return cls(ai_model_id="conserje", model=model)

    @property
    def profile(self) -> Profile:
        return self.model.profile

    async def shaped(
        self,
        shape: type[Shape],
        instructions: str,
        request: str,
        *,
        agent: str,
        schema: Schema | None = None,
        check: Callable[[Shape], str | None] = lambda _: None,
        parent: int | None = None,
    ) -> Shape:
        """Ask for one valid value. A reply that fails goes back with its exact error, and is never patched."""
        schema = schema or schema_of(shape)
        history = ChatHistory()
        history.add_system_message(instructions)
        history.add_user_message(request)
        settings = PromptExecutionSettings(shaping=_Shaping(agent, Offer(shape.__name__, "", schema), parent))
        for _ in range(RETRIES + 1):
            (reply,) = await self.get_chat_message_contents(history, settings)
            try:
                value = shape.model_validate(without_defaults(json.loads(reply.content), schema))
                if (problem := check(value)) is None:
                    return value
            except (ValueError, RecursionError) as error:
                problem = complaint(error) if isinstance(error, ValidationError) else f"Not valid JSON: {error}"
            TURN.get().board.add("rejection", "verifier", {"of": agent, "reason": problem}, [parent] if parent else [])
            history.add_assistant_message(reply.content)
            history.add_user_message(f"That reply was rejected. {problem} Reply again.")
        raise invalid_reply(agent)

    async def ask(
        self,
        instructions: str,
        examples: Sequence[tuple[str, Any]],
        request: str,
        schema: Schema,
        max_tokens: int,
        *,
        agent: str,
        parent: int | None = None,
        name: str = "Reply",
    ) -> Any:
        """One short question after worked examples. A reply that does not fit the schema is None, with no retry."""
        body = self.model.request(_after_examples(instructions, examples, request), shape=Offer(name, "", schema))
        reply = _parsed((await self._metered(body, agent, parent, max_tokens)).text)
        return reply if Draft202012Validator(schema).is_valid(reply) else None

    async def odds(
        self,
        instructions: str,
        examples: Sequence[tuple[str, Any]],
        request: str,
        *,
        agent: str,
        parent: int | None = None,
        name: str = "Reply",
    ) -> float:
        """The log-odds that the reply to a question is true. How sure a weak model is says more than its reply."""
        shape = Offer(name, "", {"type": "boolean"})
        body = self.model.request(_after_examples(instructions, examples, request), shape=shape)
        completion = await self._metered(body | {"logprobs": True, "top_logprobs": OPENINGS}, agent, parent, 1)
        if not (openings := completion.openings):
            return PLAIN_ODDS if _parsed(completion.text) is True else -PLAIN_ODDS
        least = min(openings.values())
        return openings.get("true", least) - openings.get("false", least)

    async def _inner_get_chat_message_contents(
        self, chat_history: ChatHistory, settings: PromptExecutionSettings
    ) -> list[ChatMessageContent]:
        messages = [wire for message in chat_history.messages for wire in _wire(message, self.profile)]
        if (shaping := settings.extension_data.get("shaping")) is None:
            return [await self._choose_tool(messages)]
        body = self.model.request(messages, shape=shaping.shape)
        completion = await self._metered(body, shaping.agent, shaping.parent)
        return [ChatMessageContent(role=AuthorRole.ASSISTANT, content=completion.text)]

    async def _choose_tool(self, messages: list[Message]) -> ChatMessageContent:
        progress = current_task()
        context = progress.context
        if progress.faults > RETRIES:
            raise invalid_reply(context.name)
        offers = progress.offer()
        if self.profile == "small":
            body = self.model.request(messages, shape=_choice(offers))
            completion = await self._metered(body, context.name, context.entry, progress.briefing.max_tokens)
            calls = _chosen(completion.text, offers, len(messages))
        else:
            completion = await self._metered(self.model.request(messages, tools=offers), context.name, context.entry)
            calls = completion.calls
        if not calls:
            return ChatMessageContent(role=AuthorRole.ASSISTANT, content=completion.text or "(empty)")
        for call in calls:
            if call.name not in context.tools:
                progress.lacks(call.name, call.arguments)
        return ChatMessageContent(role=AuthorRole.ASSISTANT, items=[_function_call(call) for call in calls])

    async def _metered(
        self, body: dict[str, Any], agent: str, parent: int | None, max_tokens: int | None = None
    ) -> Completion:
        turn = TURN.get()
        with turn.budget.setting_up():
            connection = await self.model.ready()
        turn.tell(agent, "thinking")
        started = time.monotonic()
        wanted = max_tokens or REPLY_TOKENS[self.profile]
        with turn.budget.model_call(estimate(body), wanted) as cap, model_span(agent, connection.model) as finish:
            completion = await complete_or_report(self.model, body, cap, turn)
            turn.budget.spend(completion.usage)
            finish(completion.usage)
        usage = completion.usage
        turn.board.add(
            "model_call",
            agent,
            {"model": connection.model, **usage.model_dump(exclude_defaults=True)},
            [parent] if parent else [],
            tokens=usage.input_tokens + usage.output_tokens,
            seconds=time.monotonic() - started,
        )
        return completion


def invalid_reply(agent: str) -> InvalidReply:
    return InvalidReply(
        f"The model gave {agent} {RETRIES + 1} invalid replies in a row. "
        "Use a stronger model, or set CONSERJE_PROFILE=small for one that cannot call tools."
    )


def flat_call(tool: str | None, arguments: Any) -> str:
    """A tool call as a small model writes it. The only tool on offer needs no name."""
    return _compact(({"tool": tool} if tool else {}) | (arguments if isinstance(arguments, dict) else {}))


def _after_examples(instructions: str, examples: Sequence[tuple[str, Any]], request: str) -> list[Message]:
    messages: list[Message] = [{"role": "system", "content": instructions}]
    for asked, answered in examples:
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": _compact(answered)}]
    return [*messages, {"role": "user", "content": request}]


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _choice(offers: Sequence[Offer]) -> Offer:
    if len(offers) == 1:
        return Offer(offers[0].name, "", {"type": "object", **offers[0].schema, "additionalProperties": False})
    options = [
        {
            "type": "object",
            "properties": {"tool": {"type": "string", "enum": [offer.name]}, **offer.schema["properties"]},
            "required": ["tool", *offer.schema.get("required", ())],
            "additionalProperties": False,
        }
        for offer in offers
    ]
    return Offer("tool_call", "", {"anyOf": options})


def _chosen(text: str, offers: Sequence[Offer], position: int) -> tuple[ToolCall, ...]:
    if not isinstance(choice := _parsed(text), dict):
        return ()
    tool = choice.pop("tool", offers[0].name if len(offers) == 1 else None)
    return (
        (ToolCall(f"call_{position}", tool, json.dumps(choice, ensure_ascii=False)),) if isinstance(tool, str) else ()
    )


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _function_call(call: ToolCall) -> FunctionCallContent:
    return FunctionCallContent(
        id=call.id, plugin_name=PLUGIN, function_name=call.name or "_", arguments={ARGUMENTS: call.arguments}
    )


def _wire(message: ChatMessageContent, profile: Profile) -> list[Message]:
    calls = [
        (item.id, item.function_name, item.to_kernel_arguments()[ARGUMENTS])
        for item in message.items
        if isinstance(item, FunctionCallContent)
    ]
    results = [(item.id, str(item.result)) for item in message.items if isinstance(item, FunctionResultContent)]
    if not calls and not results:
        return [{"role": message.role.value, "content": message.content}]
    if profile == "small":
        return [{"role": "assistant", "content": flat_call(name, _parsed(text))} for _, name, text in calls] + [
            {"role": "user", "content": text} for _, text in results
        ]
    if results:
        return [{"role": "tool", "tool_call_id": call_id, "content": text} for call_id, text in results]
    functions = [{"id": id_, "type": "function", "function": {"name": n, "arguments": text}} for id_, n, text in calls]
    return [{"role": "assistant", "content": None, "tool_calls": functions}]
