import asyncio
from datetime import UTC, date, datetime, timedelta

import httpx
import jwt
import pytest

from app.local.sample.staff import DEFAULT_USER, employee, staff
from app.settings import Settings
from app.wiring.leave import build, enabled, hr_server
from plugins.base.errors import Misconfigured, Unavailable
from plugins.leave.contract import AUDIENCE
from plugins.leave.hr.web import build_app
from plugins.mcp.identity import CALLER, Signer
from tests.leave.conftest import COLLEAGUE, FRIDAY, HR, MANAGER
from tests.leave.conversation import Conversation
from tests.mcp.talk import serving

WEEK = {"first_day": "2027-05-10", "last_day": "2027-05-14"}
SECRET = "s" * 32
FINANCE = "finance@example.com"


def code(result):
    return result.get("error", {}).get("code")


async def available(hr, year, user=DEFAULT_USER):
    return next(one["available"] for one in (await hr("leave_balance", user))["years"] if one["year"] == year)


async def test_fifty_concurrent_requests_never_overdraw_a_balance(hr):
    days = [(date(2027, 3, 2) + timedelta(weeks=n // 2, days=n % 2)).isoformat() for n in range(50)]
    results = await asyncio.gather(*(hr("request_leave", first_day=day, last_day=day) for day in days))
    assert sum("id" in result for result in results) == 23
    assert await available(hr, 2027) == "0"


async def test_a_whole_team_asking_at_once_keeps_its_cover(hr):
    team = [person.email for person in staff() if person.manager == MANAGER]
    results = await asyncio.gather(*(hr("request_leave", email, **WEEK) for email in team))
    assert sum("id" in result for result in results) == len(team) // 4
    assert {r["error"]["obstacles"][0]["rule"] for r in results if code(r)} == {"cover"}


async def test_one_key_makes_one_request_however_often_it_arrives(hr):
    results = await asyncio.gather(*(hr("request_leave", key="k", **WEEK) for _ in range(20)))
    assert len({result["id"] for result in results}) == 1
    assert await available(hr, 2027) == "18"
    assert code(await hr("request_leave", key="k", first_day="2027-06-01", last_day="2027-06-01")) == "invalid"
    assert (await hr("request_leave", COLLEAGUE, key="k", **WEEK))["employee"]["email"] == COLLEAGUE


async def test_days_follow_each_office_and_each_year(hr):
    span = {"first_day": "2026-12-28", "last_day": "2027-01-06"}
    madrid, mexico = await hr("check_leave", **span), await hr("check_leave", COLLEAGUE, **span)
    assert [(c["year"], c["days"]) for c in madrid["charges"]] == [(2026, "4"), (2027, "2")]
    assert [(c["year"], c["days"]) for c in mexico["charges"]] == [(2026, "4"), (2027, "3")]
    await hr("request_leave", **span)
    assert (await available(hr, 2026), await available(hr, 2027)) == ("13", "21")


@pytest.mark.parametrize(
    "ending", [("cancel_leave", DEFAULT_USER, {}), ("decide_leave", MANAGER, {"decision": "reject"})]
)
async def test_days_come_back(hr, ending):
    tool, user, more = ending
    number = (await hr("request_leave", **WEEK))["id"]
    await hr(tool, user, request=number, **more)
    assert await available(hr, 2027) == "23"
    assert code(await hr("decide_leave", MANAGER, request=number, decision="approve")) == "settled"


async def test_only_the_manager_or_hr_decides_and_never_for_themselves(hr):
    number = (await hr("request_leave", **WEEK))["id"]
    approve = {"request": number, "decision": "approve"}
    refusals = [code(await hr("decide_leave", user, **approve)) for user in (DEFAULT_USER, COLLEAGUE, FINANCE)]
    assert refusals == ["own_request", "not_found", "not_found"]
    assert code(await hr("cancel_leave", MANAGER, request=number)) == "forbidden"
    own = (await hr("request_leave", HR, **WEEK))["id"]
    assert code(await hr("decide_leave", HR, request=own, decision="approve")) == "own_request"
    both = await asyncio.gather(hr("decide_leave", MANAGER, **approve), hr("decide_leave", HR, **approve))
    assert sorted(str(code(result)) for result in both) == ["None", "settled"]


async def test_who_sees_what(hr):
    await hr("request_leave", note="Operación de mi madre", **WEEK)
    for tool in ("leave_balance", "leave_status"):
        codes = [code(await hr(tool, user, employee=DEFAULT_USER)) for user in (MANAGER, HR, COLLEAGUE, FINANCE)]
        assert codes == [None, None, "forbidden", "forbidden"]
    calendar = await hr("team_calendar", COLLEAGUE, **WEEK)
    assert [one["name"] for one in calendar["absences"]] == ["Elena Navarro"]
    assert "madre" not in str(calendar)
    assert code(await hr("team_calendar", FINANCE, employee=DEFAULT_USER, **WEEK)) == "forbidden"


async def test_leave_that_has_begun_is_cancelled_only_by_hr(hr, resources):
    number = (await hr("request_leave", **WEEK))["id"]
    await hr("decide_leave", MANAGER, request=number, decision="approve")
    resources.clock = lambda: datetime(2027, 5, 9, 22, 30, tzinfo=UTC)  # already Monday in Madrid
    assert code(await hr("cancel_leave", request=number)) == "started"
    assert (await hr("cancel_leave", HR, request=number))["state"] == "cancelled"


async def test_someone_who_left_is_refused(hr, pool):
    await pool.execute("UPDATE hr.staff SET active = false WHERE email = $1", DEFAULT_USER)
    assert code(await hr("leave_balance")) == "unknown_employee"


@pytest.mark.parametrize(
    "arguments",
    [
        {"first_day": "2027-05-14", "last_day": "2027-05-10"},
        {"first_day": "9999-12-31", "last_day": "9999-12-31"},
        {"first_day": "2027-01-01", "last_day": "2029-01-01"},
        {**WEEK, "half": "morning"},
        {**WEEK, "note": "a\x00b"},
        {},
    ],
)
async def test_bad_arguments_are_refused(hr, arguments):
    assert code(await hr("request_leave", **arguments)) == "invalid"


async def test_over_http_only_a_valid_token_names_the_caller(resources):
    resources.clock, signer = lambda: FRIDAY, Signer(SECRET, AUDIENCE)
    me, expired = employee().caller, {"iss": "conserje", "aud": AUDIENCE, "iat": 1, "exp": 2}
    meta = {CALLER: employee(HR).caller.model_dump(mode="json")}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "leave_balance", "_meta": meta}}
    async with (
        serving(build_app(await hr_server(resources), signer)) as url,
        httpx.AsyncClient(headers={"Accept": "application/json, text/event-stream"}, trust_env=False) as http,
    ):

        async def post(token):
            return await http.post(f"{url}/mcp", json=body, headers={"Authorization": f"Bearer {token}"})

        for bad in (
            "x",
            Signer("t" * 32, AUDIENCE).sign(me),
            Signer(SECRET, "other").sign(me),
            jwt.encode(expired, SECRET),
        ):
            assert (await post(bad)).status_code == 401
        assert (await post(signer.sign(None))).json()["result"]["isError"]
        assert (await post(signer.sign(me))).json()["result"]["structuredContent"]["employee"]["email"] == DEFAULT_USER

        resources.settings = Settings(hr_url=f"{url}/mcp", hr_secret=SECRET, sample=False)
        talk = Conversation(await build(resources), now=FRIDAY)
        await talk.call("request_leave", when="10 to 14 May")
        assert (await talk.approve()).summary.startswith("Request")
        resources.settings = Settings(hr_url=f"{url}/mcp", hr_secret="t" * 32)
        with pytest.raises(Unavailable, match=r"identity token.*CONSERJE_HR_SECRET"):
            await (await build(resources)).tools()


async def test_leave_is_off_outside_the_sample_until_connected(resources):
    assert not enabled(Settings(sample=False))
    resources.settings = Settings(sample=False, hr_url="https://hr.example.com/mcp")
    assert enabled(resources.settings)
    with pytest.raises(Misconfigured, match="CONSERJE_HR_SECRET"):
        await build(resources)
