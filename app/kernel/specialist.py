"""A specialist: one agent with a kernel of its own, which works on each task on a fresh thread."""

import json
from typing import Any

from pydantic import BaseModel, InstanceOf
from semantic_kernel.agents import ChatHistoryAgentThread
from semantic_kernel.connectors.ai import FunctionChoiceBehavior, PromptExecutionSettings
from semantic_kernel.contents import AuthorRole, ChatMessageContent
from semantic_kernel.exceptions import KernelInvokeException
from semantic_kernel.functions import KernelArguments

from app.core.results import Proposal
from app.core.turn import bound
from app.kernel.briefing import instructions, request
from app.kernel.chat_service import flat_call
from app.kernel.filters.results import RESULT
from app.kernel.group_chat import Member
from app.kernel.task import ARGUMENTS, MODE, PLUGIN, ApprovedWrite, Fault, Result, TaskState, current_task
from app.kernel.toolbox import Toolbox
from plugins.base import Outcome, Proposed, Receipt, Retry
from plugins.base.errors import Misconfigured

MAX_ROUNDS = 1000  # the budget ends a run long before this does


class Specialist(Member):
    toolbox: InstanceOf[Toolbox] = None  # type: ignore[assignment]

    @classmethod
    def around(cls, toolbox: Toolbox) -> "Specialist":
        # No `instructions`: they are a template, in which a prompt's braces could call a function.
        specialist = cls(
            name=toolbox.name.rpartition(".")[2],
            description=toolbox.config.purpose,
            arguments=KernelArguments(settings=PromptExecutionSettings()),
            function_choice_behavior=FunctionChoiceBehavior.Auto(maximum_auto_invoke_attempts=MAX_ROUNDS),
        )
        specialist.toolbox = toolbox
        return specialist

    async def ready(self) -> None:
        await self.toolbox.open()
        self.kernel = self.toolbox.kernel

    async def call(self, tool: str, arguments: BaseModel) -> Outcome:
        """Code's own call, through the same filters as a model's."""
        progress = current_task()
        if tool not in progress.context.tools:
            raise Misconfigured(
                f"{progress.context.name} needs the tool {tool!r}. Add it to its tools in the team file."
            )
        result = await self._invoke(tool, arguments.model_dump_json(by_alias=True, exclude_unset=True))
        if progress.error:
            raise progress.error
        outcome: Result = result.metadata[RESULT]
        if isinstance(outcome, Fault):
            return Retry(reason=outcome.reason)
        return Proposed() if isinstance(outcome, Proposal) else outcome

    async def decide(self, progress: TaskState, feedback: str | None) -> None:
        """Let the model call tools until the task ends."""
        thread = ChatHistoryAgentThread()
        messages: list[str | ChatMessageContent] = [
            _said(AuthorRole.SYSTEM, instructions(self.toolbox.config, progress)),
            *_examples(progress),
            request(progress, feedback),
        ]
        while not progress.finished:
            await self.get_response(messages=messages, thread=thread)
            if not progress.finished:
                progress.reject_reply()
                messages = ["That reply was rejected: it is not a valid call to one of your tools. Reply again."]

    async def carry_out(self, approval: ApprovedWrite) -> Receipt:
        """Run an approved write through the same gate that held it."""
        with bound(MODE, approval):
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


def _examples(progress: TaskState) -> list[ChatMessageContent]:
    exchanges = progress.briefing.examples
    only = len(progress.briefing.offers or ()) == 1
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
