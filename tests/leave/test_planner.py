import re
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.local.sample import leave as sample
from plugins.base.errors import Misconfigured
from plugins.leave.contract import Span
from plugins.leave.hr.planner import Booked, Planner
from plugins.leave.hr.rules import Rules, load_rules

TODAY = date(2027, 4, 2)


def span(first, last=None, half=None):
    return Span(first_day=f"2027-{first}", last_day=f"2027-{last or first}", half=half)


def booked(one, email="me"):
    return Booked(**dict(one), id=1, email=email)


def planner(**fields):
    usual = {"rules": Rules(), "workdays": Rules().workdays("ES-MD"), "today": TODAY, "available": {2027: Decimal(23)}}
    return Planner(**usual | fields)


def broken(plan, one):
    return [obstacle.rule for obstacle in plan.obstacles(one)]


def test_notice_counts_calendar_days_to_the_first_working_day():
    assert broken(planner(), span("04-02")) == ["notice"]
    assert broken(planner(), span("04-03", "04-05")) == []
    assert broken(planner(today=date(2027, 4, 4)), span("04-05")) == ["notice"]
    assert broken(planner(), span("04-10", "04-11")) == ["no_working_days"]


def test_consecutive_requests_are_one_stretch():
    plan = planner(own=[booked(span("06-07", "06-11")), booked(span("06-21", "06-25"))])
    assert broken(plan, span("06-14", "06-18")) == []
    plan = planner(own=[booked(span("06-04", "06-11")), booked(span("06-21", "06-25"))])
    assert broken(plan, span("06-14", "06-18")) == ["longest"]


def test_two_halves_of_a_day_do_not_overlap():
    plan = planner(own=[booked(span("06-07", half="morning"))])
    assert broken(plan, span("06-07", half="afternoon")) == []
    assert broken(plan, span("06-07", half="morning")) == broken(plan, span("06-07")) == ["overlap"]
    assert plan.charges(span("06-07", half="afternoon"))[0].days == Decimal("0.5")


def test_a_small_team_may_always_spare_one_person():
    assert broken(planner(team_size=2), span("06-07")) == []
    plan = planner(team_size=2, colleagues=[booked(span("06-07", "06-09"), "other")])
    assert broken(plan, span("06-08", "06-09")) == ["cover"]
    assert plan.nearest(span("06-08", "06-09"))[0] == span("06-10", "06-11")


def test_when_the_balance_is_short_fewer_days_are_offered():
    plan = planner(available={2027: Decimal("2.5")})
    assert plan.nearest(span("06-07", "06-11"))[0] == span("06-07", "06-08")


spans = st.builds(
    lambda start, length: Span(first_day=TODAY + timedelta(start), last_day=TODAY + timedelta(start + length)),
    st.integers(-5, 300),
    st.integers(0, 30),
)


@given(spans, st.lists(spans, max_size=3), st.lists(spans, max_size=8), st.integers(0, 23))
def test_whatever_is_offered_works_and_is_no_longer(wanted, own, others, days):
    colleagues = [booked(one, str(n)) for n, one in enumerate(others)]
    plan = planner(
        own=[booked(one) for one in own], colleagues=colleagues, team_size=8, available={2027: Decimal(days)}
    )
    for offer in plan.nearest(wanted):
        assert plan.works(offer)
        assert len(plan.workdays.within(offer)) <= max(1, len(plan.workdays.within(wanted)))
    assert sum(charge.days for charge in plan.charges(wanted)) == len(plan.workdays.within(wanted))


def test_a_company_sets_its_own_rules_and_closures(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text('notice_days = 10\n[closed.ES]\n2027-06-08 = "Convenio"\n')
    rules = load_rules(path)
    assert (rules.notice_days, rules.workdays("ES-MD").cost(span("06-07", "06-11"))) == (10, {2027: 4})
    path.write_text('[offices]\nLisboa = "XX-1"\n')
    with pytest.raises(Misconfigured, match=r"offices.*XX-1"):
        load_rules(path)


def test_the_sample_policy_states_the_rules_that_the_server_applies():
    policy = " ".join((Path(sample.__file__).parent / "policies" / "vacaciones.md").read_text("utf-8").split())
    patterns = r"tiene (\d+) días", r"hasta (\d+) días", r"al menos (\d+) días", r"como máximo (\d+)", r"del (\d+) %"
    rules = Rules()
    applied = [sample.ENTITLED, sample.MOST_CARRIED_OVER, rules.notice_days, rules.longest_days, rules.away_percent]
    assert [int(re.search(pattern, policy)[1]) for pattern in patterns] == applied
