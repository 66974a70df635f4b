"""Standing in for a plugin's first step: by the help that is written for it, or else by narrowing its own briefing."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from app.core.contracts import ENTITLEMENT
from app.kernel.closing import Quotes
from app.kernel.task import TaskContext
from app.kernel.toolbox import Toolbox
from app.small.drafts import form, request
from app.small.work import Work
from plugins.base import DECLINE, REPORT, Action, Briefing, Call, Outcome, Plugin

HELPED = ("documents", "data", "office", "leave", "mcp", "escalations")


def help_for(plugin: Plugin | None, function: str) -> Callable[..., Awaitable[Any]] | None:
    """Each module is imported only when its plugin is in use."""
    top, _, rest = type(plugin).__module__.partition(".")
    name = rest.partition(".")[0]
    return getattr(import_module(f"app.small.{name}"), function, None) if top == "plugins" and name in HELPED else None


class Coach:
    async def begin(self, context: TaskContext, toolbox: Toolbox, call: Call) -> Briefing | Outcome:
        work = _work(context, toolbox, call)
        begin = help_for(work.plugin, "begin")
        opening: Briefing | Outcome = await (begin(work) if begin else work.plugin.begin(context.job, call))
        if not isinstance(opening, Briefing):
            return opening
        if context.task.optional:
            # Nobody asked for this, so only what code is sure of is worth showing.
            return await call(REPORT, Quotes(evidence=[]))
        return self.brief(context, toolbox, opening)

    def brief(self, context: TaskContext, toolbox: Toolbox, briefing: Briefing) -> Briefing:
        config, work = toolbox.config, _work(context, toolbox, _no_call)
        # A small model never sees a schema, so where nobody has taught it the tools, they are listed.
        tools = (f"- {name}: {tool.description}" for name, tool in context.tools.items() if name != DECLINE)
        listed = "\n".join(
            [config.instructions or config.purpose, "", "Reply with one tool call, as JSON. Tools:", *tools]
        )
        taught = "\n\n".join(filter(None, [config.small_instructions, briefing.instructions]))
        offers = {name: form(work, name) for name in work.tools} | dict.fromkeys((REPORT, DECLINE))
        inputs = [f"- {finding.statement}" for finding in context.job.inputs]
        return replace(
            briefing,
            instructions=taught or listed,
            request=briefing.request or "\n".join([*inputs, request(work)]),
            offers=briefing.offers or offers,
        )


def _work(context: TaskContext, toolbox: Toolbox, call: Call) -> Work[Any]:
    task, job = context.task, context.job
    tools = {
        name: tool
        for name, tool in context.tools.items()
        if name not in (REPORT, DECLINE) and (not isinstance(tool, Action) or name in job.writes)
    }
    work = (one for recap in reversed(context.turn.conversation.turns) for one in reversed(recap.work))
    own = (one.goal for one in work if one.specialist == task.specialist and one.ending in ("done", "question"))
    earlier = next(own, "".join(context.turn.conversation.words[-1:]))
    return Work(
        job=job,
        plugin=toolbox.plugin,
        tools=tools,
        likely=tuple(tool for tool in task.likely if tool in tools),
        text=re.sub(" +", " ", context.turn.text if task.replies else task.said or task.goal),
        earlier=earlier if task.follows else "",
        optional=task.optional and task.id != ENTITLEMENT,
        call=call,
        ask=partial(toolbox.service.ask, agent=context.name, parent=context.entry),
        odds=partial(toolbox.service.odds, agent=context.name, parent=context.entry),
        examples=toolbox.config.examples,
        handed_on=bool(task.tried),
        checks=task.premise,
    )


async def _no_call(tool: str, arguments: object) -> Outcome:
    raise AssertionError("A briefing calls nothing.")
