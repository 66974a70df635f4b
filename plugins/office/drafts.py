"""What a model fills in for each tool. People, days, times and lengths stay in the employee's words."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from plugins.base import Draft, Said
from plugins.office.records import Response
from plugins.office.recurrence import MAX_INTERVAL
from plugins.office.rules import MAX_BODY, MAX_RECIPIENTS, MAX_SUBJECT

People = Annotated[list[Said], Field(max_length=MAX_RECIPIENTS)]
Line = Annotated[str, Field(max_length=MAX_SUBJECT)]
Text = Annotated[str, Field(max_length=MAX_BODY)]
Position = Annotated[int, Field(description="Its place in the list shown, from 1; -1 is the last.")]

REVISING = ("add", "remove")
"""The fields that only make sense when a card is corrected."""


class OfficeDraft(Draft):
    picked: SkipJsonSchema[dict[str, str]] = {}
    """The employee's choice for each question asked so far. It only ever selects among code's own options."""


class WhichMail(OfficeDraft):
    sender: Said = ""
    about: Line = Field("", description="One or two words that the mail holds.")
    day: Said = Field("", description="When it arrived.")
    unread: bool = False
    latest: bool = False
    position: Position = 0


class Letter(OfficeDraft):
    cc: People = []
    bcc: People = []
    add: People = Field([], description="More recipients for the card.")
    remove: People = Field([], description="To take off the card.")
    body: Text = ""
    attach: bool = Field(False, description="They want a table as a file.")
    send_at: Said = Field("", description="Only if it is to be sent later.")


class MailDraft(Letter):
    to: People = []
    subject: Line = ""


class ReplyDraft(Letter, WhichMail):
    reply_all: bool = False


class Repeat(BaseModel):
    every: Literal["day", "workday", "week", "month", "never"] | None = None
    interval: int | None = Field(None, ge=1, le=MAX_INTERVAL)
    on: Said = Field("", description="'Mondays and Fridays', 'the first Monday'.")
    until: Said = Field("", description="A last day, or 'six weeks'.")
    count: int | None = Field(None, ge=1, description="How many times, if they say.")


class AwayDraft(OfficeDraft):
    while_away: SkipJsonSchema[bool] = False
    """It covers the time off that an earlier task has proposed. A saved workflow sets this."""


class MeetingDraft(AwayDraft):
    attendees: People = []
    add: People = Field([], description="More attendees for the card.")
    remove: People = Field([], description="To take off the card.")
    day: Said = ""
    time: Said = Field("", description="A start, a range, 'before 12' or 'afternoon'.")
    end: Said = ""
    length: Said = ""
    zone: Said = Field("", description="Whose time, if they say.")
    all_day: bool = False
    first_free: bool = Field(False, description="The first slot that is free for all.")
    recurrence: Repeat | None = Field(None, description="Only for a series. `day` is then its start, if they say.")
    subject: Line = ""
    body: Text = Field("", description="An agenda, if given.")
    room: bool | None = Field(None, description="Whether to book a room, if they say.")
    room_name: Said = ""
    online: bool | None = Field(None, description="Only if they say.")


class WhichEvent(OfficeDraft):
    about: Line = Field("", description="Words of its title.")
    people: People = Field([], description="Who it is with.")
    day: Said = ""
    time: Said = Field("", description="A time or part of the day.")
    next: bool = Field(False, description="Only the next such meeting.")
    position: Position = 0


class AgendaQuery(WhichEvent):
    past: bool = Field(False, description="They ask about what has been.")


class CancelDraft(WhichEvent):
    series: bool | None = Field(None, description="Every occurrence, or only one, if they say.")
    unsure: SkipJsonSchema[bool] = False
    """Whoever filled this in could not tell whether the series is meant, so the employee is asked."""


class ResponseDraft(CancelDraft, AwayDraft):
    response: Response | None = None
    comment: Line = Field("", description="For the organiser, if they give one.")
    each: bool = Field(False, description="Every invitation on those days.")


class AutoReplyDraft(AwayDraft):
    first_day: Said = Field("", description="Or the whole stretch.")
    last_day: Said = Field("", description="Or a length.")
    back: Said = Field("", description="The day back at work.")
    message: Text = Field("", description="Only if they say what it should say.")
    outside: bool | None = Field(None, description="Also to people outside the company, if they say.")
    off: bool = Field(False, description="Turn them off.")


class MoveDraft(CancelDraft):
    new_day: Said = ""
    new_time: Said = ""
    new_length: Said = ""
    zone: Said = Field("", description="Whose time, if they say.")
    later_by: Said = ""
    earlier_by: Said = ""
    first_free: bool = Field(False, description="To the first slot that is free for all.")


class PersonQuery(OfficeDraft):
    name: Said = Field("", description="A name, an address, 'my manager' or 'my team'.")
    their_manager: bool = Field(False, description="They ask whom that colleague reports to.")


class SlotQuery(OfficeDraft):
    people: People = Field([], description="Besides the employee.")
    day: Said = ""
    time: Said = Field("", description="Hours or part of the day.")
    length: Said = ""
    zone: Said = ""
