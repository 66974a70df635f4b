"""Who can be asked, as the team file lists them."""

from typing import Annotated

from pydantic import Field, StringConstraints

from plugins.base import Record
from plugins.language.phrases import Language

Address = Annotated[str, StringConstraints(pattern=r"^[^\s@,;<>]+@[^\s@,;<>]+\.[^\s@,;<>]+$", to_lower=True)]


class Names(Record):
    en: str
    es: str


class Group(Record):
    name: Names
    subjects: tuple[str, ...] = Field(min_length=1)
    mail: Address | None = None
    """Its help desk's address. Requests then go there as mail, and open no thread here."""

    def called(self, language: Language) -> str:
        return self.name.es if language == "es" else self.name.en
