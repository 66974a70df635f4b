"""The façade, over a team that is loaded only when an agent or a write is needed."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from app.approvals import Approvals
from app.archive import Archive
from app.assistant import Assistant
from app.store.conversations import Conversations
from app.store.escalations import Escalations
from app.store.memory import Memories
from app.store.messages import Messages
from app.store.proposals import Proposals
from app.store.runs import Runs
from app.team.running.recall import Recall
from app.wiring.plugins import Plugins

if TYPE_CHECKING:
    from app.team.running.runner import Runner
    from app.wiring.models import Models


def build(plugins: Plugins, models: Callable[[], Models]) -> Assistant:
    resources = plugins.resources
    pool = resources.pool
    runs, proposals, memories = Runs(pool), Proposals(pool), Memories(pool)
    archive = Archive(runs, proposals, plugins.may_read)

    def clock() -> datetime:
        return resources.clock()

    @cache
    def runner() -> Runner:
        from app.team.running.runner import Runner
        from app.wiring import team

        built = team.build(plugins.roster, plugins, models(), proposals)
        return Runner(built, runs, memories, Recall(archive.trace), plugins.employee, resources.settings.share_gaps)

    return Assistant(
        roster=plugins.roster,
        runner=runner,
        approvals=Approvals(
            proposals, lambda: runner().team, archive.carries_withheld, clock, resources.settings.writes
        ),
        archive=archive,
        runs=runs,
        conversations=Conversations(pool),
        memories=memories,
        messages=Messages(pool),
        escalations=Escalations(pool),
        clock=clock,
        awaiting=plugins.awaiting,
    )
