from datetime import UTC, datetime

from app.local.sample.staff import DEFAULT_USER, employee
from plugins.base import Job


def job(goal, user=DEFAULT_USER, *, now=None, **fields):
    """A task as the team would hand it to a plugin."""
    caller = employee(user).caller
    now = (now or datetime.now(UTC)).astimezone(caller.zone)
    return Job(**{"caller": caller, "goal": goal, "words": (goal,), "language": "en", "now": now, **fields})
