"""A strict stand-in for Microsoft Graph on loopback. It pages, checks scopes, and fails on demand.

It is seeded like the local office, through `enrol`, `file` and `book`. `effects` lists what really happened.
"""

import base64
import calendar
import html
import itertools
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from aiohttp import web
from babel.core import get_global

from plugins.text.words import words

PAGE = 3
WINDOWS_ZONES = {"Europe/Madrid": "Romance Standard Time", "America/Mexico_City": "Central Standard Time (Mexico)"}
UNTOUCHED_HOURS = {"startTime": "08:00:00.0000000", "endTime": "17:00:00.0000000"}
UNTOUCHED_HOURS["timeZone"] = {"name": "Pacific Standard Time"}
WEEK = "monday tuesday wednesday thursday friday saturday sunday".split()
ANSWERS = {"accept": "accepted", "tentativelyAccept": "tentativelyAccepted", "decline": "declined"}
STRING = r"'((?:[^']|'')*)'"
MARKED = (
    rf"singleValueExtendedProperties/Any\(p: p/id eq 'String \{{[0-9a-f-]{{36}}\}} Name \w+' and p/value eq {STRING}\)"
)
CONDITION = rf"receivedDateTime (ge|lt) (\S+)|(isRead eq false)|\((from/emailAddress/address eq {STRING}(?: or )?)+\)"
ROUTES = (
    ("GET", "users", "users", "User.ReadBasic.All"),
    ("GET", "users/{id}/directReports", "reports", "User.ReadBasic.All"),
    ("GET", "me/mailboxSettings", "settings", "MailboxSettings.ReadWrite"),
    ("PATCH", "me/mailboxSettings", "configure", "MailboxSettings.ReadWrite"),
    ("GET", "users/{id}/manager", "manager", "User.ReadBasic.All"),
    ("GET", "me/manager", "manager", "User.ReadBasic.All"),
    ("GET", "me/mailFolders/{id}/messages", "folder", "Mail.ReadWrite"),
    ("GET", "me/messages", "find_mail", "Mail.ReadWrite"),
    ("POST", "me/messages", "draft", "Mail.ReadWrite"),
    ("GET", "me/messages/{id}", "message", "Mail.ReadWrite"),
    ("PATCH", "me/messages/{id}", "redraft", "Mail.ReadWrite"),
    ("POST", "me/messages/{id}/createReply", "reply", "Mail.ReadWrite"),
    ("POST", "me/messages/{id}/send", "send", "Mail.Send"),
    ("GET", "me/messages/{id}/attachments", "files", "Mail.ReadWrite"),
    ("POST", "me/messages/{id}/attachments", "attach", "Mail.ReadWrite"),
    ("POST", "me/events/{id}/{answer:accept|tentativelyAccept|decline}", "respond", "Calendars.ReadWrite"),
    ("GET", "me/calendarView", "view", "Calendars.ReadWrite"),
    ("POST", "me/calendar/getSchedule", "schedule", "Calendars.ReadWrite"),
    ("GET", "me/events", "find_event", "Calendars.ReadWrite"),
    ("POST", "me/events", "create", "Calendars.ReadWrite"),
    ("GET", "me/events/{id}", "event", "Calendars.ReadWrite"),
    ("PATCH", "me/events/{id}", "move", "Calendars.ReadWrite"),
    ("POST", "me/events/{id}/cancel", "cancel", "Calendars.ReadWrite"),
    ("DELETE", "me/events/{id}", "cancel", "Calendars.ReadWrite"),
)


@dataclass
class Fault:
    step: str
    """A route's name."""
    kind: int | str | Callable
    """A status, "drop", or something to call before the connection drops."""
    after: bool = False
    """The request takes effect first."""
    times: int = 1
    retry_after: str = "0.01"
    code: str | None = None
    """The `error.code` that goes with a status."""


class Failure(Exception):
    pass


def require(condition, code, status=400):
    if not condition:
        raise Failure(status, code)


def recipient(address, name=""):
    return {"emailAddress": {"address": address, "name": name or address}}


def address_of(entry):
    return entry["emailAddress"]["address"]


def wall(moment):
    return {"dateTime": f"{moment:%Y-%m-%dT%H:%M:%S}.0000000", "timeZone": "UTC"}


def instant(value):
    """In UTC or a zone of Windows, which is all that Graph promises."""
    zone = get_global("windows_zone_mapping").get(value["timeZone"])
    require(zone, "TimeZoneNotSupportedException")
    return datetime.fromisoformat(value["dateTime"]).replace(tzinfo=ZoneInfo(zone))


