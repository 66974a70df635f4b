"""The specialist with a strong model. The embedder and the models are stand-ins."""

from datetime import date

import numpy as np
import pytest

from app.wiring import documents
from plugins.base import Briefing, NotFound, Split, errors
from plugins.documents.plugin import Search
from plugins.documents.reading import ROOM
from tests.documents.conftest import EMPLOYEE, HR, LISBON, price_list, write
from tests.support.embedder import WordEmbedder
from tests.support.jobs import job
from tests.support.team import Harness, call, claim, plan, task


async def begin(plugin, goal, **fields):
    """What `begin` returns, and what its search came to."""
    work, outcomes = job(goal, **fields), []
    [tool] = await plugin.tools()

    async def call(name, arguments):
        outcomes.append(await tool.run(arguments, work))
        return outcomes[-1]

    return await plugin.begin(work, call), outcomes[0]


async def search(plugin, query, user="employee@example.com", **fields):
    [tool] = await plugin.tools()
    return await tool.run(Search(query=query, **fields), job(query, user))


def texts(seen):
    return " ".join(evidence.text for evidence in seen.evidence)


@pytest.fixture
def ask(resources):
    harness = Harness(resources)
    harness.model.always("judge", {"rulings": [{"supported": True, "reason": ""}]})

    async def ask(question, *replies, **options):
        harness.model.says("supervisor", plan(task("documents", question))).says("documents", *replies)
        return await harness.ask(question, **options)

    ask.harness = harness
    return ask


async def test_an_english_question_is_answered_in_english_and_the_quote_stays_spanish(ask):
    report = call("report", findings=[claim("The limit in Lisboa is 140 €.", quote=LISBON)])
    answer = await ask("What is the hotel limit in Lisboa?", report)
    assert "The limit in Lisboa is 140 €." in answer.answer and "Londres" not in answer.answer
    assert [(each.page, each.quote) for each in answer.citations] == [(2, LISBON)]


async def test_the_model_sees_the_best_passages_however_weak_and_may_search_again(library, resources):
    await library.upload("a.md", b"The hotel limit is 100 euros.")
    briefing, seen = await begin(await documents.build(resources), "Zebras graze westward?")
    assert isinstance(briefing, Briefing) and "search" in briefing.offers
    assert texts(seen) == "The hotel limit is 100 euros."


async def test_an_embedder_with_low_cosines_still_finds(resources):
    class Distant(WordEmbedder):
        async def embed(self, texts):
            vectors = np.zeros((len(texts), self.size), dtype=np.float32)
            for row, text in enumerate(texts):
                vectors[row, :2] = (0.2, 0.96**0.5) if text == "somewhere to sleep" else (1, 0)
            return vectors

    resources.embedder = Distant("distant")
    await documents.leave_out_sample(resources)
    library = await documents.library(resources)
    await library.upload("a.md", b"The hotel limit is 100 euros.")
    assert [match.source for match in await library.search(EMPLOYEE, "somewhere to sleep")] == ["a.md"]


async def test_an_empty_library_costs_no_model_call(library, resources):
    assert (await begin(await documents.build(resources), "hotel limit"))[0] == NotFound()


async def test_the_goal_and_the_employees_words_are_both_searched_for_within_the_room(sample):
    _, seen = await begin(sample, "límite de hotel por noche", words=("passwords characters",))
    assert "130 €" in texts(seen) and "14 characters" in texts(seen)
    assert len({each.text for each in seen.evidence}) == len(seen.evidence) > 2
    assert sum(len(each.text) for each in seen.evidence) <= ROOM


async def test_an_overview_covers_one_document(sample):
    seen = await search(sample, "política de gastos", overview=True)
    assert all(limit in texts(seen) for limit in ("45 €", "130 €", "40 €", "30 días", "40.000 €"))
    assert {(each.source, each.dated) for each in seen.evidence} == {("gastos.md", date(2026, 1, 15))}


