"""What a model fills in for each leave tool."""

from typing import Literal

from pydantic import ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from plugins.base import Draft, Said
from plugins.leave.contract import Decision

Kind = Literal["holiday", "other"]
Share = Literal["whole", "morning", "afternoon", "starts_midday", "ends_midday", "starts_and_ends_midday"]

_KIND = "other: sick, marriage, parental or any leave not taken from holiday."


class LeaveDraft(Draft):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    chosen: SkipJsonSchema[str | None] = None
    """The key of the option that the employee picked. It counts only among what the other fields allow."""


class ReadDraft(LeaveDraft):
    more: bool = Field(False, description="You will call another tool next.")


class BalanceDraft(ReadDraft):
    kind: Kind = Field("holiday", description=_KIND)
    person: Said | None = Field(None, description="A colleague.")
    team: bool = Field(False, description="Everyone who reports to them, ranked.")
    year: Said | None = None


class CalendarDraft(ReadDraft):
    when: Said | None = None
    person: Said | None = None
    team: bool = Field(False, description="They say their own team.")
    past: bool = Field(False, description="Asked in the past tense.")


class Selection(LeaveDraft):
    """Which of the requests that the HR system holds."""

    request: Said | None = Field(None, description="Its number.")
    person: Said | None = Field(None, description="A colleague whose leave it is.")
    when: Said | None = Field(None, description="Its dates or month.")
    position: int | None = Field(None, ge=-1, le=99, description="Among those just shown; -1 is the last.")


class StatusDraft(ReadDraft, Selection):
    to_decide: bool = Field(False, description="Only those awaiting their decision.")


class DecideDraft(Selection):
    decision: Decision | None = None
    comment: Said | None = Field(None, description="Their reason or remark.")


class DaysDraft(LeaveDraft):
    kind: Kind = Field("holiday", description=_KIND)
    when: Said | None = Field(None, description="A day, stretch, list of days, week or month.")
    first: Said | None = Field(None, description="Only the start.")
    last: Said | None = Field(None, description="Only the last day off.")
    back: Said | None = Field(None, description="The day back at work.")
    length: Said | None = Field(None, description='"two weeks", "a few days", "the first three days", "half a day".')
    half: Share | None = Field(None, description="The part taken off. morning, afternoon: of each day.")
    without: Said | None = Field(None, description="Days to leave out.")
    position: int | None = Field(None, ge=-1, le=99, description="Among the dates just offered.")


class CheckDraft(ReadDraft, DaysDraft):
    pass


class RequestDraft(DaysDraft):
    note: Said | None = Field(None, description="Only if meant for the approver.")
    person: Said | None = Field(None, description="Only if the leave is a colleague's.")
    unsure: SkipJsonSchema[bool] = False
    """Whoever filled this in may have missed something, so the dates are put as a question first."""
