"""The specialist's own steps, and the daily tasks as whole runs. The embedder and the models are stand-ins."""

import shutil
from datetime import date
from pathlib import Path

import pytest

import app.team
from app.wiring import documents
from plugins.base import Briefing, Nothing, Seen, Split
from plugins.base.errors import NotFound
from plugins.documents.followups import question_of
from tests.documents.conftest import EMPLOYEE, HR, write
from tests.support.jobs import job
from tests.support.team import Harness, call, claim, plan, task

LISBON = "Ciudad: Lisboa | Límite de hotel por noche: 140 € | Dieta diaria de comidas: 50 €"


async def begin(plugin, goal, **fields):
    """What `begin` returns, and what its search came to."""
    task, outcomes = job(goal, **fields), []
    [tool] = await plugin.tools()

    async def call(name, arguments):
        outcomes.append(await tool.run(arguments, task))
        return outcomes[-1]

    return await plugin.begin(task, call), outcomes[0]


def quotes(seen):
    return [evidence.quote for evidence in seen.evidence if evidence.id in seen.essential]


@pytest.fixture
async def sample(resources):
    return await documents.build(resources)


@pytest.fixture
def ask(resources, tmp_path):
    """Asks a team of this specialist alone, so that no test here depends on routing."""
    shipped = Path(app.team.__file__).parent
    team = (shipped / "team.toml").read_text("utf-8").partition("[specialists.data]")[0]
    for folder in ("prompts", "examples"):
        shutil.copytree(shipped / folder, tmp_path / folder)
    (tmp_path / "team.toml").write_text(team, "utf-8")
    harness = Harness(resources, "small", team=tmp_path / "team.toml")
    harness.model.always("documents", call("report", evidence=[]))

    async def ask(*arguments, **options):
        return await harness.ask(*arguments, **options)

    ask.harness = harness
    return ask


async def test_a_row_is_found_without_accents_and_quoted_with_its_header_and_page(ask):
    [citation] = (await ask("cual es el limite de hotel en lisboa")).citations
    assert (citation.source, citation.page, citation.quote) == ("viajes-internacionales.pdf", 2, LISBON)


async def test_an_english_question_is_answered_in_english_and_the_quote_stays_spanish(resources):
    harness = Harness(resources)
    harness.model.says("supervisor", plan(task("documents", "What is the hotel limit in Lisboa?")))
    harness.model.says("documents", call("report", findings=[claim("The limit in Lisboa is 140 €.", quote=LISBON)]))
    harness.model.always("judge", {"rulings": [{"supported": True, "reason": ""}]})
    answer = await harness.ask("What is the hotel limit in Lisboa?")
    assert "The limit in Lisboa is 140 €." in answer.answer
    assert [citation.quote for citation in answer.citations] == [LISBON]


async def test_a_replaced_or_deleted_policy_stops_answering(ask, library, folder):
    question = "What is the policy limit for a hotel night?"
    for amount in ("100", "150"):
        write(folder, {"travel.md": f"The limit for a hotel night is {amount} euros."})
        await library.ingest([folder])
    assert [each.quote for each in (await ask(question)).citations] == ["The limit for a hotel night is 150 euros."]
    (folder / "travel.md").unlink()
    await library.ingest([folder])
    assert (await ask(question)).status == "not_found"


async def test_documents_that_disagree_are_both_shown_with_their_dates(ask, library):
    await library.upload("old.md", b"---\ndate: 2023-05-01\n---\nThe limit for a hotel night is 100 euros.")
    await library.upload("new.txt", b"Effective 2 June 2025\n\nThe limit for a hotel night is now 150 euros.")
    answer = await ask("What is the policy limit for a hotel night?")
    assert {citation.source for citation in answer.citations} == {"old.md", "new.txt"}
    assert all(part in answer.answer for part in ("100", "150", "2023", "2025"))


async def test_a_restricted_document_is_absent_for_everyone_else(ask):
    question = "¿Qué dice la política de bandas salariales?"
    assert "22.000" in (await ask(question, user="hr@example.com")).answer
    answer = await ask(question)
    everything = f"{answer} {await ask.harness.trace(answer)}"
    assert "22.000" not in everything and "bandas-salariales" not in everything


async def test_a_stored_citation_follows_todays_readers(library, resources):
    await library.upload("a.md", b"The hotel limit is 100 euros.")
    plugin = await documents.build(resources)
    [evidence] = (await begin(plugin, "hotel limit"))[1].evidence
    assert await plugin.may_read(EMPLOYEE, evidence)
    await library.upload("a.md", b"The hotel limit is 100 euros.", ["hr"])
    assert (await plugin.may_read(EMPLOYEE, evidence), await plugin.may_read(HR, evidence)) == (False, True)
    assert not await plugin.may_read(HR.model_copy(update={"groups": None}), evidence)
    with pytest.raises(NotFound):
        await library.open(EMPLOYEE, evidence.ref)


async def test_a_summary_quotes_the_main_limits(sample):
    for goal in ("Hazme un resumen de la política de gastos.", "¿Qué dice la política de gastos?"):
        _, seen = await begin(sample, goal)
        assert all(limit in " ".join(quotes(seen)) for limit in ("45 €", "130 €", "40 €", "30 días", "40.000 €"))
        assert {(each.source, each.dated) for each in seen.evidence} == {("gastos.md", date(2026, 1, 15))}
        assert all(each.excerpt in each.text for each in seen.evidence)


