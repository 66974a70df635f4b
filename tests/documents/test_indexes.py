"""One contract for both indexes, and then what is particular to each."""

from dataclasses import replace

import pytest

from app.wiring import documents
from plugins.base.errors import Misconfigured, Unavailable
from plugins.documents.index import CANDIDATES, Audience, Entry, Query, postgres
from plugins.documents.index.azure import AzureIndex
from plugins.documents.terms import terms
from tests.documents.conftest import EMPLOYEE, HR, sources
from tests.support.embedder import WordEmbedder
from tests.support.search_service import KEY, search_service

STAFF = Audience("company", "words", frozenset({"staff"}))


@pytest.fixture(params=["postgres", "postgres graph", "azure"])
async def index(request, pool, monkeypatch):
    if request.param == "azure":
        from azure.core.credentials import AzureKeyCredential

        async with search_service() as service:
            yield (index := AzureIndex(service.url, "test", AzureKeyCredential(KEY)))
            await index.close()
        return
    await pool.execute("CREATE SCHEMA documents")
    if request.param == "postgres graph":
        monkeypatch.setattr(postgres, "FEW", 5)
    yield await postgres.PostgresIndex.open(pool)


async def add(index, version, texts, audience=STAFF, size=384):
    vectors = await WordEmbedder(size=size).embed(texts)
    await index.add(version, audience, [Entry("", t, terms(t), v) for t, v in zip(texts, vectors, strict=True)])
    await index.settle(version, len(texts))


async def ask(index, words="", meaning="unrelated", audience=STAFF, size=384):
    [vector] = await WordEmbedder(size=size).embed([meaning])
    found = dict.fromkeys(terms(words), 1)
    return set(await index.candidates(Query(audience, words, found, found, vector)))


async def test_words_and_meaning_each_nominate(index):
    await add(index, "noise", [f"unrelated filler {n}" for n in range(2 * CANDIDATES)])
    await add(index, "v", ["hotel in Lisboa", "parking permits"])
    assert ("v", 0) in await ask(index, words="lisboa")
    assert ("v", 1) in await ask(index, meaning="parking permits")


async def test_a_reader_of_few_still_gets_them_and_nothing_else(index):
    await add(index, "secret", [f"salary bands {n}" for n in range(2 * CANDIDATES)], replace(STAFF, readers={"hr"}))
    await add(index, "open", [f"canteen menu {n}" for n in range(8)])
    assert await ask(index, "salary bands", "salary bands") == {("open", n) for n in range(8)}


async def test_collections_readers_and_models_never_mix(index):
    others = [replace(STAFF, collection="team"), replace(STAFF, readers={"staff', 'x"}), replace(STAFF, model="other")]
    for number, audience in enumerate([STAFF, *others]):
        await add(index, f"v{number}", ["hotel"], audience)
    await add(index, "wide", ["hotel"], wide := replace(STAFF, model="wide"), size=1536)
    assert await ask(index, "hotel", "hotel") == {("v0", 0)}
    assert await ask(index, "hotel", "hotel", wide, size=1536) == {("wide", 0)}


async def test_removal_is_whole_and_bears_repeating(index):
    await index.remove("never added", 0)
    await add(index, "old", ["hotel", "taxi"])
    await add(index, "new", ["hotel"])
    for _ in range(2):
        await index.remove("old", 2)
    assert await ask(index, "hotel taxi") == {("new", 0)}


async def test_common_words_still_nominate_in_a_large_corpus(library, monkeypatch):
    monkeypatch.setattr(postgres, "FEW", 2)
    for number, text in enumerate(["hotel one", "hotel two", "taxi one", "taxi two", "hotel taxi"]):
        await library.upload(f"{number}.txt", text.encode())
    assert (await sources(library, "hotel taxi"))[0] == "4.txt"


async def test_the_library_works_on_azure(service, library):
    assert await sources(library, "salary") == []
    await library.upload("bands.md", b"Salary bands are secret.", ["hr"])
    assert await sources(library, "salary (bands) -'*", HR) == ["bands.md"]
    assert await sources(library, "salary bands") == []
    assert all("audience/any" in query["filter"] for query in service.queries)
    await library.remove("bands.md")
    assert service.documents["conserje"] == {}


async def test_a_busy_passage_is_sent_again(service, library):
    service.failures = [200, 503, 409]
    await library.upload("a.md", b"# One\nHotel.\n# Two\nTaxi.")
    assert len(service.documents["conserje"]) == 2


async def test_a_refused_passage_keeps_the_previous_version(service, library):
    await library.upload("a.md", b"The hotel limit is 100.")
    service.failures = [200, 400]
    with pytest.raises(Unavailable, match="refused a passage"):
        await library.upload("a.md", b"The hotel limit is 200.\n# Two\nTaxi.")
    assert [match.text for match in await library.search(EMPLOYEE, "hotel limit")] == ["The hotel limit is 100."]


async def test_a_swap_waits_until_the_service_shows_the_new_version(service, library):
    await library.upload("a.md", b"The hotel limit is 100.")
    service.lag = 3
    await library.upload("a.md", b"The hotel limit is 200.")
    assert [match.text for match in await library.search(EMPLOYEE, "hotel limit")] == ["The hotel limit is 200."]


async def test_the_semantic_ranker_counts_when_it_is_on(service, library, resources):
    await library.upload("a.md", b"the hotel limit")
    resources.settings.search_semantic = True
    [plain], [ranked] = [await each.search(EMPLOYEE, "hotel") for each in (library, await documents.library(resources))]
    assert ranked.score > plain.score


async def test_a_wrong_key_names_the_setting(service, resources):
    resources.settings.search_key = "wrong"
    with pytest.raises(Misconfigured, match="CONSERJE_SEARCH_KEY"):
        await (await documents.library(resources)).upload("a.md", b"Hotel.")
