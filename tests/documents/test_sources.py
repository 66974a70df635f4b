"""Syncing with SharePoint, and each employee's access, against stand-ins for Graph and Entra ID."""

import asyncio
import random
import sys
from dataclasses import replace
from urllib.parse import quote

import pytest

from app.doctor import sources as doctor
from app.doctor.checks import Problem
from app.small.documents.stating import last_quoted, stated
from app.wiring import documents
from app.wiring import sources as wiring
from plugins.base import Evidence
from plugins.base.errors import Forbidden, InvalidInput, NotFound, SignInRequired, Unavailable
from plugins.documents import formats
from plugins.documents.ocr import Recognised, Word
from plugins.documents.plugin import Documents
from plugins.documents.reading import PassageReader
from plugins.documents.sources import graph
from tests.documents import files
from tests.documents.conftest import EMPLOYEE, HR
from tests.documents.conftest import sources as found
from tests.server.scripts import ask, ok
from tests.support.entra import StaticCredentials
from tests.support.issuer import running_issuer
from tests.support.jobs import job
from tests.support.server import serving, until
from tests.support.sharepoint import HOST, running_sharepoint
from tests.support.team import ScriptedModel, call, claim, plan, task

HOTEL = "The hotel limit is 140 euros."


@pytest.fixture
def issuer(tmp_path, monkeypatch):
    with running_issuer(tmp_path, monkeypatch) as issuer:
        yield issuer


@pytest.fixture
async def sharepoint(resources, issuer, monkeypatch):
    monkeypatch.setattr(graph, "PAUSE_SECONDS", 0)
    async with running_sharepoint(issuer) as service:
        given = {name: getattr(resources.settings, name) for name in resources.settings.model_fields_set}
        resources.settings = type(resources.settings)(**given | issuer.settings | {"graph_url": service.url})
        resources.credentials = StaticCredentials()
        yield service


@pytest.fixture
def drive(sharepoint):
    drive = sharepoint.library()
    for path, text in {"Viajes/hotel.md": HOTEL, "Viajes/2025/taxi.md": "Taxis need a receipt.", "a.md": "Hi."}.items():
        drive.put(path, text)
    return drive


@pytest.fixture
def sources(sharepoint, resources, library):
    return wiring.sources(resources, library)


@pytest.fixture
async def synced(sources, drive):
    await sources.add(drive.url, ["everyone"])
    assert (await sources.sync()).added == 3
    return sources


async def held(sources):
    """Each document's path and content. The index must hold exactly their passages."""
    library = sources.library
    stored = await library.documents(None)
    rows = await sources.store.pool.fetch("SELECT version, count(*) FROM documents.entries GROUP BY 1")
    assert dict(map(tuple, rows)) == {each.version: each.passages for each in stored}
    paths = {each.source: await library.shelf.catalog.original(each) for each in stored}
    assert len(paths) == len(stored)
    return paths


async def test_each_kind_of_change_is_followed_and_only_new_content_is_downloaded(synced, drive, sharepoint):
    for change, counts, downloads in (
        (lambda: None, (0, 0, 0, 3), 0),
        (lambda: drive.put("b.md", "Parking is free."), (1, 0, 0, 3), 1),
        (lambda: drive.put("b.md", "Parking costs 2 euros."), (0, 1, 0, 3), 1),
        (lambda: drive.move("b.md", "garage.md"), (0, 1, 0, 3), 0),
        (lambda: drive.move("Viajes", "Políticas/Travel"), (0, 2, 0, 2), 0),
        (drive.expire, (0, 0, 0, 4), 0),
        (lambda: drive.delete("Políticas"), (0, 0, 2, 2), 0),
    ):
        before, _ = sharepoint.calls["download"], change()
        summary = await synced.sync()
        assert (summary.added, summary.updated, summary.removed, summary.unchanged, summary.failed) == (*counts, [])
        assert (await held(synced), sharepoint.calls["download"] - before) == (drive.files(), downloads)
    assert await found(synced.library, "garage") == ["garage.md"]


async def test_a_scan_that_met_an_ocr_outage_is_tried_at_the_next_sync(synced, drive):
    class Engine:
        down = True

        def read(self, png, columns=False):
            if self.down:
                raise Unavailable("OCR is down.")
            return Recognised([Word(text, 90 * n, 10, 90 * n + 80, 30, 1, 0) for n, text in enumerate(HOTEL.split())])

    engine = Engine()
    synced = replace(synced, library=replace(synced.library, shelf=replace(synced.library.shelf, ocr=engine)))
    drive.put("scan.pdf", files.picture(files.pdf([(72, 72, 11, HOTEL)]), 0, "PDF"))
    [failure] = (await synced.sync()).failed
    assert "OCR is down." in failure.reason
    engine.down = False
    assert (await synced.sync()).added == 1


