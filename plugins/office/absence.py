"""The time off that an earlier task has proposed, for the writes that go with it."""

from datetime import date, datetime, time

from pydantic import ConfigDict

from plugins.base import Record
from plugins.base.errors import InvalidInput
from plugins.language.calendar import DAY
from plugins.language.days import Part
from plugins.office.context import OfficeContext
from plugins.office.timing import PARTS, at
from plugins.text.phrases import Phrase

AWAY = Phrase("Out of office", "Fuera de la oficina")
NO_DATES = Phrase("I do not know which days you are away.", "No sé qué días estás fuera.")


class Absence(Record):
    model_config = ConfigDict(extra="ignore")

    first_day: date
    last_day: date
    half: Part | None = None
    starts_midday: bool = False
    ends_midday: bool = False

    @classmethod
    def of(cls, context: OfficeContext) -> "Absence":
        for finding in context.job.inputs:
            if {"first_day", "last_day"} <= finding.settled.keys():
                return cls.model_validate(finding.settled)
        raise InvalidInput(NO_DATES(context.language))

    @property
    def whole_days(self) -> bool:
        return not (self.half or self.starts_midday or self.ends_midday)

    def period(self, context: OfficeContext) -> tuple[datetime, datetime]:
        zone, noon = context.caller.zone, PARTS["morning"][1]
        start = at(self.first_day, noon if self.starts_midday or self.half == "afternoon" else time(0), zone)
        early = self.ends_midday or self.half == "morning"
        return start, at(self.last_day, noon, zone) if early else at(self.last_day + DAY, time(0), zone)
