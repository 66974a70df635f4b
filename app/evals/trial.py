"""A question as a group would have it answered. Only the documents are asked, and no run is stored."""

from collections.abc import Collection
from dataclasses import replace

from app.core.roster import Roster
from app.evals.sandbox import Sandbox, Trajectory
from app.wiring.installation import Installation
from plugins.base import Caller, Employee
from plugins.base.errors import Misconfigured


async def try_as(installation: Installation, operator: Caller, groups: Collection[str], text: str) -> Trajectory:
    plugins = installation.plugins
    configs = plugins.roster.specialists
    if not (name := next((name for name, config in configs.items() if config.searches_company_documents), None)):
        raise Misconfigured("This team has no specialist for the company's documents. Add one to the team file.")
    alone = Roster(specialists={name: configs[name]}, limits=plugins.roster.limits, contact=plugins.roster.contact)
    sandbox = Sandbox(alone, plugins, installation.models, planned=False)
    sandbox.runner = replace(sandbox.runner, employee=_nobody)
    member = operator.model_copy(update={"id": "", "email": "", "name": "An employee", "groups": frozenset(groups)})
    return await sandbox.converse(member, [text])


async def _nobody(caller: Caller) -> Employee:
    return Employee()
