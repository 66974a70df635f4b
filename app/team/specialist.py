"""A specialist: one agent with a kernel of its own, which works on each task on a fresh thread."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, InstanceOf
from semantic_kernel import Kernel
from semantic_kernel.agents import AgentResponseItem, ChatCompletionAgent, ChatHistoryAgentThread
from semantic_kernel.connectors.ai import FunctionChoiceBehavior, PromptExecutionSettings
from semantic_kernel.contents import AuthorRole, ChatMessageContent, StreamingChatMessageContent
from semantic_kernel.exceptions import KernelInvokeException
from semantic_kernel.filters import FilterTypes
from semantic_kernel.functions import KernelArguments, KernelFunction, kernel_function

from app.filters.audit import RESULT, record_call
from app.filters.gate import APPROVAL, Approval, Gate
from app.filters.limits import count_step, stop_when_finished
from app.models.service import ChatService, flat_call
from app.results import Proposal
from app.team.briefing import instructions, request
from app.team.contracts import Report
from app.team.desk import ARGUMENTS, DESK, PLUGIN, AnyTool, Desk, Fault
from app.team.drafting import Drafting
from app.team.reporting import closing_tools
from app.team.roster import Post
from app.team.turn import bound
from app.team.unmarked import Unmarked
from plugins.base import DECLINE, REPORT, Action, Outcome, Plugin, Receipt, Retry, Tool
from plugins.base.errors import Misconfigured

MAX_ROUNDS = 1000  # the budget ends a run long before this does

FLOOR: ContextVar[list[Report]] = ContextVar("floor")
"""The report of whoever the supervisor has just selected."""


class Signal(StreamingChatMessageContent):
    """A line of the group chat, which nobody reads or changes. The chat copies its transcript at every decision."""

    @classmethod
    def of(cls, name: str, content: str) -> Self:
        # Any other role makes the chat add a line of its own.
        return cls(role=AuthorRole.USER, choice_index=0, name=name, content=content)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self


class Member(ChatCompletionAgent):
    """A seat in the group chat."""

    async def invoke_stream(
        self, messages: object = None, **_: object
    ) -> AsyncIterator[AgentResponseItem[StreamingChatMessageContent]]:
        """Given the floor, ignore the broadcast transcript and say how the task ended. The report is on the board."""
        message: StreamingChatMessageContent = Signal.of(self.name, FLOOR.get()[-1].ending)
        yield AgentResponseItem(message=message, thread=ChatHistoryAgentThread())


@dataclass
class Toolbox:
    """A plugin, built when first needed, and the kernel that holds its tools and nothing else."""

    name: str
    post: Post
    build: Callable[[], Awaitable[Plugin | None]]
    service: ChatService
    drafting: Drafting
    colleagues: dict[str, str]
    plugin: Plugin | None = None
    tools: dict[str, AnyTool] = field(default_factory=dict)
    kernel: Kernel = field(default_factory=Kernel)
    _provided: Sequence[AnyTool] | None = None
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def open(self) -> None:
        async with self._lock:
            self.plugin = self.plugin or await self.build()
        provided = list(await self.plugin.tools()) if self.plugin else []
        if self._provided is None or list(map(id, provided)) != list(map(id, self._provided)):
            self.tools = self._listed(provided)
            self.kernel, self._provided = self._wired(self.tools), provided

    def _listed(self, provided: Sequence[AnyTool]) -> dict[str, AnyTool]:
        by_name = {tool.name: tool for tool in provided}
        listed: list[AnyTool] = []
        for name in self.post.tools:
            if (tool := by_name.get(name)) is None:
                raise Misconfigured(f"The team file gives {self.name} the tool {name!r}, which its plugin lacks.")
            if isinstance(tool, Action) and name in self.post.reads:
                raise Misconfigured(f"The team file marks {self.name}'s {name!r} as a read, but it writes.")
            listed.append(Unmarked(tool) if isinstance(tool, Tool) and name not in self.post.reads else tool)
        return {tool.name: tool for tool in (*listed, *closing_tools(self.service.profile, self.colleagues))}

    def _wired(self, tools: dict[str, AnyTool]) -> Kernel:
        kernel = Kernel(services=self.service)
        kernel.add_functions(PLUGIN, [_function(tool) for tool in tools.values()])
        gate = Gate(self.name, tools, (*self.post.reads, REPORT, DECLINE), self.drafting)
        for function_filter in (record_call, count_step, gate):  # outermost first
            kernel.add_filter(FilterTypes.FUNCTION_INVOCATION, function_filter)
        kernel.add_filter(FilterTypes.AUTO_FUNCTION_INVOCATION, stop_when_finished)
        return kernel


def _function(tool: AnyTool) -> KernelFunction:
    @kernel_function(name=tool.name, description=tool.description)
    async def run(request: Any) -> Any:
        if isinstance(tool, Action):
            return await tool.execute(request, APPROVAL.get().attempt)
        return await tool.run(request, DESK.get().job)

    return KernelFunction.from_method(run, PLUGIN)


class Specialist(Member):
    toolbox: InstanceOf[Toolbox] = None  # type: ignore[assignment]

    @classmethod
    def around(cls, toolbox: Toolbox) -> "Specialist":
        # No `instructions`: they are a template, in which a prompt's braces could call a function.
        specialist = cls(
            name=toolbox.name.rpartition(".")[2],
            description=toolbox.post.purpose,
            arguments=KernelArguments(settings=PromptExecutionSettings()),
            function_choice_behavior=FunctionChoiceBehavior.Auto(maximum_auto_invoke_attempts=MAX_ROUNDS),
        )
        specialist.toolbox = toolbox
        return specialist

    async def ready(self) -> None:
        await self.toolbox.open()
        self.kernel = self.toolbox.kernel

    async def call(self, tool: str, arguments: BaseModel) -> Outcome | None:
        """Code's own call, through the same filters as a model's."""
        desk = DESK.get()
        if tool not in desk.tools:
            raise Misconfigured(f"{desk.name} needs the tool {tool!r}. Add it to its tools in the team file.")
        result = await self._invoke(tool, arguments.model_dump_json(by_alias=True, exclude_unset=True))
        if desk.error:
            raise desk.error
        outcome: Outcome | Fault | Proposal = result.metadata[RESULT]
        if isinstance(outcome, Fault):
            return Retry(reason=outcome.reason)
        return None if isinstance(outcome, Proposal) else outcome

    async def decide(self, desk: Desk, feedback: str | None) -> None:
        """Let the model call tools until the task ends."""
        thread = ChatHistoryAgentThread()
        messages: list[str | ChatMessageContent] = [
            _said(AuthorRole.SYSTEM, instructions(self.toolbox.post, desk)),
            *_examples(desk),
            request(desk, feedback),
        ]
        while not desk.finished:
            await self.get_response(messages=messages, thread=thread)
            if not desk.finished:
                desk.faults += 1
                desk.turn.board.add("rejection", "verifier", {"reason": "The reply is not a tool call."}, [desk.entry])
                messages = ["That reply was rejected: it is not a valid call to one of your tools. Reply again."]

    async def carry_out(self, approval: Approval) -> Receipt:
        """Run an approved write through the same gate that held it."""
        with bound(APPROVAL, approval):
            try:
                result = await self._invoke(approval.proposal.tool, json.dumps(approval.proposal.arguments))
            except KernelInvokeException as error:
                raise (error.__cause__ or error) from None
        receipt: Receipt = result.value
        return receipt

    async def _invoke(self, tool: str, arguments: str) -> Any:
        given = KernelArguments()
        given[ARGUMENTS] = arguments
        return await self.kernel.invoke(plugin_name=PLUGIN, function_name=tool, arguments=given)


def _examples(desk: Desk) -> list[ChatMessageContent]:
    exchanges = desk.briefing.examples
    only = len(desk.briefing.offers or ()) == 1
    return [
        message
        for example in exchanges
        for message in (
            _said(AuthorRole.USER, example.request),
            _said(AuthorRole.ASSISTANT, flat_call(None if only else example.tool, example.arguments)),
        )
    ]


def _said(role: AuthorRole, text: str) -> ChatMessageContent:
    return ChatMessageContent(role=role, content=text)
