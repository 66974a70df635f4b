"""Who can be asked, as the team file lists them."""

from typing import Annotated

from pydantic import Field, StringConstraints

from plugins.base import Label, Record

Address = Annotated[str, StringConstraints(pattern=r"^[^\s@,;<>]+@[^\s@,;<>]+\.[^\s@,;<>]+$", to_lower=True)]


class Group(Record):
    name: Label
    subjects: tuple[str, ...] = Field(min_length=1)
    mail: Address | None = None
    """Its help desk's address. Requests then go there as mail, and open no thread here."""
