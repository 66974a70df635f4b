"""The writer of the `large` profile, in whole runs."""

import pytest

from plugins.base import Draft, Evidence, Finding, Handle, NotFound, Plugin, Seen, Stated, Table, Tool
from tests.support.team import call, claim, plan, task
from tests.team.miniature import Shelf
from tests.team.scripts import CAP, HOTEL, MAIL, METRIC, QUOTE_HOTEL, report

HOTELS, SPEND = task("documents", "hotels limit"), task("data", "spend in Sales")
REFUSED = {"rulings": [{"supported": False, "reason": "It is another limit."}]}


class Wish(Draft):
    query: str


class Fixed(Plugin):
    """Each of its tools gives the same outcome."""

    def __init__(self, outcome, names=("metric", "select")):
        async def run(arguments, job):
            return outcome

        self._tools = [Tool(name, "A result.", Wish, run) for name in names]

    async def tools(self):
        return self._tools


def breakdown(*rows, truncated=False, handles=()):
    evidence = Evidence(kind="query", source="expenses", columns=("name", "spend"), rows=rows, truncated=truncated)
    table = Table(columns=("Name", "Spend"), rows=tuple((name, f"€{int(value):,}") for name, value in rows))
    finding = Finding(statement="Spend:", status="verified", evidence=(evidence.id,), table=table, handles=handles)
    return Fixed(Stated(findings=(finding,), evidence=(evidence,)))


def says(*sentences):
    return {"sentences": [{"text": text, "uses": list(uses)} for text, *uses in sentences]}


def agreeing(request):
    return {"rulings": [{"supported": True, "reason": ""}] * request.text.count('"claim":')}


async def concluded(team, *replies, text="How does spend stand?", tasks=(SPEND,)):
    team.model.says("supervisor", plan(*tasks, conclude=True)).always("data", METRIC).says("writer", *replies)
    team.model.standing.setdefault("judge", agreeing)
    return await team.ask(text)


async def test_a_specialist_applies_a_rule_to_the_employees_case_in_three_calls(team):
    over = claim("No: €152 is €{152 - 120} over the limit{152 > 120}.", quote=HOTEL)
    team.model.says("supervisor", plan(HOTELS)).says("documents", report(over)).says("judge", agreeing)
    answer = await team.ask("My hotel was 152 euros, is it covered?")
    (finding,) = answer.findings
    assert (finding.statement, finding.status) == ("No: €152 is €32 over the limit.", "verified")
    assert finding.working == ("€152 − €120 = €32", "€152 > €120") and answer.usage.model_calls == 3
    judged = team.model.shown("judge")[0].text
    assert "My hotel was 152 euros" in judged and "Madrid" in judged and finding.working[0] in judged


async def test_a_number_that_only_the_plan_holds_proves_nothing(team):
    invented = report(claim("Hotels are refunded up to €999.", quote=HOTEL))
    team.model.says("supervisor", plan(task("documents", "hotels 999"))).says("documents", invented, QUOTE_HOTEL)
    assert "999" not in (await team.ask("Hotel limit?")).answer


@pytest.mark.parametrize(("tool", "status"), [("metric", "verified"), ("select", "inferred")])
async def test_the_opening_joins_two_sources_and_inherits_their_doubt(team, tool, status):
    team.model.says("documents", report(claim(CAP))).says("data", call(tool, query="spend"))
    tasks = (task("documents", "travel cap"), SPEND)
    answer = await concluded(team, says(("Yes, by {40000 - 31500}.", 1, 2)), tasks=tasks)
    first = answer.findings[0]
    assert (first.statement, first.status, first.citations) == ("Yes, by €8,500.", status, (1, 2))
    assert answer.answer.startswith("Yes, by €8,500. [1][2]") and len(answer.findings) == 3


async def test_the_writer_sees_the_rows_and_none_is_an_answer(make):
    team = make(data=breakdown(("Sales", "31500"), ("Legal", "900")))
    team.model.says("documents", report(claim(CAP)))
    answer = await concluded(team, says(("None{31500 < 40000}.", 1, 2)), tasks=(task("documents", "travel"), SPEND))
    assert "Legal | €900" in team.model.shown("writer")[0].text and "Legal | €900" in team.model.shown("judge")[0].text
    assert (answer.status, answer.findings[0].statement) == ("answered", "None.")


