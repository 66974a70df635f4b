"""Calendars on Graph. Every write here is safe to repeat."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from msgraph.generated.models.attendee import Attendee
from msgraph.generated.models.attendee_type import AttendeeType
from msgraph.generated.models.date_time_time_zone import DateTimeTimeZone
from msgraph.generated.models.email_address import EmailAddress
from msgraph.generated.models.event import Event as GraphEvent
from msgraph.generated.models.event_type import EventType
from msgraph.generated.models.free_busy_status import FreeBusyStatus
from msgraph.generated.models.location import Location
from msgraph.generated.models.online_meeting_provider_type import OnlineMeetingProviderType
from msgraph.generated.models.patterned_recurrence import PatternedRecurrence
from msgraph.generated.models.recurrence_pattern import RecurrencePattern
from msgraph.generated.models.recurrence_pattern_type import RecurrencePatternType
from msgraph.generated.models.recurrence_range import RecurrenceRange
from msgraph.generated.models.recurrence_range_type import RecurrenceRangeType
from msgraph.generated.models.response_type import ResponseType
from msgraph.generated.models.schedule_information import ScheduleInformation
from msgraph.generated.models.week_index import WeekIndex
from msgraph.generated.users.item.calendar.get_schedule.get_schedule_post_request_body import GetSchedulePostRequestBody
from msgraph.generated.users.item.calendar_view.calendar_view_request_builder import CalendarViewRequestBuilder
from msgraph.generated.users.item.events.events_request_builder import EventsRequestBuilder
from msgraph.generated.users.item.events.item.accept.accept_post_request_body import AcceptPostRequestBody
from msgraph.generated.users.item.events.item.cancel.cancel_post_request_body import CancelPostRequestBody
from msgraph.generated.users.item.events.item.decline.decline_post_request_body import DeclinePostRequestBody
from msgraph.generated.users.item.events.item.tentatively_accept.tentatively_accept_post_request_body import (
    TentativelyAcceptPostRequestBody,
)
from msgraph.graph_service_client import GraphServiceClient

from plugins.base import Attempt, Caller
from plugins.base.errors import Unavailable
from plugins.office.entra import CALENDAR
from plugins.office.graph import shapes, zones
from plugins.office.graph.connection import GraphPart, configured
from plugins.office.records import Event, Response, Schedule
from plugins.office.recurrence import Recurrence
from plugins.office.writes import Meeting

PAGE = 100
# Graph's limits on one request for schedules.
SCHEDULES_AT_ONCE = 20
LONGEST_SCHEDULE = timedelta(days=61)

_FIELDS = """id subject start end isAllDay isCancelled isOrganizer organizer attendees onlineMeeting seriesMasterId body
responseStatus"""
_RESPONSES: dict[ResponseType | None, Response] = {
    ResponseType.Accepted: "accept",
    ResponseType.TentativelyAccepted: "tentative",
    ResponseType.Declined: "decline",
}
_PLACES = {1: WeekIndex.First, 2: WeekIndex.Second, 3: WeekIndex.Third, 4: WeekIndex.Fourth, -1: WeekIndex.Last}
_PREFER = 'outlook.body-content-type="text"'
_FREE = (FreeBusyStatus.Free, FreeBusyStatus.WorkingElsewhere)
# Nobody sets a room's working hours, which Exchange then gives as those of Redmond.
_ALWAYS_OPEN = Schedule(opens=time.min, closes=time.max, weekdays=tuple(range(7)))


class GraphCalendar(GraphPart):
    async def events(self, caller: Caller, start: datetime, end: datetime) -> list[Event]:
        query = CalendarViewRequestBuilder.CalendarViewRequestBuilderGetQueryParameters(
            start_date_time=shapes.stamp(start), end_date_time=shapes.stamp(end), select=_FIELDS.split(), top=PAGE
        )
        items = self.connection.items(caller, CALENDAR, lambda graph: graph.me.calendar_view, query, Prefer=_PREFER)
        events = [_event(item, caller) async for item in items if not item.is_cancelled]
        standing = (one for one in events if one.end > start and one.start < end and one.response != "decline")
        return sorted(standing, key=lambda one: one.start)

    async def event(self, caller: Caller, event_id: str) -> Event | None:
        found = await self.connection.read(
            caller, CALENDAR, lambda graph: graph.me.events.by_event_id(event_id).get(configured(Prefer=_PREFER))
        )
        return _event(found, caller) if found and not found.is_cancelled else None

    async def schedules(
        self, caller: Caller, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, Schedule]:
        found: list[ScheduleInformation] = []
        for first in range(0, len(addresses), SCHEDULES_AT_ONCE):
            found += await self._schedules(caller, addresses[first : first + SCHEDULES_AT_ONCE], start, end)
        seen = {
            one.schedule_id.lower(): _schedule(one, caller, start.year)
            for one in found
            if one.schedule_id and not one.error
        }
        for room in seen.keys() & self.room_addresses:
            seen[room] = _ALWAYS_OPEN.model_copy(update={"busy": seen[room].busy})
        if caller.email in addresses and caller.email not in seen:
            events = await self.events(caller, start, end)
            seen[caller.email] = Schedule(busy=tuple((one.start, one.end) for one in events))
        return seen

    async def _schedules(
        self, caller: Caller, addresses: Sequence[str], start: datetime, end: datetime
    ) -> list[ScheduleInformation]:
        body = GetSchedulePostRequestBody(
            schedules=list(addresses),
            start_time=shapes.to_graph(start),
            end_time=shapes.to_graph(min(max(end, start + timedelta(hours=1)), start + LONGEST_SCHEDULE)),
        )
        reply = await self.connection.read(caller, CALENDAR, lambda graph: graph.me.calendar.get_schedule.post(body))
        return (reply and reply.value) or []

    async def created(self, attempt: Attempt) -> str | None:
        query = EventsRequestBuilder.EventsRequestBuilderGetQueryParameters(
            filter=shapes.marked(attempt.key), select=["id"]
        )
        items = self.connection.items(attempt.caller, CALENDAR, lambda graph: graph.me.events, query)
        return next(iter([item.id async for item in items]), None)

    async def create(self, meeting: Meeting, attempt: Attempt) -> str:
        async def happened() -> bool:
            return await self.created(attempt) is not None

        event = _new_event(meeting, attempt.key)
        made = await self.connection.write(
            attempt.caller, CALENDAR, lambda graph: graph.me.events.post(event), happened
        )
        if made is None or made.id is None:
            raise Unavailable("Microsoft Graph did not confirm the event. Try again shortly.")
        return made.id

    async def move(self, caller: Caller, event: Event, start: datetime, end: datetime) -> None:
        async def happened() -> bool:
            now = await self.event(caller, event.id)
            return now is not None and (now.start, now.end) == (start, end)

        zone = caller.zone if event.all_day else None
        change = GraphEvent(start=shapes.to_graph(start, zone), end=shapes.to_graph(end, zone))
        await self.connection.write(
            caller, CALENDAR, lambda graph: graph.me.events.by_event_id(event.id).patch(change), happened
        )

    async def cancel(self, caller: Caller, event: Event) -> None:
        async def happened() -> bool:
            return await self.event(caller, event.id) is None

        async def request(graph: GraphServiceClient) -> None:
            item = graph.me.events.by_event_id(event.id)
            await (item.cancel.post(CancelPostRequestBody()) if event.attendees or event.room else item.delete())

        await self.connection.write(caller, CALENDAR, request, happened)

    async def respond(self, caller: Caller, event: Event, response: Response, comment: str) -> None:
        async def happened() -> bool:
            now = await self.event(caller, event.id)
            return now.response == response if now else response == "decline"

        async def request(graph: GraphServiceClient) -> None:
            # Unless it is told otherwise, the SDK keeps the answer from the organiser.
            item, text = graph.me.events.by_event_id(event.id), comment or None
            if response == "accept":
                await item.accept.post(AcceptPostRequestBody(send_response=True, comment=text))
            elif response == "decline":
                await item.decline.post(DeclinePostRequestBody(send_response=True, comment=text))
            else:
                await item.tentatively_accept.post(TentativelyAcceptPostRequestBody(send_response=True, comment=text))

        await self.connection.write(caller, CALENDAR, request, happened)


def _event(item: GraphEvent, caller: Caller) -> Event:
    zone, organizer = caller.zone if item.is_all_day else None, shapes.person(item.organizer)
    invited = [(one.type == AttendeeType.Resource, shapes.person(one)) for one in item.attendees or ()]
    room = next((one for is_room, one in invited if is_room), None)
    series = item.id if item.type == EventType.SeriesMaster else item.series_master_id
    return Event(
        id=item.id or "",
        subject=item.subject or "",
        start=shapes.from_graph(item.start, zone),
        end=shapes.from_graph(item.end, zone),
        all_day=bool(item.is_all_day),
        organizer=organizer,
        mine=bool(item.is_organizer),
        attendees=tuple(one for _, one in invited if one != room and one.email != organizer.email),
        room=room,
        link=item.online_meeting.join_url if item.online_meeting else None,
        body=(item.body and item.body.content) or "",
        recurring=bool(series),
        series=series,
        response=_RESPONSES.get(item.response_status.response if item.response_status else None),
    )


def _new_event(meeting: Meeting, key: str) -> GraphEvent:
    zone = ZoneInfo(meeting.timezone) if meeting.all_day else None
    kinds = {one: AttendeeType.Resource if one == meeting.room else AttendeeType.Required for one in meeting.recipients}
    room = meeting.room
    event = GraphEvent(
        subject=meeting.subject,
        body=shapes.plain_body(meeting.body),
        start=shapes.to_graph(meeting.start, zone),
        end=shapes.to_graph(meeting.end, zone),
        is_all_day=meeting.all_day,
        show_as=FreeBusyStatus.Busy,
        attendees=[Attendee(email_address=EmailAddress(address=one), type=kind) for one, kind in kinds.items()],
        location=Location(display_name=meeting.names.get(room, room), location_email_address=room) if room else None,
        is_online_meeting=meeting.online,
        online_meeting_provider=OnlineMeetingProviderType.TeamsForBusiness if meeting.online else None,
        transaction_id=key,
        single_value_extended_properties=shapes.mark(key),
    )
    if meeting.recurrence and not meeting.all_day:
        # A series keeps its hour in the zone that it is written in.
        name = zones.in_windows(meeting.timezone, meeting.start.year)
        event.start, event.end = (
            DateTimeTimeZone(date_time=f"{one:%Y-%m-%dT%H:%M:%S}", time_zone=name)
            for one in (meeting.start, meeting.end)
        )
    if meeting.recurrence and event.start:
        event.recurrence = _recurrence(meeting.recurrence, meeting.start.date(), event.start.time_zone)
    return event


def _recurrence(rule: Recurrence, first: date, zone: str | None) -> PatternedRecurrence:
    pattern = RecurrencePattern(type=RecurrencePatternType.Daily, interval=rule.interval)
    weekdays = [zones.WEEK[day] for day in rule.weekdays or [first.weekday()]]
    if rule.week_of_month:
        pattern.type, pattern.days_of_week = RecurrencePatternType.RelativeMonthly, weekdays
        pattern.index = _PLACES[rule.week_of_month]
    elif rule.every == "month":
        pattern.type, pattern.day_of_month = RecurrencePatternType.AbsoluteMonthly, first.day
    elif rule.every == "week" or rule.weekdays:
        pattern.type, pattern.days_of_week = RecurrencePatternType.Weekly, weekdays
        pattern.first_day_of_week = zones.WEEK[0]
    span = RecurrenceRange(type=RecurrenceRangeType.NoEnd, start_date=first, recurrence_time_zone=zone)
    if rule.until:
        span.type, span.end_date = RecurrenceRangeType.EndDate, rule.until
    elif rule.count:
        span.type, span.number_of_occurrences = RecurrenceRangeType.Numbered, rule.count
    return PatternedRecurrence(pattern=pattern, range=span)


def _schedule(found: ScheduleInformation, caller: Caller, year: int) -> Schedule:
    items = (item for item in found.schedule_items or () if item.status not in _FREE)
    busy = tuple(sorted((shapes.from_graph(item.start), shapes.from_graph(item.end)) for item in items))
    hours = found.working_hours
    if not (hours and hours.start_time and hours.end_time and hours.days_of_week):
        return Schedule(busy=busy)
    return Schedule(
        busy=busy,
        timezone=zones.of_hours(hours.time_zone, caller.timezone, year),
        opens=hours.start_time,
        closes=hours.end_time,
        weekdays=tuple(sorted(map(zones.WEEK.index, hours.days_of_week))),
    )
