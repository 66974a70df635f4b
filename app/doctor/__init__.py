"""Try each configured service as Conserje would use it, and name the fix. It runs even when the database is down."""

import asyncio
from contextlib import AsyncExitStack

from app.doctor import entra, insights, models, specialists, store, teams
from app.doctor.checks import Check, Context, Diagnosis, Trial, attempt, failure
from app.settings import Settings
from app.wiring import azure
from app.wiring.installation import Installation, open_installation, open_runtime
from plugins.base import Progress, silent

__all__ = ["Check", "Diagnosis", "examine"]

TIMEOUT_SECONDS = 20


async def examine(settings: Settings, progress: Progress = silent, *, try_model: bool = False) -> Diagnosis:
    import httpx

    async with AsyncExitStack() as stack:
        identity = azure.identity(settings)
        runtime = await stack.enter_async_context(open_runtime(settings, identity, progress))
        http = await stack.enter_async_context(httpx.AsyncClient(timeout=TIMEOUT_SECONDS))
        context = Context(settings, identity, runtime, http, stack)
        opened = await _installation(context, progress)
        trials: dict[str, Trial] = {}
        if isinstance(opened, Installation):
            trials |= store.trials(opened) | specialists.trials(opened)
        for area in (models, entra, teams, insights):
            trials |= area.trials(context)
        progress("Checking each service")
        checks = await asyncio.gather(*(attempt(name, trial) for name, trial in trials.items()))
        if try_model and isinstance(opened, Installation):
            from app.doctor import rehearsal  # it loads Semantic Kernel

            # One after the other, each call within its own limit on time.
            checks += [await attempt(name, trial, None) for name, trial in rehearsal.trials(opened, progress).items()]
    checks = [opened, *checks] if isinstance(opened, Check) else checks
    return Diagnosis(healthy=all(check.status != "failed" for check in checks), checks=tuple(checks))


async def _installation(context: Context, progress: Progress) -> Installation | Check:
    settings = context.settings.model_copy(update={"insights_connection": None})
    try:
        return await context.stack.enter_async_context(open_installation(settings, progress))
    except Exception as error:
        check = failure("database", error)
    if azure.database_password(settings.database_url, context.identity) is None:
        return check
    return check.model_copy(update={"fix": "`azd deploy` runs the setup job, which makes the database and its role."})