async def test_a_summary_of_a_section_keeps_to_it(sample):
    _, seen = await begin(sample, "Summarise the pension plan")
    assert {each.section.rpartition(" › ")[2] for each in seen.evidence} == {"Plan de pensiones"}


async def test_the_rule_is_found_in_a_question_that_compares_a_figure_with_it(sample):
    _, seen = await begin(sample, "Did Soporte stay under the travel cap in the policy last quarter?")
    assert "40.000 €" in quotes(seen)[0]


async def test_a_narrow_question_about_a_policy_is_not_a_summary(sample):
    _, seen = await begin(sample, "¿Qué dice la política de gastos sobre los taxis?")
    assert seen.evidence[0].quote.startswith("Los taxis") and sum(len(each.quote) for each in seen.evidence) <= 400


async def test_nothing_relevant_costs_no_model_call(library, resources):
    await library.upload("a.md", b"The hotel limit is 100 euros.")
    plugin = await documents.build(resources)
    for profile in ("small", "large"):
        assert (await begin(plugin, "Zebras graze westward?", profile=profile))[0] == Nothing()


async def test_a_strong_model_gets_whole_passages_and_may_search_again(sample):
    briefing, seen = await begin(sample, "límite de hotel en viajes", profile="large")
    assert isinstance(briefing, Briefing) and "search" in briefing.offers
    assert len({each.text for each in seen.evidence}) == len(seen.evidence) > 2


async def test_a_follow_up_keeps_the_subject(sample):
    words = ("¿Cuál es el límite de hotel en París?", "¿y en Londres?", "¿y en Lisboa?")
    _, seen = await begin(sample, words[-1], words=words, follows=True)
    assert quotes(seen) == [LISBON]


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ("What is the hotel limit in Paris?", "And London?", "What is the hotel limit in London?"),
        ("cual es el limite de hotel en paris", "y en lisboa", "cual es el limite de hotel en lisboa?"),
        ("What is the daily meal limit?", "what about with clients?", "What is the daily meal limit with clients?"),
        ("What is the meal limit?", "And how many remote days are allowed weekly?", None),
    ],
)
def test_follow_ups_become_questions(before, now, expected):
    assert question_of(job(now, words=(before, now), follows=True)) == (expected or now)


async def test_each_document_gets_a_part_of_its_own(sample):
    goal = "días de antelación para reservar viajes"
    split, _ = await begin(sample, goal, each=True)
    assert isinstance(split, Split) and {"viajes-nacionales.md", "viajes-internacionales.pdf"} <= set(split.parts)
    _, seen = await begin(sample, goal, each=True, focus="viajes-internacionales.pdf")
    assert "21 días" in quotes(seen)[0] and {each.source for each in seen.evidence} == {"viajes-internacionales.pdf"}
    assert (await begin(sample, "bandas salariales", focus="bandas-salariales.md"))[0] == Nothing()


@pytest.mark.parametrize(
    "other",
    [
        "The hotel limit in Paris is 210 euros a night.",
        "The hotel limit in Lisbon is 1.400,00 euros a night.",
        "The dinner limit in Lisbon is 40 euros a night.",
    ],
)
async def test_different_things_and_equal_figures_do_not_disagree(library, resources, other):
    await library.upload("a.md", b"The hotel limit in Lisbon is 1,400 euros a night.")
    await library.upload("b.md", other.encode())
    _, seen = await begin(await documents.build(resources), "hotel limit in Lisbon")
    assert seen.evidence and not seen.contradictions


async def test_the_ranker_chooses_the_sentence_and_may_reject_all(library, resources):
    class Ranker:
        best = 9

        async def rank(self, question, texts):
            return [self.best if "Friday" in text else -20 for text in texts]

    await library.upload("a.md", b"The canteen opens every day at noon.\n\nOn Friday the canteen stays shut.")
    resources.ranker = Ranker()
    plugin = await documents.build(resources)
    assert quotes((await begin(plugin, "canteen opens"))[1]) == ["On Friday the canteen stays shut."]
    resources.ranker.best = -20
    assert (await begin(plugin, "canteen opens"))[0] == Nothing()


async def test_a_doubtful_match_is_left_to_the_model(library, resources):
    class Ranker:
        async def rank(self, question, texts):
            return [-4.0] * len(texts)

    await library.upload("a.md", b"The canteen opens at noon.")
    resources.ranker = Ranker()
    briefing, seen = await begin(await documents.build(resources), "canteen opens Sunday")
    assert (list(briefing.offers), len(seen.evidence), seen.essential) == (["report"], 1, ())


async def test_a_team_folder_is_kept_in_step_and_apart(library, resources, folder):
    await library.upload("company.md", b"The hotel limit is 100 euros.")
    for amount in (7, 8):
        write(folder, {"team.md": f"The hotel limit is {amount} euros."})
        _, seen = await begin(await documents.build_from(resources, folder), "hotel limit")
        assert isinstance(seen, Seen) and quotes(seen) == [f"The hotel limit is {amount} euros."]
    assert [match.source for match in await library.search(EMPLOYEE, "hotel limit")] == ["company.md"]