async def test_a_table_that_is_the_answer_is_shown_whole(ask):
    def report(request):
        number = int(request.body["messages"][-1]["content"].partition("]")[0].strip("["))
        return call("report", findings=[claim("These are the bands.", number, quote="Nivel: Junior")])

    table = call("search", query="bandas por nivel", table=True)
    answer = await ask("What are the salary bands?", table, report, user="hr@example.com")
    assert "| Junior | 22.000 € | 34.000 € |" in answer.answer and "| Dirección | 85.000 € |" in answer.answer


async def test_a_long_table_is_joined_across_passages_and_says_what_is_missing(library, resources):
    await library.upload("prices.md", price_list(55))
    seen = await search(await documents.build(resources), "price of item30", table=True)
    [table] = seen.evidence
    assert (table.columns, table.rows[0], table.rows[-1]) == (("Item", "Price"), ("item0", "0 €"), ("item39", "39 €"))
    assert table.truncated and table.section.endswith("(40/55)") and "40 of its 55 rows" in seen.note


async def test_empty_cells_keep_their_columns_and_the_next_table_stays_apart(library, resources):
    first = "| City | Hotel | Meals |\n|---|---|---|\n| Oslo | | 9 |\n| Rome | 7 | 8 |\n| Bern | | |"
    await library.upload("a.md", f"{first}\n\nAlso:\n\n| Grade | Pay |\n|---|---|\n| One | 5 |".encode())
    [table] = (await search(await documents.build(resources), "hotel in Rome", table=True)).evidence
    assert table.rows == (("Oslo", "", "9"), ("Rome", "7", "8"), ("Bern", "", "")) and not table.truncated


@pytest.mark.parametrize("fields", [{}, {"overview": True}, {"table": True}])
async def test_a_restricted_document_is_absent_for_everyone_else(sample, fields):
    query = "bandas salariales por nivel"
    assert "22.000" in texts(await search(sample, query, "hr@example.com", **fields))
    assert "bandas-salariales" not in str(await search(sample, query, **fields))


async def test_a_stored_citation_follows_todays_readers(library, resources):
    await library.upload("a.md", b"The hotel limit is 100 euros.")
    plugin = await documents.build(resources)
    [evidence] = (await begin(plugin, "hotel limit"))[1].evidence
    assert await plugin.may_read(EMPLOYEE, evidence)
    await library.upload("a.md", b"The hotel limit is 100 euros.", ["hr"])
    assert (await plugin.may_read(EMPLOYEE, evidence), await plugin.may_read(HR, evidence)) == (False, True)
    assert not await plugin.may_read(HR.model_copy(update={"groups": None}), evidence)
    with pytest.raises(errors.NotFound):
        await library.open(EMPLOYEE, evidence.ref)


async def test_documents_that_disagree_are_both_shown_with_their_dates(ask, library):
    await library.upload("old.md", b"---\ndate: 2023-05-01\n---\nThe limit for a hotel night is 100 euros.")
    await library.upload("new.txt", b"Effective 2 June 2025\n\nThe limit for a hotel night is now 150 euros.")
    answer = await ask("What is the limit for a hotel night?", call("report", findings=[], contradictions=[[1, 2]]))
    assert all(part in answer.answer for part in ("100", "150", "2023", "2025"))


async def test_each_document_gets_a_part_of_its_own(sample):
    goal = "días de antelación para reservar viajes"
    split, _ = await begin(sample, goal, each=True)
    assert isinstance(split, Split) and {"viajes-nacionales.md", "viajes-internacionales.pdf"} <= set(split.parts)
    _, seen = await begin(sample, goal, each=True, focus="viajes-internacionales.pdf")
    assert "21 días" in seen.evidence[0].quote
    assert {each.source for each in seen.evidence} == {"viajes-internacionales.pdf"}
    assert (await begin(sample, "bandas salariales", focus="bandas-salariales.md"))[0] == NotFound()


async def test_a_team_folder_is_kept_in_step_and_apart(library, resources, folder):
    await library.upload("company.md", b"The hotel limit is 100 euros.")
    for amount in (7, 8):
        write(folder, {"team.md": f"The hotel limit is {amount} euros."})
        _, seen = await begin(await documents.build_from(resources, folder), "hotel limit")
        assert texts(seen) == f"The hotel limit is {amount} euros."
    assert [match.source for match in await library.search(EMPLOYEE, "hotel limit")] == ["company.md"]