def days_of(recurrence):
    """The dates of a series, for a year."""
    pattern, span = recurrence["pattern"], recurrence["range"]
    first, step = date.fromisoformat(span["startDate"]), pattern["interval"]
    if pattern["type"] == "daily":
        days = [first + timedelta(days=n) for n in range(0, 366, step)]
    elif pattern["type"] == "weekly":
        opening = first - timedelta(days=(first.weekday() - WEEK.index(pattern["firstDayOfWeek"])) % 7)
        days = [opening + timedelta(weeks=n, days=day) for n in range(0, 53, step) for day in range(7)]
        days = [day for day in days if WEEK[day.weekday()] in pattern["daysOfWeek"]]
    else:
        days = []
        for year, month in (divmod(first.year * 12 + first.month - 1 + n, 12) for n in range(0, 13, step)):
            all_days = [date(year, month + 1, n + 1) for n in range(calendar.monthrange(year, month + 1)[1])]
            if pattern["type"] == "absoluteMonthly":
                days.append(all_days[: pattern["dayOfMonth"]][-1])
            else:
                place = ["last", "first", "second", "third", "fourth"].index(pattern["index"]) - 1
                days.append([day for day in all_days if WEEK[day.weekday()] in pattern["daysOfWeek"]][place])
    last = date.fromisoformat(span["endDate"]) if span["type"] == "endDate" else date.max
    return [day for day in days if first <= day <= last][
        : span["numberOfOccurrences"] if span["type"] == "numbered" else None
    ]


def as_html(text):
    return f"<html>\n<body>\n<div>{text}</div>\n</body>\n</html>\n"


def has_mark(item, request):
    key = re.fullmatch(MARKED, request.query["$filter"])
    require(key, "BadRequest")
    return any(mark["value"] == key[1] for mark in item.get("singleValueExtendedProperties", ()))


def begins(terms, text):
    return all(any(word.startswith(term) for word in words(text)) for term in words(" ".join(terms)))


def matches(message, search):
    """KQL: groups of alternatives, joined by AND. Nothing promises that it overlooks accents, so here it does not."""
    text = re.findall(r"\w+", f"{message['from']} {message['subject']} {message['body']['content']}".lower())

    def holds(term):
        if term.startswith("from:"):
            return address_of(message["from"]) == term.removeprefix("from:")
        require(re.fullmatch(r"\w+", term), "BadRequest")
        return any(word.startswith(term) for word in text)

    require(re.fullmatch(r'"[^"]+"', search), "BadRequest")
    return all(any(map(holds, group.strip("()").split(" OR "))) for group in search.strip('"').split(" AND "))


