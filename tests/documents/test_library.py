import asyncio
import os
from pathlib import Path

import pytest

from app.wiring import documents
from plugins.base.errors import Forbidden, InvalidInput, Misconfigured, NotFound
from plugins.documents import formats
from plugins.documents import library as library_module
from plugins.documents.readers import declared_readers
from tests.documents import files
from tests.documents.conftest import EMPLOYEE, HR, sources, write
from tests.support.embedder import WordEmbedder


class Recording(WordEmbedder):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.texts = []

    async def embed(self, texts):
        self.texts += texts
        return await super().embed(texts)


def counts(summary):
    return summary.added, summary.updated, summary.removed, summary.unchanged, [f.source for f in summary.failed]


async def texts(library, query):
    return [match.text for match in await library.search(EMPLOYEE, query)]


async def test_a_second_run_handles_only_what_changed(resources, folder):
    resources.embedder = embedder = Recording()
    library = await documents.library(resources)
    write(folder, {"a.md": "Hotels cost 100.\n\nTaxis cost 20.", "sub/b.txt": "Parking is free.", "c.md": "Canteen."})
    first = await library.ingest([folder])
    assert (counts(first), first.sample_removed) == ((3, 0, 0, 0, []), True)
    assert not any("Almendra" in text for text in embedder.texts)

    embedder.texts.clear()
    write(folder, {"a.md": "Hotels cost 150.\n\nTaxis cost 20."})
    (folder / "sub/b.txt").unlink()
    second = await library.ingest([folder, folder / "c.md"])
    assert (counts(second), second.sample_removed) == ((0, 1, 1, 1, []), False)
    assert embedder.texts == ["Hotels cost 150."]
    assert await texts(library, "hotels") == ["Hotels cost 150.\nTaxis cost 20."]
    assert await texts(library, "parking") == []


async def test_a_folder_does_not_remove_its_neighbours(library, tmp_path):
    write(tmp_path, {"hr/a.md": "One.", "hr2/a.md": "Two."})
    await library.ingest([tmp_path / "hr2"])
    assert counts(await library.ingest([tmp_path / "hr"])) == (1, 0, 0, 0, [])
    with pytest.raises(InvalidInput, match="2 documents"):
        await library.remove("a.md")
    assert len(await library.remove(str(tmp_path / "hr"))) == len(await library.documents(None)) == 1


async def test_bad_files_are_named_and_cost_nothing(library, folder, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 100)
    write(folder, {"a.md": "Hotels cost 100."})
    await library.ingest([folder])
    skipped = dict.fromkeys(["~$a.docx", ".hidden.md", ".git/x.md", "logo.svg"], "x")
    write(folder, {"a.md": "", "b.pdf": "junk", "big.txt": "x" * 101, os.fsdecode(b"a\xf1o.md"): "Taxis.", **skipped})
    os.mkfifo(folder / "pipe.txt")
    assert counts(await library.ingest([folder])) == (1, 0, 0, 0, ["a.md", "b.pdf", "big.txt", "pipe.txt"])
    assert await texts(library, "hotels") == ["Hotels cost 100."]
    assert counts(await library.ingest([folder]))[:4] == (0, 0, 0, 1)


async def test_a_search_during_swaps_sees_exactly_one_version(library):
    await library.upload("a.md", b"# One\nHotel rule 0.\n# Two\nHotel cap 0.")

    async def swap(numbers):
        for n in numbers:
            await library.upload("a.md", f"# One\nHotel rule {n}.\n# Two\nHotel cap {n}.".encode())

    swapping = asyncio.gather(swap(range(1, 5)), swap(range(5, 9)))
    while not swapping.done():
        found = await texts(library, "hotel")
        assert len(found) == 2 and found[0][-2] == found[1][-2]
    await swapping


async def test_removal_leaves_nothing_behind(library, pool):
    await library.upload("a.md", b"Hotel.")
    await library.upload("a.md", b"Taxi.")
    await library.remove("a.md")
    for table in ("versions", "passages", "frequencies", "entries"):
        assert await pool.fetchval(f"SELECT count(*) FROM documents.{table}") == 0


