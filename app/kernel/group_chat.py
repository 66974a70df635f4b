"""One plan as a group chat: the supervisor selects who works next, members speak their reports, and it sums them up."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Protocol, Self, runtime_checkable

from opentelemetry.trace import NoOpTracerProvider
from pydantic import InstanceOf
from semantic_kernel.agents import (
    AgentResponseItem,
    BooleanResult,
    ChatCompletionAgent,
    ChatHistoryAgentThread,
    GroupChatManager,
    GroupChatOrchestration,
    MessageResult,
    StringResult,
)
from semantic_kernel.agents.runtime import InProcessRuntime
from semantic_kernel.contents import AuthorRole, ChatHistory, ChatMessageContent, StreamingChatMessageContent

from app.core.contracts import Report, Task
from app.core.turn import bound

Worker = Callable[[], Coroutine[None, None, Report]]


@runtime_checkable
class Agenda(Protocol):
    """A plan under way."""

    def ready(self) -> Iterator[tuple[Task, Worker]]:
        """Hand over each task that can now start, once."""

    def is_needed(self, task: Task) -> bool:
        """Whether another task waits for this one."""

    def accept(self, report: Report) -> None: ...

    def consolidated(self) -> Sequence[Report]: ...


class ReportMessage(StreamingChatMessageContent):
    """What is said in the chat: typed reports, and never what a specialist read or thought."""

    reports: tuple[InstanceOf[Report], ...] = ()

    @classmethod
    def of(cls, speaker: str, reports: Sequence[Report] = ()) -> Self:
        summary = "; ".join(f"{report.task.id}: {report.ending}" for report in reports)
        # Any other role makes the chat add a line of its own.
        message = cls(role=AuthorRole.USER, choice_index=0, name=speaker, content=summary)
        return message.model_copy(update={"reports": tuple(reports)})

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        # The chat copies its transcript at every decision, and reports are frozen.
        return self


@dataclass
class RunningTasks:
    """They are all children of one task group, because the runtime's own cancellation stops nothing in flight."""

    group: asyncio.TaskGroup
    ready: list[tuple[Task, Worker]] = field(default_factory=list)
    started: list[tuple[Task, asyncio.Task[Report]]] = field(default_factory=list)
    selected: asyncio.Task[Report] | None = None
    closed: bool = False

    @property
    def over(self) -> bool:
        return self.closed or not (self.ready or self.started)

    def start(self) -> None:
        self.started += [(task, self.group.create_task(work())) for task, work in self.ready]
        self.ready = []

    async def select(self, is_needed: Callable[[Task], bool]) -> Task:
        """First a task that others wait for, since its report sets them going. Otherwise, in the plan's order."""
        if len(needed := [work for task, work in self.started if is_needed(task)]) > 1:
            # A slow branch of the plan must not hold up a quick one.
            await asyncio.wait(needed, return_when=asyncio.FIRST_COMPLETED)
        chosen = min(self.started, key=lambda pair: (pair[1] not in needed, not pair[1].done()))
        self.started.remove(chosen)
        task, self.selected = chosen
        return task

    async def report(self) -> Report | None:
        """The selected task's, or None if the turn was stopped."""
        assert self.selected
        await asyncio.wait([self.selected])
        self.closed = self.closed or self.selected.cancelled() or self.selected.exception() is not None
        return None if self.closed else self.selected.result()


_RUNNING: ContextVar[RunningTasks] = ContextVar("running")


class Member(ChatCompletionAgent):
    """A seat in the chat. Every turn shares it, so it finds its task in the context of the turn's own runtime."""

    async def invoke_stream(
        self, messages: object = None, **_: object
    ) -> AsyncIterator[AgentResponseItem[StreamingChatMessageContent]]:
        """Finish the task that the supervisor selected, and report. The others' words are not shown to its model."""
        report = await _RUNNING.get().report()
        message: StreamingChatMessageContent = ReportMessage.of(self.name, [report] if report else [])
        yield AgentResponseItem(message=message, thread=ChatHistoryAgentThread())


class Supervisor(GroupChatManager):
    agenda: InstanceOf[Agenda]
    running: InstanceOf[RunningTasks]

    async def should_request_user_input(self, chat_history: ChatHistory) -> BooleanResult:
        return BooleanResult(result=False, reason="People answer and approve between runs.")

    async def should_terminate(self, chat_history: ChatHistory) -> BooleanResult:
        """Hear the latest report, and see whether it leaves anything to do."""
        latest = chat_history.messages[-1]
        for report in latest.reports if isinstance(latest, ReportMessage) else ():
            self.agenda.accept(report)
        self.running.ready += self.agenda.ready()
        return BooleanResult(result=self.running.over, reason="Every task that can run has reported.")

    async def select_next_agent(
        self, chat_history: ChatHistory, participant_descriptions: dict[str, str]
    ) -> StringResult:
        """Only one member speaks in a round, so the other tasks that are ready start now too, and report later."""
        self.running.start()
        task = await self.running.select(self.agenda.is_needed)
        return StringResult(result=task.specialist, reason=task.reason)

    async def filter_results(self, chat_history: ChatHistory) -> MessageResult:
        message = ReportMessage.of("supervisor", self.agenda.consolidated())
        return MessageResult(result=message, reason="In the plan's order, with what came of each handoff.")


async def hold(members: Iterable[Member], agenda: Agenda) -> Sequence[Report]:
    """Run the chat to its end, and return what the supervisor consolidated."""
    runtime = InProcessRuntime(tracer_provider=NoOpTracerProvider())
    running = RunningTasks(asyncio.TaskGroup())
    # Handlers run in the context that `start` captures, so a runtime must never outlive its turn.
    with bound(_RUNNING, running):
        runtime.start()
    try:
        async with running.group:
            supervisor = Supervisor(agenda=agenda, running=running)
            chat = GroupChatOrchestration[ChatMessageContent, ChatMessageContent](list(members), supervisor)
            try:
                summary = await (await chat.invoke(ReportMessage.of("supervisor"), runtime)).get()
            finally:
                running.closed = True
    finally:
        await runtime.stop_when_idle()
    assert isinstance(summary, ReportMessage)
    return summary.reports