class Graph:
    def __init__(self):
        self.url, self.directory, self.mail, self.events = "", {}, defaultdict(dict), {}
        self.faults, self.steps, self.effects = [], [], []
        self.hours, self.unreadable = {}, set()  # by address: their own working hours; calendars that give an error
        self.series, self.settings = {}, defaultdict(lambda: {"status": "disabled", "externalAudience": "all"})
        self.responses, self.told = {}, []  # by address and event or series; what organisers have heard
        self.late = False  # a mail that is sent shows in no folder until this is unset
        self._ids = (f"AAMk{number}=" for number in itertools.count())

    async def enrol(self, listings):
        self.directory |= {listing.person.email: listing for listing in listings}

    async def file(self, copies):
        for owner, folder, one in copies:
            self.mail[owner][one.id] = {
                "id": one.id,
                "folder": {"sent": "sentitems"}.get(folder, folder),
                "from": recipient(one.sender.email, one.sender.name),
                "toRecipients": [recipient(address) for address in one.to],
                "ccRecipients": [recipient(address) for address in one.cc],
                "subject": one.subject,
                "body": {"contentType": "text", "content": one.body},
                "receivedDateTime": one.at.astimezone(UTC).isoformat(),
                "isRead": not one.unread,
                "replyTo": [recipient(address) for address in one.reply_to],
                "isDraft": False,
            }

    async def book(self, events):
        for one in events:
            invited = [(person, "required") for person in one.attendees] + [(one.room, "resource")] * bool(one.room)
            zone = ZoneInfo(self.directory[one.organizer.email].timezone) if one.all_day else UTC
            self.events[one.id] = {
                "id": one.id,
                "subject": one.subject,
                "start": wall(one.start.astimezone(zone)),
                "end": wall(one.end.astimezone(zone)),
                "isAllDay": one.all_day,
                "organizer": recipient(one.organizer.email, one.organizer.name),
                "attendees": [{**recipient(person.email, person.name), "type": kind} for person, kind in invited],
                "seriesMasterId": one.series,
            }
            if one.series:
                master = {"id": one.series, "type": "seriesMaster", "seriesMasterId": None}
                self.series.setdefault(one.series, self.events[one.id] | master)

    def handler(self, step, scope):
        async def handle(request):
            self.steps.append(step)
            body = await request.json() if request.can_read_body else {}
            fault = next((fault for fault in self.faults if fault.step == step and fault.times), None)
            if fault:
                fault.times -= 1
            response = None if fault and not fault.after else self._answer(step, scope, request, body)
            return self._fail(fault, request) if fault else response

        return handle

    def _answer(self, step, scope, request, body):
        try:
            token = re.fullmatch(r"Bearer graph\|(.+)\|(.*)", request.headers.get("Authorization", ""))
            require(token and token[1] in self.directory, "InvalidAuthenticationToken", 401)
            require(scope in token[2].split(","), "ErrorAccessDenied", 403)
            require(not scope.startswith("Mail.") or "ImmutableId" in request.headers.get("Prefer", ""), "MutableId")
            result = getattr(self, f"_{step}")(token[1], request, {k[0].lower() + k[1:]: v for k, v in body.items()})
        except Failure as failure:
            return web.json_response({"error": {"code": failure.args[1], "message": ""}}, status=failure.args[0])
        if result is None:
            return web.Response(status=202)
        return web.json_response(self._page(result, request) if isinstance(result, list) else result)

    def _fail(self, fault, request):
        if isinstance(fault.kind, int):
            headers = {"request-id": "request-1"} | ({"Retry-After": fault.retry_after} if fault.kind == 429 else {})
            if fault.code:
                return web.json_response({"error": {"code": fault.code}}, status=fault.kind, headers=headers)
            return web.Response(status=fault.kind, headers=headers)
        if callable(fault.kind):
            fault.kind()
        if request.transport:
            request.transport.abort()
        return web.Response(status=500)

    def _page(self, items, request):
        start = int(request.query.get("$skiptoken", 0))
        end = start + min(PAGE, int(request.query.get("$top", 10)))
        more = {"@odata.nextLink": str(request.url.update_query({"$skiptoken": end}))} if end < len(items) else {}
        return {"value": items[start:end], **more}

    def _user(self, email):
        profile = {"id": email.encode().hex(), "displayName": self.directory[email].person.name, "mail": email}
        return {"@odata.type": "#microsoft.graph.user", **profile}

    def _reports(self, me, request, body):
        leads = {email.encode().hex(): email for email in self.directory}
        require(lead := leads.get(request.match_info["id"]), "Request_ResourceNotFound", 404)
        return [self._user(email) for email, one in self.directory.items() if one.manager == lead]

    def _settings(self, me, request, body):
        return {"automaticRepliesSetting": self.settings[me]}

    def _configure(self, me, request, body):
        """Texts are HTML, and come back as whole pages."""
        given = body["automaticRepliesSetting"]
        if given["status"] == "scheduled":
            period = [instant(given[f"scheduled{edge}DateTime"]) for edge in ("Start", "End")]
            require(period[0] < period[1], "InvalidScheduledOofDuration")
        self.settings[me] |= {name: as_html(one) if name.endswith("Message") else one for name, one in given.items()}
        self.effects.append(("configure", given.get("internalReplyMessage", "")))
        return self._settings(me, request, body)

    def _files(self, me, request, body):
        return self._message(me, request, body).get("attachments", [])

    def _attach(self, me, request, body):
        require(body["@odata.type"] == "#microsoft.graph.fileAttachment", "ErrorInvalidRequest")
        require(base64.b64decode(body["contentBytes"], validate=True), "ErrorInvalidRequest")
        self._message(me, request, body).setdefault("attachments", []).append(body)
        return body

    def _users(self, me, request, body):
        if search := request.query.get("$search"):
            require(request.headers.get("ConsistencyLevel") == "eventual", "Request_UnsupportedQuery")
            terms = [re.fullmatch(r'"displayName:(\w+)"', clause) for clause in search.split(" AND ")]
            require(all(terms), "BadRequest")
            return [
                self._user(e) for e, one in self.directory.items() if begins([t[1] for t in terms], one.person.name)
            ]
        wanted = re.fullmatch(f"mail eq {STRING}", request.query["$filter"])
        require(wanted, "BadRequest")
        return [self._user(email) for email in self.directory if email == wanted[1].replace("''", "'").lower()]

    def _manager(self, me, request, body):
        whose = self.directory.get(bytes.fromhex(request.match_info["id"]).decode() if request.match_info else me)
        require(whose and whose.manager, "Request_ResourceNotFound", 404)
        return self._user(whose.manager)

    def _visible(self, me):
        return [one for one in self.mail[me].values() if not (self.late and one["folder"] == "sentitems")]

    def _folder(self, me, request, body):
        found = [one for one in self._visible(me) if one["folder"] == request.match_info["id"]]
        found.sort(key=lambda one: one["receivedDateTime"], reverse=True)
        if search := request.query.get("$search"):
            require(not {"$filter", "$orderby"} & set(request.query), "SearchWithFilter")
            return [one for one in found if matches(one, search)]
        require(request.query["$filter"].startswith(request.query["$orderby"].split()[0]), "InefficientFilter")
        return [one for one in found if all(self._holds(one, part) for part in request.query["$filter"].split(" and "))]

    def _holds(self, message, condition):
        match = re.fullmatch(CONDITION, condition)
        require(match, "BadRequest")
        if match[1]:
            later = datetime.fromisoformat(message["receivedDateTime"]) >= datetime.fromisoformat(match[2])
            return later == (match[1] == "ge")
        if match[3]:
            return not message["isRead"]
        # Exchange can hold a colleague's address in its own form, which a filter does not match.
        return address_of(message["from"]) in set(re.findall(STRING, condition)) - self.directory.keys()

    def _find_mail(self, me, request, body):
        return [one for one in self._visible(me) if has_mark(one, request)]

    def _message(self, me, request, body):
        found = [one for one in self._visible(me) if one["id"] == request.match_info["id"]]
        require(found, "ErrorItemNotFound", 404)
        return found[0]

    def _draft(self, me, request, body):
        own = {"from": recipient(me, self.directory[me].person.name), "receivedDateTime": datetime.now(UTC).isoformat()}
        draft = {**body, **own, "id": next(self._ids), "folder": "drafts", "isDraft": True, "isRead": True}
        return self.mail[me].setdefault(draft["id"], draft)

    def _reply(self, me, request, body):
        original = self._message(me, request, body)
        require(not ("comment" in body and "body" in body["message"]), "SpecifyingBothCommentAndBody")
        to = (original.get("replyTo") or [original["from"]]) + body["message"].get("toRecipients", [])
        # The comment is HTML, and goes above the thread. A body takes the place of both.
        comment = html.unescape(re.sub("<[^>]*>", "", body.get("comment", "").replace("\n", " ").replace("<br>", "\n")))
        thread = f"{comment}\n________\nFrom: {address_of(original['from'])}\n\n{original['body']['content']}"
        given = {"body": {"contentType": "text", "content": thread}, **body["message"]}
        return self._draft(me, request, {**given, "toRecipients": to, "answers": original["id"]})

    def _redraft(self, me, request, body):
        require((draft := self._message(me, request, body))["isDraft"], "ErrorInvalidPropertyUpdateSentMessage")
        require("attachments" not in body, "ErrorInvalidPropertySet")
        draft.update(body)
        return draft

    def _send(self, me, request, body):
        """What a second send of one draft does is not documented, so here it does the worst: it sends again."""
        require(draft := self.mail[me].get(request.match_info["id"]), "ErrorItemNotFound", 404)
        draft.update(folder="sentitems", isDraft=False)
        self.effects.append(("send", draft["subject"]))
        for address in map(
            address_of, draft["toRecipients"] + draft.get("ccRecipients", []) + draft.get("bccRecipients", [])
        ):
            copy = {
                **draft,
                "id": next(self._ids),
                "folder": "inbox",
                "isRead": False,
                "bccRecipients": [],
                "singleValueExtendedProperties": [],
            }
            self.mail[address][copy["id"]] = copy

    def _calendar(self, email, start=None, end=None):
        """A view has occurrences, and the collection their series too. What is declined leaves both."""
        return [
            {**one, "isOrganizer": address_of(one["organizer"]) == email, "responseStatus": {"response": response}}
            for one in [*self.events.values(), *(() if start else self.series.values())]
            for whole in [self.responses.get((email, one.get("seriesMasterId")), "notResponded")]
            if (response := self.responses.get((email, one["id"]), whole)) != "declined"
            and email in map(address_of, [one["organizer"], *one["attendees"]])
            and (start is None or (instant(one["end"]) > start and instant(one["start"]) < end))
        ]

    def _view(self, me, request, body):
        return self._calendar(me, *(datetime.fromisoformat(request.query[k]) for k in ("startDateTime", "endDateTime")))

    def _schedule(self, me, request, body):
        start, end = instant(body["startTime"]), instant(body["endTime"])
        require(len(body["schedules"]) <= 20 and timedelta(0) < end - start < timedelta(days=62), "ErrorInvalidRequest")
        return {"value": [{"scheduleId": email, **self._busy(email, start, end)} for email in body["schedules"]]}

    def _busy(self, email, start, end):
        if email in self.unreadable and end - start > timedelta(days=1):
            return {"error": {"responseCode": "5006", "message": "The result set contains too many calendar entries."}}
        if email not in self.directory:
            return {"error": {"responseCode": "5009", "message": "Unable to resolve the address."}}
        hours = {
            "daysOfWeek": ["monday", "tuesday", "wednesday", "thursday", "friday"],
            "startTime": "09:00:00.0000000",
            "endTime": "18:00:00.0000000",
            "timeZone": {"name": WINDOWS_ZONES[self.directory[email].timezone]},
        }
        hours |= self.hours.get(email, UNTOUCHED_HOURS if self.directory[email].room else {})
        items = [{"status": "busy", "start": e["start"], "end": e["end"]} for e in self._calendar(email, start, end)]
        return {"scheduleItems": items, "workingHours": hours}

    def _find_event(self, me, request, body):
        return [one for one in self._calendar(me) if has_mark(one, request) and one["isOrganizer"]]

    def _create(self, me, request, body):
        times = instant(body["start"]), instant(body["end"])
        require(times[0] < times[1], "ErrorPropertyValidationFailure")
        require(not body["isAllDay"] or not any(one.hour or one.minute for one in times), "ErrorInvalidRequest")
        if same := [
            one
            for one in (self.events | self.series).values()
            if one.get("transactionId", "") == body.get("transactionId")
        ]:
            return same[0]
        link = {"onlineMeeting": {"joinUrl": "https://teams.example/join"}} if body["isOnlineMeeting"] else {}
        event = {"attendees": [], **body, **link, "id": next(self._ids), "organizer": recipient(me)}
        self.effects.append(("create", event["subject"]))
        if not (recurrence := body.get("recurrence")):
            return self.events.setdefault(event["id"], event)
        require(recurrence["range"]["startDate"] == times[0].date().isoformat(), "ErrorInvalidRequest")
        own = {"transactionId": "", "singleValueExtendedProperties": [], "seriesMasterId": event["id"]}
        for day in days_of(recurrence):
            start, end = (wall((one + (day - times[0].date())).astimezone(UTC)) for one in times)
            occurrence = event | own | {"id": next(self._ids), "start": start, "end": end}
            self.events[occurrence["id"]] = occurrence
        return self.series.setdefault(event["id"], event | {"type": "seriesMaster"})

    def _event(self, me, request, body):
        found = [one for one in self._calendar(me) if one["id"] == request.match_info["id"]]
        require(found, "ErrorItemNotFound", 404)
        return found[0]

    def _move(self, me, request, body):
        require((event := self._event(me, request, body))["isOrganizer"], "ErrorAccessDenied", 403)
        require(set(body) - {"@odata.type"} == {"start", "end"}, "UnexpectedChange")
        series, days = event.get("seriesMasterId"), sorted(instant(one["start"]).date() for one in (event, body))
        for other in self.events.values():
            sibling = other["id"] != event["id"] and series and other.get("seriesMasterId") == series
            require(
                not (sibling and days[0] <= instant(other["start"]).date() <= days[1]),
                "ErrorOccurrenceCrossingBoundary",
            )
        self.events[event["id"]].update(body)
        self.effects.append(("move", event["subject"]))
        return self.events[event["id"]]

    def _cancel(self, me, request, body):
        require((event := self._event(me, request, body))["isOrganizer"], "ErrorInvalidRequest")
        self.effects.append(("cancel", event["subject"]))
        for held in (self.events, self.series):
            for key in [key for key, one in held.items() if event["id"] in (key, one.get("seriesMasterId"))]:
                del held[key]

    def _respond(self, me, request, body):
        require(not (event := self._event(me, request, body))["isOrganizer"], "ErrorInvalidRequest")
        for key, one in self.events.items():
            if one.get("seriesMasterId") == event["id"]:
                self.responses.pop((me, key), None)
        self.responses[me, event["id"]] = ANSWERS[request.match_info["answer"]]
        self.effects.append(("respond", event["subject"]))
        if body.get("sendResponse", True):
            self.told.append((address_of(event["organizer"]), request.match_info["answer"], body.get("comment")))


@asynccontextmanager
async def running_graph():
    graph, app = Graph(), web.Application()
    for method, path, step, scope in ROUTES:
        app.router.add_route(method, f"/v1.0/{path}", graph.handler(step, scope))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    graph.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1.0"
    try:
        yield graph
    finally:
        await runner.cleanup()
