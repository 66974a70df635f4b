"""The help for a weak model. The encoders and the model are stand-ins, so this proves mechanics and never quality."""

from dataclasses import dataclass, field

import pytest

from app.core.contracts import Conversation, Plan, Task
from app.evals.sandbox import Sandbox
from app.small import documents as small
from app.small.work import Work
from app.wiring import documents
from plugins.base import NotFound
from tests.documents.conftest import LISBON, price_list, write
from tests.support.jobs import job
from tests.support.team import Harness

CITIES = "Límites de hotel y dietas"
CANTEEN = b"""# Canteen

The canteen opens at noon. On Friday it stays shut.

# Lockers

Lockers are emptied monthly.
"""


@dataclass
class Ranker:
    """A text has the logit of the first of these words that it holds."""

    logits: dict

    async def rank(self, question, texts):
        return [next((logit for word, logit in self.logits.items() if word in text), -20) for text in texts]


@dataclass
class Model:
    """It restates a message as `questions`, and believes the passages whose heading starts with one of `picks`."""

    picks: tuple = ()
    questions: tuple = ()
    unanswered: str = "no question"
    sureness: float = 2
    second_opinion: int = 0
    requests: list = field(default_factory=list)

    async def ask(self, instructions, examples, request, schema, max_tokens):
        self.requests.append(request)
        return list(self.questions) if schema["type"] == "array" else self.second_opinion

    async def odds(self, instructions, examples, request):
        self.requests.append(request)
        believed = request.removeprefix("Passage: ").startswith(self.picks) and self.unanswered not in request
        return self.sureness if believed else -20


async def answer(plugin, text, model=None, *, goal=None, after=None, earlier="", optional=False, **fields):
    """With no model, none may be asked."""
    fields |= {"follows": True, "state": after.state} if after else {}
    task, asked = job(goal or text, words=(text,), **fields), model or Model()
    [tool] = await plugin.tools()

    def call(_, draft):
        return tool.run(draft, task)

    outcome = await small.begin(Work(task, plugin, {}, (), text, earlier, optional, call, asked.ask, asked.odds))
    assert model or not asked.requests
    return outcome


def quotes(outcome):
    return [evidence.quote for evidence in outcome.evidence]


@pytest.fixture
async def canteen(library, resources):
    await library.upload("a.md", CANTEEN)
    return await documents.build(resources)


async def test_a_sure_ranker_needs_no_model_and_the_exception_is_quoted_too(canteen):
    canteen.library.ranker = Ranker({"noon": 5})
    assert quotes(await answer(canteen, "canteen opens")) == ["The canteen opens at noon. On Friday it stays shut."]


async def test_without_a_ranker_the_model_always_looks_and_may_say_none(canteen):
    assert "noon" in quotes(await answer(canteen, "canteen opens", Model(("Canteen",))))[0]
    nothing = await answer(canteen, "canteen opens", Model())
    assert isinstance(nothing, NotFound) and "noon" in nothing.closest[0].quote


async def test_a_passage_far_behind_in_the_rankers_order_needs_a_surer_model(canteen):
    canteen.library.ranker = Ranker({"noon": -30, "monthly": -10})
    assert isinstance(await answer(canteen, "canteen opens", Model(("Canteen",), sureness=1)), NotFound)
    assert "noon" in quotes(await answer(canteen, "canteen opens", Model(("Canteen",), sureness=9)))[0]


async def test_a_model_that_is_convinced_reads_no_further(canteen):
    model = Model(("Canteen", "Lockers"))
    assert "noon" in quotes(await answer(canteen, "canteen opens", model))[0] and len(model.requests) == 1


async def test_background_is_got_past_by_searching_again_in_other_words(sample):
    sample.library.ranker = Ranker({"Report a lost": -6})
    model = Model(("Lost or stolen",), ("Who do I report a lost or stolen phone to?",))
    outcome = await answer(sample, "left my work phone in a cab last night :( who do i tell", model)
    assert "security@example.com" in quotes(outcome)[0]


