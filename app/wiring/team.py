"""The agents. Importing this module loads Semantic Kernel, which takes seconds."""

import logging
from datetime import timedelta
from functools import partial

from app.core.roster import Roster
from app.kernel.chat_service import ChatService
from app.kernel.group_chat import Member
from app.kernel.proposing import Drafting
from app.kernel.specialist import Specialist
from app.kernel.toolbox import Toolbox
from app.store.proposals import Proposals
from app.store.vectors import ExampleVectors
from app.team.answering.writer import ModelWriter
from app.team.planning.by_model import ModelReader
from app.team.planning.planner import Planner
from app.team.running.team import Team
from app.wiring.models import Models
from app.wiring.plugins import Plugins

# Its records hold questions, arguments and the text of errors.
logging.getLogger("semantic_kernel").setLevel(logging.CRITICAL)


def build(roster: Roster, plugins: Plugins, models: Models, proposals: Proposals, prefix: str = "") -> Team:
    resources = plugins.resources
    plugins.load_own()
    drafting = Drafting(proposals, timedelta(days=resources.settings.proposal_days))
    service = ChatService.over(models.specialist)
    members: dict[str, Member] = {}
    mounted: dict[str, Team] = {}
    for name, config in roster.specialists.items():
        if config.team:
            members[name] = Member(name=name, description=config.purpose)
            mounted[name] = build(config.team, plugins, models, proposals, f"{prefix}{name}.")
        else:
            colleagues = {other: its.purpose for other, its in roster.specialists.items() if other != name}
            toolbox = Toolbox(prefix + name, config, partial(plugins.of, prefix + name), service, drafting, colleagues)
            members[name] = Specialist.around(toolbox)
    supervisor, judge = ChatService.over(models.supervisor), ChatService.over(models.judge)
    if service.profile == "large":
        planner = Planner(roster, ModelReader(supervisor), prefix)
        return Team(roster, planner, members, mounted, judge, ModelWriter(supervisor, judge), None)

    from app.small.coach import Coach
    from app.small.planning.reader import VotingReader
    from app.small.planning.routing import Routing
    from app.small.writer import ChoosingWriter

    routing = Routing(roster, ExampleVectors(resources.pool, resources.embedder, resources.progress))
    planner = Planner(roster, VotingReader(routing, supervisor, lambda name: plugins.of(prefix + name)), prefix)
    return Team(roster, planner, members, mounted, judge, ChoosingWriter(supervisor), Coach())
