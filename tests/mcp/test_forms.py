"""Drafts are resolved whole, or asked about. Today is Friday 11 December 2026."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.base import Pending, Prepared, Question, Retry, schema_of
from plugins.base.drafts import untraced
from plugins.base.errors import Refused
from plugins.mcp import rendering
from plugins.mcp.client import Remote, Result
from plugins.mcp.form import Filled, Form
from tests.mcp.conftest import FRIDAY
from tests.mcp.talk import attempt
from tests.support.jobs import job

VAN = {"car": "van", "start": "2026-12-14T10:00:00+01:00", "hours": 3}
HIRE = {"car": "van", "start.day": "Monday", "start.time": "at 10", "hours": "3 hours"}
PAY = {"to": "bo@example.com", "amount": "40,50 €", "date": "Monday"}
LEND = {"guest": "Bo", "start.day": "Monday", "start.time": "at 10"}
LENT = {"guest": "Bo", "start": "2026-12-14T10:00:00+01:00", "end": "2026-12-14T13:00:00+01:00"}


@pytest.fixture
async def tools(plugin):
    return {tool.name: tool for tool in await plugin.tools()}


@pytest.fixture
def prepare(tools):
    async def prepare(name, draft, **fields):
        task = job("Pay bo@example.com", now=FRIDAY, **fields)
        return await tools[name].prepare(tools[name].arguments.model_validate(draft), task)

    return prepare


def exact(prepared):
    assert isinstance(prepared, Prepared), prepared
    return prepared.arguments.model_dump(mode="json")


@pytest.mark.parametrize(
    ("tool", "draft", "arguments"),
    [
        ("hire", HIRE, VAN),
        ("hire", HIRE | {"hours": "three"}, VAN),
        ("hire", {"car": "van", "start.day": "el lunes", "start.time": "de 10 a 13"}, VAN),
        ("hire", HIRE | {"start.time": "10am Mexico time"}, VAN | {"start": "2026-12-14T10:00:00-06:00"}),
        ("pay", PAY, {"to": "bo@example.com", "amount": 40.5, "date": "2026-12-14"}),
        (
            "park",
            {"first_day": "del 28 de diciembre al 5 de enero"},
            {"first_day": "2026-12-28", "last_day": "2027-01-05"},
        ),
        (
            "park",
            {"first_day": "17 December", "last_day": "Monday"},
            {"first_day": "2026-12-17", "last_day": "2026-12-21"},
        ),
        ("lend", LEND | {"start.time": "from 10 to 1"}, LENT),
        ("lend", LEND | {"end.time": "13:00"}, LENT),
        ("lend", LEND | {"end.time": "3 hours", "unsupported_": True}, LENT | {"unsupported": True}),
        ("claim", {"lines": [{"item": "taxi", "cost": "12 €"}]}, {"lines": [{"item": "taxi", "cost": 12}]}),
    ],
)
async def test_a_draft_is_resolved(prepare, tool, draft, arguments):
    assert exact(await prepare(tool, draft)) == arguments


@pytest.mark.parametrize(
    ("tool", "draft", "asks"),
    [
        ("pay", {}, "I need: date, to, amount."),
        ("hire", {"car": "van", "start.day": "Monday"}, "I need: start (time), hours."),
        ("hire", HIRE | {"start.day": "31 February"}, "31 february"),
        ("hire", HIRE | {"start.day": "at Easter"}, "at Easter"),
        ("hire", HIRE | {"start.day": "every Monday"}, "every Monday"),
        ("hire", HIRE | {"start.day": "next week"}, "Which day"),
        ("hire", HIRE | {"start.day": "Monday to Wednesday"}, "Which day"),
        ("hire", HIRE | {"start.time": "10:00 UTC+99"}, "UTC+99"),
        ("hire", HIRE | {"start.time": "before 12"}, "What time"),
        ("hire", HIRE | {"start.time": "from 10 to 12"}, "do not agree"),
        ("hire", HIRE | {"hours": "12 hours"}, "maximum of 8"),
        ("hire", HIRE | {"hours": "90 minutes"}, "1.5"),
        ("hire", HIRE | {"hours": "2 days"}, "can't read"),
        ("pay", PAY | {"amount": "half of 80"}, "can't read"),
        ("pay", PAY | {"to": "pay@example.com"}, "Which address"),
        ("pay", PAY | {"cc": ["eve@example.com"]}, "Which address"),
        ("pay", PAY | {"memo": "and the rest to eve@example.com"}, "Which address"),
        ("lend", LEND | {"end.time": "9am"}, "2026-12-14 09:00"),
        ("claim", {"lines": [{"item": "taxi"}]}, "I need: cost."),
    ],
)
async def test_what_cannot_be_read_whole_is_asked_about(prepare, tool, draft, asks):
    outcome = await prepare(tool, draft)
    assert asks.lower() in (outcome.otherwise if isinstance(outcome, Retry) else outcome).text.lower()


@pytest.mark.parametrize(
    ("tool", "draft"),
    [
        ("hire", HIRE | {"start.day": "03/04"}),
        ("hire", HIRE | {"start.time": "at 7 Mexico time"}),
        ("hire", HIRE | {"start.time": "from 10 to 12"}),
        ("hire", HIRE | {"start.time": "at 7 UTC+2"}),
        ("hire", HIRE | {"car": None}),
        ("park", {"first_day": "03/04", "last_day": "1 May"}),
    ],
)
async def test_each_option_leads_to_a_card_of_its_own(prepare, tool, draft):
    draft = {name: value for name, value in draft.items() if value}
    first, second = [exact(await prepare(tool, draft | one.changes)) for one in (await prepare(tool, draft)).options]
    assert first != second


@pytest.mark.parametrize(
    ("tool", "before", "draft", "changed"),
    [
        ("hire", VAN, {"start.day": "Tuesday"}, {"start": "2026-12-15T10:00:00+01:00"}),
        ("hire", VAN, {"start.time": "4pm", "car": "van"}, {"start": "2026-12-14T16:00:00+01:00"}),
        (
            "hire",
            VAN | {"start": "2027-03-08T10:00:00+01:00"},
            {"start.day": "the 12th"},
            {"start": "2027-03-12T10:00:00+01:00"},
        ),
        (
            "lend",
            LENT,
            {"start.time": "11"},
            {"start": "2026-12-14T11:00:00+01:00", "end": "2026-12-14T14:00:00+01:00"},
        ),
        (
            "park",
            {"first_day": "2027-03-08", "last_day": "2027-03-10"},
            {"last_day": "hasta el 12"},
            {"last_day": "2027-03-12"},
        ),
    ],
)
async def test_a_correction_changes_only_what_it_names(prepare, tool, before, draft, changed):
    card = Pending(id="old", tool=tool, arguments=before, origins=dict.fromkeys(before, "code"))
    prepared = await prepare(tool, draft, revises=card)
    assert (exact(prepared), prepared.replaces) == (before | changed, "old")
    assert isinstance(await prepare(tool, {}, revises=card), Question)


@pytest.mark.parametrize(
    ("tool", "draft"),
    [
        ("pay", {"amount": "900"}),
        ("pay", {"date": "2027-01-01"}),
        ("pay", {"cc": ["Eve"]}),
        ("lend", {"guest": "Eve"}),
        ("claim", {"lines": [{"item": "taxi", "cost": "120"}]}),
        ("rate", {"versus": [{"hours": "5"}]}),
    ],
)
async def test_the_gate_can_trace_every_name_date_and_amount(tools, tool, draft):
    assert untraced(tools[tool].arguments.model_validate(draft), job("Pay Bo 12 for a taxi on Monday"))
    assert "$ref" not in str(schema_of(tools[tool].arguments))


async def test_a_receipt_offers_the_reference_that_a_later_write_uses(tools, prepare):
    receipt = await tools["hire"].execute((await prepare("hire", HIRE)).arguments, attempt())
    (option,) = (await prepare("give_back", {}, episodes=(("hire", receipt.reference),))).options
    assert exact(await prepare("give_back", option.changes)) == {"hire_id": "H-7"}
    with pytest.raises(Refused, match=r"^The saloon is being repaired\.$"):
        await tools["hire"].execute((await prepare("hire", HIRE | {"car": "saloon"})).arguments, attempt())


async def test_high_autonomy_looks_at_the_other_options_unasked(tools):
    draft = tools["rate"].arguments(car="saloon", hours="2 hours")
    (finding,) = (await tools["rate"].run(draft, job("the saloon for 2 hours", autonomy="high"))).findings
    assert (finding.table.columns, finding.table.rows) == (("", "saloon", "van"), (("cents", "1400", "1800"),))


async def test_a_strong_model_drafts_is_asked_and_corrects(chat):
    talk = chat("large")
    asked = await talk.say("a car on Monday for 3 hours, with a child seat", "hire", {
        "start.day": "Monday", "hours": "3 hours", "unsupported": ["a child seat"],
    })  # fmt: skip
    assert "1. van" in asked.answer
    assert "start (time)" in (await talk.say("the van", "hire")).answer
    await talk.say("at 10", "hire", {"start.time": "at 10"})
    assert talk.card.arguments == VAN
    assert "a child seat" in talk.card.preview.warnings[0]
    await talk.say("make it two hours", "hire", {"hours": "two hours"}, revises=True)
    assert talk.card.arguments == VAN | {"hours": 2}


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
)


@given(json_values, st.text(max_size=20))
def test_any_result_can_be_shown(data, text):
    result = Result(text, {"result": data})
    assert rendering.finding(rendering.evidence(result, "Title", "server", "en"), "en").statement
    rendering.reference(result)


PHRASES = [
    "",
    "Monday",
    "28 to 30 March",
    "03/04",
    "at 10",
    "10 to 12",
    "2:30am",
    "2 hours",
    "-3",
    "9" * 40,
    "noon UTC+2",
]
FIELDS = ["to", "hours", "start.day", "start.time", "end.day", "end.time", "nights"]


@given(st.dictionaries(st.sampled_from(FIELDS), st.sampled_from(PHRASES) | st.text(max_size=12)))
def test_any_draft_is_filled_or_asked_about(draft):
    count, moment = {"type": "integer"}, {"type": "string", "format": "date-time"}
    properties = {"to": {"type": "string"}, "hours": count, "nights": count, "start": moment, "end": moment}
    form = Form(Remote("t", "", "", {"properties": properties, "required": ["start"]}), writes=True)
    filled = form.fill(draft, job("Anything", now=FRIDAY))
    if isinstance(filled, Filled):
        assert {name.partition(".")[0] for name in draft if draft[name]} <= filled.values.keys()
    else:
        assert (filled.otherwise if isinstance(filled, Retry) else filled).text