async def test_it_is_not_called_unless_the_plan_asks(team):
    team.model.says("supervisor", plan(SPEND)).says("data", METRIC)
    assert (await team.ask("Did Sales spend 500 €?")).usage.model_calls == 2


async def test_a_rejected_sentence_is_written_again(team):
    answer = await concluded(team, says(("Half is €15,750.", 1)), says(("Half is €{31500 / 2}.", 1)))
    assert "The number 15750 EUR is not in" in team.model.shown("writer")[1].text
    assert answer.findings[0].statement == "Half is €15,750."


@pytest.mark.parametrize("reply", [says(("It is €9.", 1)), says(("It is low.", 7)), says(("It is low.", 1)), "?"])
async def test_the_findings_are_still_shown_when_every_attempt_fails(team, reply):
    team.model.always("writer", reply).always("judge", REFUSED)
    answer = await concluded(team)
    assert (answer.status, [f.statement for f in answer.findings]) == ("answered", ["Spend: 31.500 €."])
    assert len(team.model.shown("writer")) == 3


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [("{700 + 300}", "rows are missing"), ("{700 / 0}", "dividing by zero"), ("{700 - 50}", "different units")],
)
async def test_a_figure_that_cannot_be_worked_out_gives_way_to_the_reason(make, sentence, reason):
    team = make(data=breakdown(("Sales", "700"), ("Legal", "300"), ("HR", "0"), truncated=True))
    answer = await concluded(team, says((f"It is {sentence}.", 1)), text="How does it stand against $50?")
    assert answer.status == "partial" and answer.answer.startswith("I can't work that out") and reason in answer.answer


async def test_why_is_answered_from_what_surrounds_the_last_quote(make):
    team = make(documents=Shelf({"h.md": f"{HOTEL} With clients it is 170 €."}))
    team.model.says("supervisor", plan(HOTELS), plan(recalls=True, conclude=True)).says("documents", QUOTE_HOTEL)
    team.model.says("writer", says(("Only stays with clients get €170.", 1))).says("judge", agreeing)
    answer = await team.ask("why no more?", await team.ask("Hotel limit?"))
    assert [(f.statement, f.status) for f in answer.findings] == [("Only stays with clients get €170.", "verified")]
    assert "170 €" in answer.citations[0].quote


async def test_the_order_in_which_the_writer_ranks_is_the_order_of_the_handles(make):
    people = tuple(Handle(kind="person", ref=name) for name in ("Ana", "Bea", "Cris"))
    team = make(data=breakdown(("Ana", "1"), ("Bea", "5"), ("Cris", "9"), handles=people))
    answer = await concluded(team, says(("They differ.", 1), ("Cris spent most.", 4), ("Then Bea.", 3)))
    team.model.says(
        "supervisor", plan(task("data", "her spend", handles=["person1", "person2", "person3"], follows=True))
    )
    await team.ask("And the first one?", answer)
    assert [line for line in team.model.shown("data")[-1].text.splitlines() if line.startswith("person")] == [
        "person 1: Cris",
        "person 2: Bea",
        "person 3: Ana",
    ]


async def conditional(team, *rulings, limit="40k"):
    mail = task("actions", "Mail Ana", writes=["send_mail"], needs=[1], condition=f"spend is over {limit} €")
    team.model.says("supervisor", plan(SPEND, mail)).says("data", METRIC).always("actions", MAIL)
    team.model.says("writer", *({"uses": [1], "text": "Spend is €31,500."} | ruling for ruling in rulings))
    team.model.always("judge", agreeing)
    return await team.ask(f"If spend is over {limit} €, mail ana@example.com that the report is ready")


async def test_a_condition_that_is_met_leads_to_the_card(team):
    answer = await conditional(team, {"comparison": "31500 > 30000", "met": "yes"}, limit="30k")
    assert answer.status == "needs_approval" and ("€31,500 > €30,000",) in [f.working for f in answer.findings]