async def test_a_restatement_alone_never_makes_the_ranker_sure(sample):
    class Literal:
        async def rank(self, question, texts):
            return [9 if "Passwords" in question and "14 characters" in text else -20 for text in texts]

    sample.library.ranker = Literal()
    assert isinstance(await answer(sample, "hotel cap", Model(), goal="Passwords characters"), NotFound)


async def test_an_optional_task_never_asks_the_model(canteen):
    canteen.library.ranker = Ranker({"noon": -9})
    assert await answer(canteen, "canteen opens Sunday", optional=True) == NotFound()
    canteen.library.ranker = Ranker({"noon": 5})
    assert "noon" in quotes(await answer(canteen, "canteen opens", optional=True))[0]


async def test_both_halves_are_answered_or_the_gap_is_told(canteen):
    text, halves = "when does the canteen open and are lockers emptied?", ("canteen opens?", "lockers emptied?")
    both = await answer(canteen, text, Model(("Canteen", "Lockers"), halves))
    assert [each.section for each in both.evidence] == ["Canteen", "Lockers"]
    half = await answer(canteen, text, Model(("Canteen",), halves, unanswered=f"Question: {halves[1]}"))
    assert [finding.status for finding in half.findings] == ["verified", "unknown"]


@pytest.mark.parametrize("text", ["Hazme un resumen de la política de gastos.", "¿Qué dice la política de gastos?"])
async def test_a_summary_quotes_the_main_limits_with_no_model(sample, text):
    outcome = await answer(sample, text)
    assert all(limit in " ".join(quotes(outcome)) for limit in ("45 €", "130 €", "40 €", "30 días", "40.000 €"))
    assert {each.source for each in outcome.evidence} == {"gastos.md"}


async def test_a_summary_of_a_section_keeps_to_it(sample):
    [evidence] = (await answer(sample, "Summarise the pension plan")).evidence
    assert evidence.section.endswith("Plan de pensiones")


async def test_a_narrow_question_about_a_policy_is_not_a_summary(sample):
    outcome = await answer(sample, "¿Qué dice la política de gastos sobre los taxis?", Model(("Taxis",)))
    assert [quote[:9] for quote in quotes(outcome)] == ["Los taxis"]


async def test_a_named_row_is_quoted_with_its_header_and_page(sample):
    [evidence] = (await answer(sample, "cual es el limite de hotel en lisboa", Model((CITIES,)))).evidence
    assert (evidence.source, evidence.page, evidence.quote) == ("viajes-internacionales.pdf", 2, LISBON)


@pytest.mark.parametrize(
    "text",
    ["límite de hotel por noche en Tokio", "límite de hotel en Nueva Delhi", "dietas de comidas de todas las ciudades"],
)
async def test_with_no_row_named_the_table_is_shown_whole(sample, text):
    [finding] = (await answer(sample, text, Model((CITIES,)))).findings
    assert len(finding.table.rows) == 7 and finding.table.rows[-1] == ("Otras ciudades", "150 €", "55 €")


async def test_a_general_rule_comes_with_the_table_that_scores_nearly_as_well(sample):
    class Even:
        async def rank(self, question, texts):
            return [30 if "130 €" in text else 28 if "Ciudad:" in text else -20 for text in texts]

    sample.library.ranker = Even()
    outcome = await answer(sample, "límite de hotel en Tokio", Model(("Alojamiento",)))
    assert "Otras ciudades" in quotes(outcome)[0]


async def test_a_long_table_says_how_many_rows_are_missing_and_any_row_can_be_named(library, resources):
    await library.upload("prices.md", price_list(55))
    plugin = await documents.build(resources)
    [finding] = (await answer(plugin, "every price", Model(("Prices",)))).findings
    assert len(finding.table.rows) == 40 and "15 more" in finding.statement
    assert quotes(await answer(plugin, "price of item50", Model(("Prices",)))) == ["Item: item50 | Price: 50 €"]


