"""What an employee's groups entitle them to."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from plugins.base import Caller
from plugins.base.errors import Forbidden

Role = Literal["operator", "auditor"]


class NotInPilot(Forbidden):
    code = "not_in_pilot"


@dataclass(frozen=True)
class Identity:
    caller: Caller
    roles: frozenset[Role] = frozenset()

    def require(self, role: Role) -> None:
        if role not in self.roles:
            raise Forbidden(f"Only an {role} may do this. CONSERJE_{role.upper()}S says who is one.")


@dataclass(frozen=True)
class Access:
    """Roles and the pilot are given by Entra group ids, group names or addresses."""

    names: Collection[tuple[str, str]]
    """Pairs of an Entra group id and a name."""
    holders: dict[Role, Collection[str]]
    pilot: Collection[str]

    def caller(self, record: Caller, group_ids: Collection[str]) -> Caller:
        groups = (record.groups or frozenset()) | {name for group_id, name in self.names if group_id in group_ids}
        return record.model_copy(update={"groups": groups})

    def identity(self, record: Caller, group_ids: Collection[str] = ()) -> Identity:
        caller = self.caller(record, group_ids)
        known_as = {record.email, *group_ids, *(group.lower() for group in caller.groups or () if "@" not in group)}
        roles = frozenset(role for role, holders in self.holders.items() if known_as.intersection(holders))
        if self.pilot and not roles and not known_as.intersection(self.pilot):
            raise NotInPilot("Conserje is open only to a pilot group for now. Ask an operator to add you to it.")
        return Identity(caller, roles)
