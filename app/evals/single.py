"""The baseline: one agent with every tool and one prompt, on the same model, catalog, search, verifier and gate.

It exists for comparison. It cannot serve employees, since what it reads could steer what it writes.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from app.core.roster import Roster, SpecialistConfig
from app.evals.sandbox import Sandbox
from app.kernel.task import AnyTool
from app.wiring.models import Models
from app.wiring.plugins import Plugins
from plugins.base import Briefing, Call, Denied, Foreign, Job, NotFound, Outcome, Plugin, Seen, Stated, Tool, schema_of

NAME = "agent"
_OPENING = "You are an employee's assistant. Use your tools for every part of the request, then call report."


class _Everything(Plugin):
    def __init__(self, tools: Sequence[AnyTool], data: Plugin | None) -> None:
        self._tools, self._data = [_open_ended(tool) if isinstance(tool, Tool) else tool for tool in tools], data

    async def tools(self) -> Sequence[AnyTool]:
        return self._tools

    async def begin(self, job: Job, call: Call) -> Briefing:
        """The catalog and the relevant tables, as the data specialist would be shown them."""
        shown = self._data and await self._data.begin(replace(job, autonomy="high"), _no_call)
        background, request = (shown.background, shown.request) if isinstance(shown, Briefing) else ("", None)
        return Briefing(background=background, request="\n".join(filter(None, [*job.words[:-1], request or job.goal])))


async def _no_call(tool: str, arguments: BaseModel) -> Outcome:
    return NotFound()


def _open_ended(tool: Tool[Any]) -> Tool[Any]:
    """One tool's result must not end a request that has other parts."""

    async def run(arguments: BaseModel, job: Job) -> Outcome:
        match outcome := await tool.run(arguments, job):
            case Stated():
                return outcome.model_copy(update={"final": False})
            case NotFound(reason=reason) | Denied(reason=reason) if reason:
                return Seen(evidence=(), note=reason)
            case NotFound() | Foreign():
                return Seen(evidence=(), note="Nothing found.")
            case _:
                return outcome

    return replace(tool, run=run)


async def single_agent(plugins: Plugins, models: Models) -> Sandbox:
    configs = plugins.roster.configs()
    built = {name: plugin for name in configs if (plugin := await plugins.of(name))}
    tools = {t.name: t for name, plugin in built.items() for t in await plugin.tools() if t.name in configs[name].tools}
    prompt = "\n\n".join([_OPENING, *(config.instructions for config in configs.values())])
    config = SpecialistConfig(
        purpose="Everything.",
        instructions=prompt,
        small_instructions="\n".join(
            [_OPENING, "Reply with one tool call, as JSON.", *map(_taught, tools.values()), _CLOSING]
        ),
        tools=tuple(tools),
        reads=tuple(dict.fromkeys(tool for config in configs.values() for tool in config.reads)),
        folder=next(iter(configs.values())).folder,
    )
    roster = Roster(specialists={NAME: config}, limits=plugins.roster.limits)
    data = next((plugin for name, plugin in built.items() if configs[name].plugin == "data"), None)
    everything = Plugins(plugins.resources, roster, {NAME: _Everything(list(tools.values()), data)})
    sandbox = Sandbox(roster, everything, models, planned=False)
    # The employee's profile comes from the directory's specialist, which this roster lacks.
    sandbox.runner = replace(sandbox.runner, employee=plugins.employee)
    return sandbox


def _taught(tool: AnyTool) -> str:
    """A small model sees no schemas."""
    call = {"tool": tool.name} | dict.fromkeys(schema_of(tool.arguments)["properties"], "...")
    return f"{json.dumps(call)} {tool.description}"


_CLOSING = """{"tool": "report", "evidence": [1]} Finish, naming the numbered evidence that answers the request.
{"tool": "decline"} Finish, when no tool can help."""
