"""What findings show, numbered as the employee sees it."""

from collections import Counter
from collections.abc import Iterable

from app.core.blackboard import Blackboard
from plugins.base import Finding, Handle

MAX_HANDLES = 40


def handles_of(findings: Iterable[Finding], board: Blackboard) -> tuple[Handle, ...]:
    found: dict[tuple[str, str], Handle] = {}
    counts: Counter[str] = Counter()
    for finding in findings:
        cited = (board.evidence(key).handle for key in finding.evidence if key in board.retrieved)
        for handle in (*finding.handles, *filter(None, cited)):
            if (handle.kind, handle.ref) not in found and counts[handle.kind] < MAX_HANDLES:
                counts[handle.kind] += 1
                found[handle.kind, handle.ref] = handle.model_copy(update={"position": counts[handle.kind]})
    return tuple(found.values())


def without_people(handles: Iterable[Handle]) -> tuple[Handle, ...]:
    """For a task that is handed what was read, which could then ask for anyone who was once listed."""
    return tuple(handle for handle in handles if handle.kind != "person")
