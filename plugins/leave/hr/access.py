"""What one employee may ask of the HR server, within one transaction. Every permission is checked here."""

from dataclasses import dataclass
from datetime import date

from plugins.language.calendar import DAY
from plugins.leave.contract import (
    MAX_SPAN_DAYS,
    BalanceQuery,
    Balances,
    Calendar,
    CalendarQuery,
    Cancellation,
    Check,
    CheckQuery,
    Failure,
    Match,
    NewRequest,
    Obstacle,
    People,
    PeopleQuery,
    Request,
    Requests,
    RequestState,
    Ruling,
    StatusQuery,
)
from plugins.leave.hr.planner import Planner
from plugins.leave.hr.rules import Rules
from plugins.leave.hr.store import Member, Store
from plugins.text.words import words

MAX_REQUESTS = 200
MAX_PEOPLE = 50


class Refusal(Exception):
    def __init__(
        self, code: str, message: str, obstacles: tuple[Obstacle, ...] = (), state: RequestState | None = None
    ) -> None:
        super().__init__(message)
        self.failure = Failure(code=code, message=message, obstacles=obstacles, state=state)


@dataclass(frozen=True, kw_only=True)
class Access:
    store: Store
    rules: Rules
    me: Member
    in_hr: bool
    today: date
    language: str

    async def find_people(self, query: PeopleQuery) -> People:
        """Find the staff whose given name is among the words, keeping those with the most of their name there."""
        if not query.words:
            # With no words, those who report to the caller. The docstring is the published description, and stays.
            led = [m for m in await self.store.members() if m.active and m.manager == self.me.email]
            return People(people=tuple(Match(name=m.name, email=m.email, close=True) for m in led))
        said = {word for text in query.words for word in words(text)}
        found = {member: len(said & set(words(member.name))) for member in await self.store.called(sorted(said))}
        best = max(found.values(), default=0)
        matches = [
            Match(name=m.name, email=m.email, close=self._close(m)) for m, score in found.items() if score == best
        ]
        return People(people=tuple(sorted(matches, key=lambda match: not match.close)[:MAX_PEOPLE]))

    async def leave_balance(self, query: BalanceQuery) -> Balances:
        """Each year's balance. Another employee's is for their manager and HR only."""
        member = await self._overseen(query.employee)
        return Balances(employee=member.person, years=tuple(await self.store.balances(member.email)))

    async def leave_status(self, query: StatusQuery) -> Requests:
        """One request, an employee's requests, or those that await the caller's decision."""
        if query.request:
            return Requests(requests=(await self._visible(query.request),))
        if query.to_decide:
            found = await self.store.undecided(self.me.email, self.in_hr, MAX_REQUESTS + 1)
        else:
            found = await self.store.requests_of((await self._overseen(query.employee)).email, MAX_REQUESTS + 1)
        return Requests(requests=tuple(found[:MAX_REQUESTS]), truncated=len(found) > MAX_REQUESTS)

    async def team_calendar(self, query: CalendarQuery) -> Calendar:
        """Who is away in the caller's team (for HR, the company), or whether one person is. Never why."""
        everyone = query.everyone and self.in_hr and not query.employee
        if query.employee:
            member = await self.store.member(query.employee)
            if member is None or not (self.in_hr or self._close(member)):
                raise Refusal("forbidden", "You can see only your own team's absences.")
            emails = [member.email]
        elif everyone:
            emails = [member.email for member in await self.store.members() if member.active]
        else:
            led = await self.store.reports(self.me.email)
            emails = [self.me.email, *(led or [*await self.store.reports(self.me.manager), self.me.manager or ""])]
        return Calendar(absences=tuple(await self.store.absences(emails, query)), everyone=everyone)

    async def check_leave(self, query: CheckQuery) -> Check:
        """What some dates would cost the caller, what stands in their way, and the nearest that work."""
        planner = await self._planner()
        span = planner.choose(query, query.working_days, query.half) if query.working_days else query.span
        if span is None:
            raise Refusal("invalid", "That is more than a year of leave.")
        obstacles = tuple(planner.obstacles(span))
        manager = await self.store.member(self.me.manager)
        return Check(
            **dict(span),
            charges=planner.charges(span),
            holidays=planner.workdays.holidays(span, self.language),
            cover=planner.cover(span),
            obstacles=obstacles,
            alternatives=planner.nearest(span) if obstacles else planner.quieter(span) if query.explore else (),
            approver=manager.person if manager and manager.active else None,
        )

    async def request_leave(self, new: NewRequest) -> Request:
        """Request leave for the caller. It then awaits their manager's decision."""
        # Cover belongs to the team and a balance to the person, who may be changing teams just now.
        await self.store.lock(f"team {self.me.manager}")
        await self.store.lock(f"person {self.me.email}")
        planner = await self._planner()
        if obstacles := tuple(planner.obstacles(new)):
            raise Refusal(
                "rules", f"The request breaks these rules: {', '.join(o.rule for o in obstacles)}.", obstacles
            )
        return await self._visible(await self.store.add(self.me.email, new, planner.workdays.cost(new)))

    async def cancel_leave(self, cancellation: Cancellation) -> Request:
        """Withdraw the caller's request. HR may cancel anyone else's, even once it has begun."""
        request = await self._held(cancellation.request, "pending", "approved")
        mine = request.employee.email == self.me.email
        if not (mine or self.in_hr):
            raise Refusal("forbidden", "Only the employee or HR can cancel a request.")
        if mine and request.state == "approved" and request.first_day <= self.today:
            raise Refusal("started", "That leave has begun, so only HR can cancel it.")
        await self.store.settle(request.id, "cancelled", self.me.email)
        return await self._visible(request.id)

    async def decide_leave(self, ruling: Ruling) -> Request:
        """Approve or reject a pending request, as the employee's manager or as HR."""
        request = await self._held(ruling.request, "pending")
        if request.employee.email == self.me.email:
            raise Refusal("own_request", "Nobody can decide on their own request.")
        state: RequestState = "approved" if ruling.decision == "approve" else "rejected"
        await self.store.settle(request.id, state, self.me.email, ruling.comment)
        return await self._visible(request.id)

    def _close(self, member: Member) -> bool:
        peers = self.me.manager is not None and member.manager == self.me.manager
        return peers or self.me.email in (member.email, member.manager) or member.email == self.me.manager

    def _oversees(self, member: Member | None) -> bool:
        return member is not None and (self.in_hr or self.me.email in (member.email, member.manager))

    async def _overseen(self, email: str | None) -> Member:
        member = await self.store.member(email) if email else self.me
        if member is None or not self._oversees(member):
            raise Refusal("forbidden", "Only an employee, their manager and HR can see that.")
        return member

    async def _visible(self, number: int) -> Request:
        request = await self.store.request(number)
        if request is None or not self._oversees(await self.store.member(request.employee.email)):
            raise Refusal("not_found", f"You have no request {number}.")
        return request

    async def _held(self, number: int, *states: RequestState) -> Request:
        await self.store.lock(f"request {number}")
        request = await self._visible(number)
        if request.state not in states:
            raise Refusal("settled", f"Request {number} is already {request.state}.", state=request.state)
        return request

    async def _planner(self) -> Planner:
        team = await self.store.reports(self.me.manager) or [self.me.email]
        booked = await self.store.booked(team, self.today - DAY * MAX_SPAN_DAYS)
        return Planner(
            rules=self.rules,
            workdays=self.rules.workdays(self.me.region),
            today=self.today,
            available={balance.year: balance.available for balance in await self.store.balances(self.me.email)},
            own=[one for one in booked if one.email == self.me.email],
            colleagues=[one for one in booked if one.email != self.me.email and one.last_day >= self.today],
            team_size=len(team),
        )