async def test_another_model_embeds_again_from_the_originals(library, resources, monkeypatch):
    await library.upload("a.md", b"Hotels cost 100.", ["hr"])
    resources.embedder = WordEmbedder("wide", 1536)
    assert await sources(await documents.library(resources), "hotels", HR) == ["a.md"]

    monkeypatch.setattr(library_module, "CATCH_UP_PASSAGES", 0)
    resources.embedder = Recording("third", 1536)
    changed = await documents.library(resources)
    with pytest.raises(Misconfigured, match="reindex"):
        await sources(changed, "hotels")
    assert await changed.reindex() == 1
    assert "Hotels cost 100." in resources.embedder.texts
    assert (await sources(changed, "hotels", HR), await sources(changed, "hotels")) == (["a.md"], [])


async def test_accents_case_and_endings_do_not_matter(library):
    await library.upload("a.md", "El límite de los hoteles en París.".encode())
    await library.upload("b.md", b"Normas del comedor.")
    assert await sources(library, "LIMITES HOTEL PARIS") == ["a.md"]


async def test_workplace_words_meet_across_languages(library):
    await library.upload("a.md", "La nómina se paga el día 28.".encode())
    await library.upload("b.md", b"Normas del comedor.")
    assert await sources(library, "When is payday?") == ["a.md"]


async def test_a_phrase_finds_the_passage_that_holds_it(library):
    await library.upload("a.md", b"Anna Rasmussen has left the sales group.")
    await library.upload("b.md", b"Our suppliers include Rasmussen Group, among several other firms.")
    assert (await sources(library, "Rasmussen Group"))[0] == "b.md"


async def test_a_question_may_name_the_file(library):
    for name in ("gold-dental-plan.md", "silver-dental-plan.md"):
        await library.upload(name, b"Compare the gold and silver plans. Cleanings are covered.")
    assert (await sources(library, "Does the silver dental plan cover cleanings?"))[0] == "silver-dental-plan.md"


async def test_results_show_other_pages_before_the_same_one_again(library):
    first = [(72, 100, 16, "One"), (72, 130, 11, "Hotel limit."), (72, 170, 16, "Two"), (72, 200, 11, "Hotel limit.")]
    await library.upload("a.pdf", files.pdf(first, [(72, 100, 11, "The hotel limit applies.")]))
    assert [match.page for match in await library.search(EMPLOYEE, "hotel limit")] == [1, 2, 1]


async def test_a_rare_word_outweighs_common_ones(library):
    for number in range(6):
        await library.upload(f"{number}.md", f"Company travel rules, part {number}.".encode())
    await library.upload("rare.md", b"Company visas.")
    assert (await sources(library, "company travel visas"))[0] == "rare.md"


async def test_any_text_can_be_searched_for(library):
    await library.upload("a.md", b"Hotel.")
    for text in ("hotel'); --", "hotel & | ! \\ :*", "hotel \0 \ud800", "hotel " + "x" * 7000):
        assert await sources(library, text) in (["a.md"], [])
    for text in (" ", "x" * 8001):
        with pytest.raises(InvalidInput):
            await sources(library, text)


async def test_readers_come_from_the_nearest_file_then_the_flag(library, folder):
    rules = "# who reads what\nbands*: HR\nprivate/: employee@example.com, legal\n"
    write(folder, {".readers": rules.encode("utf-16"), "board/.readers": "board\nchair"})
    write(folder, dict.fromkeys(["bands.md", "private/x/a.md", "board/bands.md", "other.md"], "Text."))
    await library.ingest([folder], ["staff"])
    assert {each.source: sorted(each.readers) for each in await library.documents(None)} == {
        "bands.md": ["hr"],
        "private/x/a.md": ["employee@example.com", "legal"],
        "board/bands.md": ["board", "chair"],
        "other.md": ["staff"],
    }
    assert await sources(library, "text") == ["private/x/a.md"]