async def test_follow_ups_stay_on_the_table_and_the_state_holds_no_text(sample):
    earlier = "¿Cuál es el límite de hotel en Londres?"
    last = await answer(sample, earlier, Model((CITIES,)))
    assert "Londres" not in str(last.state)
    for text in ("¿y en Lisboa?", "and for meals?", "¿es por noche?"):
        last = await answer(sample, text, after=last, earlier=earlier)
        assert quotes(last) == [LISBON]


async def test_a_follow_up_with_new_words_shows_the_model_the_last_quote(sample):
    earlier = "¿Hasta cuánto se reembolsan los taxis?"
    last, model = await answer(sample, earlier, Model(("Taxis",))), Model(("Taxis",))
    assert quotes(await answer(sample, "¿es por noche?", model, after=last, earlier=earlier)) == quotes(last)
    assert model.requests[-1].startswith("Passage: Taxis:") and earlier in model.requests[-1]


async def test_a_follow_up_cannot_reopen_what_may_no_longer_be_read(canteen, library):
    last = await answer(canteen, "canteen opens", Model(("Canteen",)))
    await library.upload("a.md", CANTEEN, ["hr"])
    await library.upload("b.md", b"Plants are watered on Mondays.")
    assert "noon" not in str(await answer(canteen, "on Friday?", Model(), after=last, earlier="canteen opens"))


async def test_state_of_an_earlier_release_is_ignored(canteen):
    old = {"follows": True, "state": {"question": "canteen opens"}}
    outcome = await answer(canteen, "on Friday?", Model(("Canteen",)), earlier="canteen opens", **old)
    assert "Friday" in quotes(outcome)[0]


async def test_a_replaced_or_deleted_policy_stops_answering(library, resources, folder):
    plugin = await documents.build(resources)
    for amount in ("100", "150"):
        write(folder, {"travel.md": f"The limit for a hotel night is {amount} euros."})
        await library.ingest([folder])
    assert quotes(await answer(plugin, "hotel limit", Model(("",)))) == ["The limit for a hotel night is 150 euros."]
    (folder / "travel.md").unlink()
    await library.ingest([folder])
    assert await answer(plugin, "hotel limit") == NotFound()


@pytest.mark.parametrize(
    ("other", "disagree"),
    [
        ("The hotel limit in Lisbon is now 150 euros a night.", True),
        ("The hotel limit in Paris is 210 euros a night.", False),
        ("The hotel limit in Lisbon is 1.400,00 euros a night.", False),
        ("The dinner limit in Lisbon is 40 euros a night.", False),
    ],
)
async def test_only_the_same_statement_with_another_figure_disagrees(library, resources, other, disagree):
    await library.upload("a.md", b"The hotel limit in Lisbon is 1,400 euros a night.")
    await library.upload("b.md", other.encode())
    outcome = await answer(await documents.build(resources), "hotel limit in Lisbon", Model(("",)))
    assert (bool(outcome.contradictions), len(outcome.evidence)) == (disagree, 1 + disagree)


async def test_support_rises_with_the_rankers_belief(canteen):
    canteen.library.ranker = Ranker({"noon": 5})
    sure = await small.support(canteen, job("canteen opens"))
    canteen.library.ranker = Ranker({"": -40})
    assert 0 <= await small.support(canteen, job("canteen opens")) < 0.2 < 0.8 < sure <= 1


async def test_a_whole_run_shows_the_salary_bands_to_their_readers_alone(resources):
    harness, text = Harness(resources, "small"), "¿Cuáles son las bandas por nivel?"
    harness.model.always("documents", "true")
    installation = harness.installation
    box = Sandbox(installation.plugins.roster, installation.plugins, installation.models)
    plan = Plan(tasks=(Task(id="t1", specialist="documents", goal=text, reason=""),))
    for user, rows in (("hr@example.com", 5), ("employee@example.com", 0)):
        turn = box.turn(await harness.caller(user), text, Conversation(), ())
        assert (await box.runner.run(turn, plan)).answer.count(".000 € |") == 2 * rows
        assert ("160.000" in str(turn.board.entries)) == bool(rows)