async def test_code_overrules_a_wrong_ruling_and_an_unmet_condition_is_an_answer(team):
    test = {"comparison": "31500 > 40000"}
    answer = await conditional(team, {"met": "yes"}, test | {"met": "yes"}, test | {"met": "no"})
    assert (answer.status, answer.proposals, answer.findings[0].working) == ("answered", (), ("€31,500 ≤ €40,000",))
    assert "not met, so I've done nothing about “Mail Ana”" in answer.answer


async def test_a_condition_that_cannot_be_told_proposes_nothing_and_says_why(team):
    answer = await conditional(team, {"met": "unknown", "text": "The period is missing."})
    assert (answer.status, answer.proposals) == ("partial", ()) and "The period is missing." in answer.answer


async def test_general_help_is_plain_labelled_text_from_a_call_that_read_nothing(team):
    team.model.says("supervisor", plan(HOTELS), plan(reply="general")).says("documents", QUOTE_HOTEL)
    team.model.says("writer", {"about_company": False, "text": "Use **VLOOKUP** [1]"})
    answer = await team.ask("How do I look a value up in Excel?", await team.ask("Hotel limit?"))
    (shown,) = team.model.shown("writer")
    assert "tools" not in shown.body and "120" not in shown.text and answer.findings == ()
    assert answer.answer.startswith(r"Use \*\*VLOOKUP\*\* \[1\]") and "not from the company's sources" in answer.answer


async def test_general_help_says_nothing_of_the_company_and_sends_nobody_to_hr(team):
    team.model.says("supervisor", plan(reply="general")).says("writer", {"about_company": True, "text": "It is 30."})
    answer = await team.ask("Guess how many days we get")
    assert "outside what I do" in answer.answer and "30" not in answer.answer and "HR" not in answer.answer


@pytest.mark.parametrize("truncated", [False, True])
async def test_a_documents_table_is_shown_as_one_and_says_if_rows_are_missing(make, truncated):
    rows = (("Junior", "22.000 €"), ("Senior", "45.000 €"), ("Head", "60.000 €"))
    text = "\n".join(f"Level: {level}; From: {pay}" for level, pay in rows)
    bands = Evidence(kind="document", source="bands.md", section="Bands", text=text, columns=("Level", "From"))
    seen = Seen(evidence=(bands.model_copy(update={"rows": rows, "truncated": truncated}),))
    team = make(documents=Fixed(seen, ["search"]))
    team.model.says("supervisor", plan(task("documents", "bands")))
    team.model.says("documents", call("search", query="bands"), report(claim(text)))
    answer = await team.ask("What are the bands?")
    assert answer.findings[0].table.rows == rows and answer.answer.count("45.000 €") == 1
    assert ("Only 3 of this table's rows" in answer.answer) == truncated


async def test_what_could_not_be_taken_into_account_is_said(make):
    team = make(data=breakdown(("Sales", "700")))
    team.model.says("supervisor", plan(SPEND)).says("data", call("metric", query="spend", unsupported=["without VAT"]))
    answer = await team.ask("Spend without VAT?")
    assert answer.status == "partial" and "I couldn't take “without VAT” into account." in answer.answer


async def test_a_near_miss_is_shown_and_is_no_finding(make):
    near = NotFound(closest=(Evidence(kind="document", source="hotels.md", text=HOTEL),))
    team = make(documents=Fixed(near, ["search"]))
    team.model.says("supervisor", plan(HOTELS)).says("documents", call("search", query="hostels"))
    answer = await team.ask("Hostel limit?")
    assert (answer.status, answer.findings) == ("not_found", ()) and "closest" in answer.answer
    assert answer.citations[0].quote == HOTEL


async def test_a_warm_reply_takes_the_place_of_the_fixed_one_as_plain_text(team):
    team.model.says("supervisor", plan(reply="thanks", say="*Merry* Christmas!"))
    assert (await team.ask("Merry Christmas, and thanks!")).answer == r"\*Merry\* Christmas!"