def change(drive, chance):
    paths, name = sorted(drive.files()), f"{chance.choice(['In', 'In/x', 'In/x/y', 'Out'])}/{chance.random()}"
    folders = [folder for folder in ("In/x/y", "In/x", "Out") if folder in drive]
    match chance.randrange(8):
        case 0 if paths:
            drive.delete(chance.choice(paths))
        case 1 if paths:
            drive.put(chance.choice(paths), f"Edited {name}.")
        case 2 if paths:
            drive.move(chance.choice(paths), f"{name}.md")
        case 3 if folders:
            drive.move(chance.choice(folders), f"{chance.choice(['In/', ''])}{chance.random()}")
        case 4 if folders:
            drive.delete(chance.choice(folders))
        case 5:
            drive.expire()
        case _:
            drive.put(f"{name}.md", f"Written {name}.")


@pytest.mark.parametrize("seed", range(2))
async def test_after_any_changes_and_faults_a_sync_ends_equal_to_the_folder(sources, sharepoint, seed):
    drive, chance = sharepoint.library(), random.Random(seed)
    drive.put("In")
    await sources.add(f"{drive.url}/In", ["everyone"])
    faults = [500, 403, 404, 410, (429, {"Retry-After": "0"}), (503, {"Retry-After": "0"})]
    for _ in range(10):
        for _ in range(2):
            for _ in range(4):
                change(drive, chance)
            call = chance.choice(["delta", "content", "download"])
            sharepoint.fail(call, chance.choice(faults), after=chance.randrange(3), times=chance.choice([1, 4]))
            await sources.sync()
            sharepoint.faults.clear()
        assert (await sources.sync()).failed == []
        assert await held(sources) == drive.files("In/")


@pytest.mark.parametrize("fault", [500, 403, 404, 200])
async def test_a_listing_that_fails_removes_nothing_and_goes_on_where_it_stopped(synced, drive, sharepoint, fault):
    before = drive.files()
    drive.delete("a.md")
    drive.expire()
    sharepoint.fail("delta", fault, after=2, times=graph.TRIES)
    assert [problem.source for problem in (await synced.sync()).failed] == [drive.url]
    assert await held(synced) == before and (await synced.statuses())[0].error
    sharepoint.faults.clear()
    calls = sharepoint.calls["delta"]
    assert ((await synced.sync()).removed, sharepoint.calls["delta"] - calls) == (1, 1)
    assert await held(synced) == drive.files() and (await synced.statuses())[0].error is None


async def test_a_long_throttling_is_respected_by_every_later_sync(synced, drive, sharepoint):
    drive.put("b.md", "Parking is free.")
    sharepoint.fail("content", (429, {"Retry-After": "900"}))
    assert "900 s" in (await synced.sync()).failed[0].reason
    calls = sharepoint.calls.total()
    assert "throttling" in (await synced.sync()).failed[0].reason and sharepoint.calls.total() == calls
    await synced.store.pool.execute("UPDATE documents.sources SET not_before = now()")
    assert (await synced.sync()).added == 1


async def test_one_sync_runs_at_a_time_and_one_that_dies_leaves_nothing_behind(sources, drive, monkeypatch):
    await sources.add(drive.url, ["everyone"])
    reached, catalog = asyncio.Event(), sources.library.shelf.catalog

    async def hang(*_):
        reached.set()
        await asyncio.Event().wait()

    with monkeypatch.context() as patch:
        patch.setattr(catalog, "publish", hang)
        first = asyncio.create_task(sources.sync())
        await reached.wait()
        assert "Another process" in (await sources.sync()).failed[0].reason
        first.cancel()
        await asyncio.wait([first])
    assert (await sources.sync()).added == 3 and await held(sources) == drive.files()


@pytest.mark.parametrize("call", ["delta", "download"])
async def test_a_sync_that_is_killed_is_finished_by_the_next(sources, drive, sharepoint, resources, call):
    async def kill():
        process.kill()
        await process.wait()

    async def finished():
        return not (await sources.sync()).failed

    await sources.add(drive.url, ["everyone"])
    sharepoint.fail(call, kill, after=1)
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "tests.documents.syncing", resources.database_url, sharepoint.url
    )
    assert await process.wait() == -9
    await until(finished)  # the database takes a moment to free the dead process's lock
    assert await held(sources) == drive.files()
    assert sharepoint.calls["download"] == 3 + (call == "download")


