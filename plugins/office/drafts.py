"""What a model may pass to each tool. People and times are only pointers into the employee's own words.

Every field is optional: code reads what is left out from the request itself.
"""

from typing import Annotated

from pydantic import BaseModel, Field

from plugins.office.rules import MAX_BODY, MAX_RECIPIENTS, MAX_SUBJECT

Words = Annotated[str, Field(max_length=300)]
People = Annotated[list[Words], Field(max_length=MAX_RECIPIENTS)]


class ReplyDraft(BaseModel):
    mail: Words | None = Field(None, description="The employee's own words for which mail: 'the last one', 'Ana's'.")
    body: Annotated[str, Field(max_length=MAX_BODY)] | None = Field(None, description="Plain text.")
    cc: People = Field([], description="The employee's own words for each person to copy.")
    revises: bool = Field(False, description="This changes the proposal that awaits approval.")


class MailDraft(BaseModel):
    to: People = Field([], description="The employee's own words for each recipient. When revising: all, or none.")
    cc: People = Field([], description="The same, for each person to copy.")
    subject: Annotated[str, Field(max_length=MAX_SUBJECT)] | None = None
    body: Annotated[str, Field(max_length=MAX_BODY)] | None = Field(None, description="Plain text.")
    revises: bool = Field(False, description="This changes the proposal that awaits approval.")


class MeetingDraft(BaseModel):
    attendees: People = Field([], description="The employee's own words for each person. None for blocked time.")
    when: Words | None = Field(None, description="The employee's own words for the day, time and length.")
    subject: Annotated[str, Field(max_length=MAX_SUBJECT)] | None = Field(None, description="A short title.")
    body: Annotated[str, Field(max_length=MAX_BODY)] | None = Field(None, description="An agenda, if one was given.")
    revises: bool = Field(False, description="This changes the proposal that awaits approval.")


class CancelDraft(BaseModel):
    meeting: Words | None = Field(None, description="The employee's own words for which meeting, with its day.")


class MoveDraft(CancelDraft):
    to: Words | None = Field(None, description="The employee's own words for the new day or time.")


class PersonQuery(BaseModel):
    name: Words | None = Field(None, description="A name, an address or 'my manager'.")


class MailSearch(BaseModel):
    mail: Words | None = Field(None, description="Sender, day, 'unread' or 'latest', in plain words: 'from Ana today'.")
    about: Words | None = Field(None, description="One or two words that the mail must hold, in its likely language.")


class AgendaQuery(BaseModel):
    when: Words | None = Field(None, description="The employee's own words for the days.")


class SlotQuery(AgendaQuery):
    people: People = Field([], description="The employee's own words for each other person.")
