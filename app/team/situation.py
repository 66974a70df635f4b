"""The typed state that a planner may see, in the names of its own team."""

from dataclasses import dataclass

from app.team.roster import Roster
from app.team.turn import Turn


@dataclass(frozen=True)
class Situation:
    turn: Turn
    roster: Roster
    prefix: str
    text: str

    @property
    def last(self) -> list[str]:
        """Who worked on the previous request, the latest last."""
        return [name for name in map(self._member, self.turn.conversation.last) if name]

    @property
    def asker(self) -> str | None:
        return self._member(self.turn.conversation.asker or "")

    def pending(self, specialist: str) -> tuple[str, ...]:
        """The tools of this specialist's proposals that await a decision, the newest first."""
        proposals = (p for p in reversed(self.turn.pending) if self._member(p.specialist) == specialist)
        return tuple(dict.fromkeys(proposal.tool for proposal in proposals))

    def _member(self, full_name: str) -> str | None:
        name = full_name.removeprefix(self.prefix).partition(".")[0]
        return name if full_name.startswith(self.prefix) and name in self.roster.specialists else None
