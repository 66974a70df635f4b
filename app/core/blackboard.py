"""The append-only record of one run: hand-over, trace and evaluation all read it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic import BaseModel

from app.core.results import Entry
from plugins.base import Evidence, State


@dataclass(frozen=True)
class Retrieved:
    evidence: Evidence
    caller_id: str
    specialist: str


@dataclass
class Blackboard:
    entries: list[Entry] = field(default_factory=list)
    retrieved: dict[str, Retrieved] = field(default_factory=dict)
    _numbers: dict[str, int] = field(default_factory=dict)

    def add(
        self,
        kind: str,
        author: str,
        payload: BaseModel | State,
        parents: Iterable[int] = (),
        *,
        key: str | None = None,
        tokens: int = 0,
        seconds: float = 0,
    ) -> int:
        """Append an entry and return its number. `key` lets later entries name it as a parent."""
        data = payload.model_dump(mode="json", exclude_defaults=True) if isinstance(payload, BaseModel) else payload
        entry = Entry(
            n=len(self.entries) + 1,
            type=kind,
            author=author,
            parents=tuple(dict.fromkeys(parents)),
            tokens=tokens,
            at=datetime.now(UTC),
            seconds=round(seconds, 3),
            payload=data,
        )
        self.entries.append(entry)
        if key:
            self._numbers[key] = entry.n
        return entry.n

    def numbers(self, keys: Iterable[str]) -> list[int]:
        return [self._numbers[key] for key in keys if key in self._numbers]

    def add_evidence(self, evidence: Evidence, caller_id: str, specialist: str, parent: int) -> None:
        if evidence.id not in self.retrieved:
            self.retrieved[evidence.id] = Retrieved(evidence, caller_id, specialist)
            self.add("evidence", specialist, evidence, [parent], key=evidence.id)

    def evidence(self, evidence_id: str) -> Evidence:
        return self.retrieved[evidence_id].evidence
