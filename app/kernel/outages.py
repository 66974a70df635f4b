"""A chat model that fails or hangs is for the operator. Left to the run's limit, it would go to HR as too hard."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from app import telemetry
from app.core.budget import Budget
from app.core.roster import Limits
from app.core.turn import Turn
from app.models.chat import ChatModel, Completion
from app.settings.team import Profile
from plugins.base.errors import Misconfigured, Unavailable

log = logging.getLogger("conserje")

TRIES: dict[Profile, tuple[float, ...]] = {"small": (240,), "large": (60, 60)}
"""Seconds for each. A small model is more often slow than stuck, and would only start over."""
MARGIN_SECONDS = 1
_USUAL_RUN_SECONDS = Limits().seconds


async def complete_or_report(model: ChatModel, body: dict[str, Any], max_tokens: int, turn: Turn) -> Completion:
    """One run waits for a silent model only once."""
    name = (await model.ready()).model
    if name not in turn.silent_models:
        try:
            return await _in_time(model, body, max_tokens, turn.budget)
        except TimeoutError:
            turn.silent_models.add(name)
            _report(_silent(name))
        except (Unavailable, Misconfigured) as error:
            _report(error)
            raise
    raise _silent(name)


async def _in_time(model: ChatModel, body: dict[str, Any], max_tokens: int, budget: Budget) -> Completion:
    stretch = max(1, budget.limits.seconds / _USUAL_RUN_SECONDS)
    tries = [seconds * stretch for seconds in TRIES[model.profile]]
    left = budget.limits.seconds - budget.seconds - MARGIN_SECONDS
    # A short silence shows no outage, so then the run's own limit ends the call.
    async with asyncio.timeout(left if left > tries[0] / 2 else None):
        for seconds in tries:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    return await model.complete(body, max_tokens)
    raise TimeoutError


def _silent(name: str) -> Unavailable:
    return Unavailable(f"The model {name} gave no reply in time. Try again shortly, or run `conserje doctor`.")


def _report(error: Unavailable | Misconfigured) -> None:
    log.warning("A model call failed: %s", error)
    telemetry.event("outage", service="model", code=error.code)