async def test_what_cannot_be_read_is_named_and_fetched_once(synced, drive, sharepoint, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 5_000)
    drive.put("a.md", "x" * 5_001)
    drive.put("label.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "\tDRMEncryptedTransform".encode("utf-16-le"))
    drive.put("label.pdf", files.pdf([(72, 100, 11, "This file is protected.")]) + b"%/Subtype/MicrosoftIRMServices")
    drive.put("password.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    drive.put("film.mp4", "film")
    drive.put("~$lock.docx", "lock")
    for retry, downloads in ((False, 6), (False, 6), (True, 9)):
        summary = await synced.sync(retry=retry)
        words = {"a.md": "larger", "label.docx": "label", "label.pdf": "label", "password.xlsx": "encrypted"}
        assert [each.source for each in summary.failed if words[each.source] in each.reason] == list(words)
        assert ([each.source for each in summary.skipped], sharepoint.calls["download"]) == (["film.mp4"], downloads)
    assert (await synced.statuses())[0].failed == summary.failed and "a.md" not in await held(synced)


async def test_a_file_whose_reading_keeps_killing_the_process_is_set_aside(synced, drive):
    drive.put("a.md", "Changed.")
    await synced.store.pool.execute("UPDATE documents.source_items SET readings = 3 WHERE name = 'a.md'")
    assert [(each.source, "interrupted" in each.reason) for each in (await synced.sync()).failed] == [("a.md", True)]
    assert (await synced.sync(retry=True)).added == 1


async def test_an_address_is_taken_in_each_form_that_people_copy(sources, drive, sharepoint):
    site, folder = f"https://{HOST}/sites/RRHH", "/sites/RRHH/Documentos compartidos/Viajes"
    sharepoint.links[link := f"https://{HOST}/:f:/s/RRHH/EabC-d?e=x1"] = drive, "Viajes"
    for url in (
        f" https://{HOST}{folder}/ ",
        f"https://{HOST.upper()}/sites/rrhh/documentos%20compartidos/Viajes",
        f"{drive.url}/Forms/AllItems.aspx?id={quote(folder, safe='')}&viewid=1",
        f"https://{HOST}/:f:/r{quote(folder)}?csf=1&web=1",
        link,
    ):
        assert (await sources.add(url, ["hr"])).url == f"{drive.url}/Viajes"
    assert len(await sources.statuses()) == 1
    assert (await sources.add(f"{drive.url}/Forms/AllItems.aspx", None)).url == drive.url
    for other in (sharepoint.library(name="Nóminas #1"), sharepoint.library("/sites/RRHH/Sub"), sharepoint.library("")):
        assert (await sources.add(other.url, None)).url == other.url
    own = sharepoint.library("/personal/ana_example_com", "Documents", "contoso-my.sharepoint.com")
    assert (
        await sources.add("https://contoso-my.sharepoint.com/my?id=/personal/ana_example_com/Documents", None)
    ).url == own.url

    sharepoint.granted.remove(own.site)
    for url, error, words in (
        ("contoso.sharepoint.com/sites/RRHH", InvalidInput, "https://"),
        (f"{site}/../../users", InvalidInput, "not the address"),
        (site, NotFound, "has https://.*Documentos"),
        (f"https://{HOST}/sites/None/Docs", NotFound, "no such site"),
        (f"{drive.url}/Missing", NotFound, "no such folder"),
        (f"{drive.url}/a.md", InvalidInput, "not a folder"),
        (own.url, Forbidden, "Sites.Selected"),
    ):
        with pytest.raises(error, match=words):
            await sources.add(url, ["hr"])


async def test_readers_narrow_a_source_and_removal_takes_its_documents(synced, drive, sharepoint):
    await synced.add(drive.url, ["hr"])
    assert (await synced.add(drive.url, None)).readers == ["hr"]
    assert ((await synced.sync()).updated, sharepoint.calls["download"]) == (3, 3)
    assert await found(synced.library, "hotel limit") == []
    assert await found(synced.library, "hotel limit", HR) == ["Viajes/hotel.md"]
    assert (await synced.remove(f"{drive.url}/Forms/AllItems.aspx")).documents == 3
    assert (await held(synced), await synced.statuses()) == ({}, [])


async def test_a_deleted_folder_empties_its_source_and_says_so(sources, drive):
    await sources.add(f"{drive.url}/Viajes", None)
    await sources.sync()
    drive.delete("Viajes")
    summary = await sources.sync()
    assert summary.removed == 2 and "deleted" in summary.failed[0].reason


async def test_whoever_loses_access_gets_nothing_by_any_way(synced, drive):
    library, reading = synced.library, PassageReader(synced.library, EMPLOYEE, "Viajes/hotel.md")
    [quoted] = await reading.passages(["hotel limit"])
    evidence, later = quoted.evidence(), job("and?", state=stated([quoted], job("hotel")).state)
    assert evidence.url == f"{drive.url}/Viajes/hotel.md" and await last_quoted(library, later)
    assert (await library.open(EMPLOYEE, "hotel.md")).data == HOTEL.encode()
    assert await Documents(library).may_read(EMPLOYEE, evidence)
    assert not await Documents(library).may_read(EMPLOYEE.model_copy(update={"id": ""}), evidence)

    drive["Viajes"].denied.add(EMPLOYEE.email)
    assert await found(library, "hotel limit") == await library.documents(EMPLOYEE) == []
    assert await reading.passages(["hotel limit"]) == await last_quoted(library, later) == []
    assert not await Documents(library).may_read(EMPLOYEE, evidence)
    for name in ("hotel.md", evidence.ref):
        with pytest.raises(NotFound):
            await library.open(EMPLOYEE, name)
    assert await found(library, "hotel limit", HR) == ["Viajes/hotel.md"]


async def test_a_version_that_the_reader_would_not_get_is_not_quoted(synced, drive):
    [match] = await synced.library.search(EMPLOYEE, "hotel limit")
    drive.put("Viajes/hotel.md", "The hotel limit is 90 euros.")
    assert await found(synced.library, "hotel limit") == []
    assert await Documents(synced.library).may_read(EMPLOYEE, Evidence(kind="document", source="", ref=match.id))
    await synced.sync()
    assert "90" in (await synced.library.search(EMPLOYEE, "hotel limit"))[0].text


@pytest.mark.parametrize("fault", [500, 429, 200, "signed out"])
async def test_on_any_doubt_a_file_is_dropped_and_an_empty_result_says_why(synced, sharepoint, resources, fault):
    sharepoint.fail("item", fault, times=100)
    if fault == "signed out":
        resources.credentials = None
    with pytest.raises(SignInRequired if fault == "signed out" else Unavailable):
        await found(synced.library, "hotel limit")
    await synced.library.upload("local.md", b"The hotel limit is under review.")
    assert await found(synced.library, "hotel limit") == ["local.md"]


async def test_only_the_best_files_are_checked_until_enough_are_open(sources, sharepoint):
    drive = sharepoint.library()
    for number in range(30):
        drive.put(f"{number:02}.md", HOTEL).denied = {EMPLOYEE.email} if number < 25 else set()
    await sources.add(drive.url, None)
    await sources.sync()
    before = sharepoint.calls["item"]
    assert len(await found(sources.library, "hotel limit", HR)) == 5 and sharepoint.calls["item"] - before == 10
    assert sorted(await found(sources.library, "hotel limit")) == [f"{number}.md" for number in range(25, 30)]


async def test_doctor_names_a_site_that_is_not_granted(synced, sharepoint, resources):
    assert "can be read: 1" in await doctor.check(resources)
    sharepoint.granted.clear()
    with pytest.raises(Problem, match=r"RRHH.*Sites\.Selected"):
        await doctor.check(resources)


async def test_a_server_syncs_by_itself_and_withholds_old_answers_once_access_is_lost(resources, issuer, drive):
    await wiring.sources(resources, await documents.library(resources)).add(drive.url, None)
    model = ScriptedModel().always("judge", {"rulings": [{"supported": True, "reason": ""}]})
    model.always("supervisor", plan(task("documents", "What is the hotel limit?")))
    model.says("documents", call("report", findings=[claim(HOTEL, quote=HOTEL)]))
    async with serving(resources, model) as site:
        await until(lambda: resources.pool.fetchval("SELECT synced_at FROM documents.sources"))
        client = site.client_for(token=issuer.token())
        answer = await ask(client, "What is the hotel limit?")
        assert [each["url"] for each in answer["citations"]] == [f"{drive.url}/Viajes/hotel.md"]
        run, document = f"/api/runs/{answer['run_id']}", f"/api/documents/{answer['citations'][0]['ref']}"
        paths = [run, f"{run}/citations/1", f"{run}/citations/1/original", document, f"{document}/original"]
        paths += [f"/api/conversations/{answer['conversation_id']}", f"/api/jobs/{answer['run_id']}"]
        paths += ["/api/search?q=hotel"]
        assert all(["140 euros" in (await client.get(path)).text for path in paths])

        drive["Viajes/hotel.md"].denied.add(EMPLOYEE.email)
        model.always("documents", call("decline"))
        model.requests.clear()
        again = await ask(client, "What is the hotel limit?", conversation_id=answer["conversation_id"])
        replies = [str(again), *[(await client.get(path)).text for path in paths], *(r.text for r in model.requests)]
        assert not [text for text in replies if "140 euros" in text or "hotel.md" in text]
        assert ok(await client.get("/api/documents")) == []
