"""A specialist's plugin, built when first needed, and the kernel that holds its tools and nothing else."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from semantic_kernel import Kernel
from semantic_kernel.filters import FilterTypes
from semantic_kernel.functions import KernelFunction, kernel_function

from app.core.roster import SpecialistConfig
from app.kernel.chat_service import ChatService
from app.kernel.closing import closing_tools
from app.kernel.filters.audit import record_call
from app.kernel.filters.gate import Gate
from app.kernel.filters.limits import count_step, stop_when_finished
from app.kernel.filters.results import take_result
from app.kernel.proposing import Drafting
from app.kernel.task import MODE, PLUGIN, AnyTool, ApprovedWrite, current_task
from app.kernel.unmarked import Unmarked
from plugins.base import DECLINE, REPORT, Action, Plugin, Tool
from plugins.base.errors import Misconfigured


@dataclass
class Toolbox:
    name: str
    config: SpecialistConfig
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
        for name in self.config.tools:
            if (tool := by_name.get(name)) is None:
                raise Misconfigured(f"The team file gives {self.name} the tool {name!r}, which its plugin lacks.")
            if isinstance(tool, Action) and name in self.config.reads:
                raise Misconfigured(f"The team file marks {self.name}'s {name!r} as a read, but it writes.")
            listed.append(Unmarked(tool) if isinstance(tool, Tool) and name not in self.config.reads else tool)
        return {tool.name: tool for tool in (*listed, *closing_tools(self.service.profile, self.colleagues))}

    def _wired(self, tools: dict[str, AnyTool]) -> Kernel:
        kernel = Kernel(services=self.service)
        kernel.add_functions(PLUGIN, [_function(tool) for tool in tools.values()])
        gate = Gate(self.name, tools, (*self.config.reads, REPORT, DECLINE), self.drafting)
        for function_filter in (take_result, record_call, count_step, gate):  # outermost first
            kernel.add_filter(FilterTypes.FUNCTION_INVOCATION, function_filter)
        kernel.add_filter(FilterTypes.AUTO_FUNCTION_INVOCATION, stop_when_finished)
        return kernel


def _function(tool: AnyTool) -> KernelFunction:
    """The kernel coerces arguments after its filters have seen them, so it is given one, which the gate validates."""

    @kernel_function(name=tool.name, description=tool.description)
    async def run(request: Any) -> Any:
        if isinstance(tool, Tool):
            return await tool.run(request, current_task().context.job)
        approved = MODE.get()
        assert isinstance(approved, ApprovedWrite), "The gate lets nothing else reach a write."
        return await tool.execute(request, approved.attempt)

    return KernelFunction.from_method(run, PLUGIN)