async def test_a_restriction_survives_a_run_without_the_flag_and_reaches_a_broken_file(library, folder):
    write(folder, {"a.md": "Salary bands."})
    await library.ingest([folder])
    write(folder, {"a.md": ""})
    await library.ingest([folder], ["hr"])
    assert (await sources(library, "salary"), await sources(library, "salary", HR)) == ([], ["a.md"])
    write(folder, {"a.md": "New salary bands."})
    await library.ingest([folder])
    assert await sources(library, "salary") == []


@pytest.mark.parametrize(
    ("pattern", "name", "covered"),
    [
        ("nóminas/", "no\u0301minas/a.md", True),
        ("board/", "2025/board/a.md", True),
        ("**/pay*", "pay.md", True),
        ("x/**/pay.md", "x/pay.md", True),
        ("x/*.md", "x/a.md", True),
        ("/board", "board/a.md", True),
        ("./board", "2025/board/a.md", False),
        ("x/board", "y/x/board/a.md", False),
        (".*", "a.md", False),
    ],
)
def test_what_a_pattern_covers(folder, pattern, name, covered):
    write(folder, {".readers": f"everyone\n{pattern}: hr"})
    assert declared_readers(folder / name) == {"hr" if covered else "everyone"}


@pytest.mark.parametrize("line", ["pay.xlsx hr", "pay-* = hr", "board/ hr"])
def test_a_pattern_without_its_colon_opens_nothing(folder, line):
    write(folder, {".readers": f"everyone\n{line}"})
    with pytest.raises(InvalidInput, match="no colon"):
        declared_readers(folder / "pay.xlsx")


async def test_a_list_that_includes_everyone_yields_to_the_flag(library, folder):
    write(folder, {".readers": "everyone, staff", "a.md": "Text."})
    await library.ingest([folder], ["hr"])
    assert await sources(library, "text") == []


async def test_a_file_is_removed_by_the_path_that_ingested_it(library, folder, monkeypatch):
    write(folder, {"a.md": "Text.", "sub/b.md": "Text."})
    monkeypatch.chdir(folder / "sub")
    await library.ingest([Path("../a.md")])
    assert [each.source for each in await library.remove("../a.md")] == ["a.md"]
    with pytest.raises(NotFound):
        await library.remove("~draft.md")


async def test_an_empty_readers_file_lets_nothing_in(library, folder):
    write(folder, {".readers": "", "a.md": "Text."})
    assert counts(await library.ingest([folder])) == (0, 0, 0, 0, ["a.md"])


async def test_a_deployment_has_no_default_readers(resources):
    resources.settings.sample = False
    library = await documents.library(resources)
    assert "--readers" in (await library.upload("a.md", b"Text.")).failed[0].reason
    assert await library.documents(None) == []


async def test_unknown_groups_are_refused(library):
    with pytest.raises(Forbidden):
        await sources(library, "hotel", EMPLOYEE.model_copy(update={"groups": None}))


async def test_only_a_reader_opens_the_original(library):
    await library.upload("../x/bands.md", original := b"\xef\xbb\xbfSalary bands.\r\n", ["hr"])
    [match] = await library.search(HR, "salary")
    opened = await library.open(HR, match.id)
    assert (opened.name, opened.data) == ("bands.md", original)
    for name in (match.id, "bands.md"):
        with pytest.raises(NotFound):
            await library.open(EMPLOYEE, name)


async def test_real_documents_replace_the_sample_for_good(resources, folder):
    library = await documents.library(resources)
    assert "gastos.md" in await sources(library, "política de gastos")
    with pytest.raises(InvalidInput, match="does not exist"):
        await library.ingest([folder / "typo"])
    write(folder, {"broken.pdf": "junk"})
    assert not (await library.ingest([folder])).sample_removed
    write(folder, {"a.md": "Hotel."})
    assert (await library.ingest([folder])).sample_removed
    await documents.build(resources)
    assert [each.source for each in await library.documents(None)] == ["a.md"]
