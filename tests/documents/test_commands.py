import json
import shutil

import pytest
from typer.testing import CliRunner

from app.channels.cli import app
from app.evals.retrieval import evaluate
from app.wiring.runtime import Runtime
from plugins.documents import formats
from plugins.documents.content import Block, Content
from tests.documents import files
from tests.documents.conftest import write
from tests.support.embedder import WordEmbedder


@pytest.fixture
def conserje(database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("CONSERJE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CONSERJE_DATABASE_URL", database_url)
    monkeypatch.setenv("CONSERJE_EMBEDDING_URL", "http://127.0.0.1/unused")
    monkeypatch.setattr(Runtime, "_embedder", lambda _: WordEmbedder())

    def run(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
        return result.exit_code, json.loads(result.stdout), result.stderr

    return run


def test_from_ingest_to_removal(conserje, folder, tmp_path):
    write(folder, {"hr/bands.md": "Salary bands.", "broken.pdf": "junk"})
    status, summary, said = conserje("ingest", folder, "--readers", "hr,finance")
    assert (status, summary["added"], summary["removed"], summary["failed"][0]["source"]) == (1, 1, 0, "broken.pdf")
    assert "sample" in said

    assert conserje("search", "salary")[1] == []
    [match] = conserje("search", "salary", "--user", "hr@example.com")[1]
    assert (match["source"], match["page"], match["text"]) == ("hr/bands.md", None, "Salary bands.")
    assert [each["readers"] for each in conserje("documents", "list")[1]] == [["finance", "hr"]]

    opening = ("documents", "open", "bands.md", "--to", tmp_path)
    assert conserje(*opening)[1]["error"]["code"] == "not_found"
    assert [conserje(*opening, "--user", "hr@example.com")[0] for _ in range(2)] == [0, 1]
    assert (tmp_path / "bands.md").read_text() == "Salary bands."

    assert conserje("documents", "remove", match["id"])[0] == 0
    assert conserje("documents", "list")[1] == []


def test_ingest_names_the_pages_that_it_could_not_read(conserje, folder):
    pages = [(72, 100, 11, "Hotel rules.")], [], [(72, 800, 8, "Scanned copy")], [(72, 100, 11, "Taxi rules.")], []
    write(folder, {"mixed.pdf": files.with_scan(files.pdf(*pages), 3), "whole.pdf": files.pdf(pages[0])})
    status, summary, _ = conserje("ingest", folder)
    assert (status, summary["added"], {each["source"] for each in summary["warnings"]}) == (0, 2, {"mixed.pdf"})
    assert "Little or no text on pages 2-3, 5." in [each["reason"] for each in summary["warnings"]]
    write(folder, {"mixed.pdf": files.pdf(*pages[:2])})
    assert "Warning: mixed.pdf: Little or no text on page 2." in CliRunner().invoke(app, ["ingest", str(folder)]).stdout


def test_files_of_an_unknown_kind_are_listed_and_protected_ones_fail_by_name(conserje, folder):
    locked = {"pay.docx": files.compound("DRMEncryptedTransform"), "pay.ppdf": "x", "bonus.pdf": files.encrypted_pdf()}
    write(folder, {"a.md": "Hotels.", "plan.dwg": "x", "logo.png": files.picture(files.pdf([])), **locked})
    status, summary, _ = conserje("ingest", folder)
    assert (status, summary["added"]) == (1, 1)
    assert sorted(each["source"] for each in summary["skipped"]) == ["logo.png", "plan.dwg"]
    assert {each["source"] for each in summary["failed"] if "encrypted" in each["reason"]} == set(locked)


def test_reindex_reads_earlier_documents_again_from_their_originals(conserje, folder, monkeypatch):
    write(folder, {"cover.html": "<input type=checkbox> Minibar", "gone.pdf": "junk"})
    with monkeypatch.context() as earlier:
        earlier.setattr(formats, "EDITION", 1)
        earlier.setattr(formats, "read", lambda name, *_: Content([Block("Minibar" if "cover" in name else "Taxis")]))
        conserje("ingest", folder, "--readers", "hr")
    shutil.rmtree(folder)

    def found(text, user="hr@example.com"):
        return [match["text"] for match in conserje("search", text, "--user", user)[1]]

    assert found("minibar") == ["Minibar"]
    status, summary, _ = conserje("documents", "reindex")
    assert (status, summary["updated"], [each["source"] for each in summary["failed"]]) == (1, 1, ["gone.pdf"])
    assert (found("minibar"), found("taxis")) == (["☐ Minibar"], ["Taxis"])
    assert found("minibar", "finance@example.com") == []
    assert conserje("documents", "reindex")[1]["updated"] == 0


async def test_the_evaluation_counts_hits_and_leaves_nothing_behind(resources, pool, folder):
    cases = [("hotel limit", "100", "a.md"), ("taxi limit", "not there", "b.md")]
    questions = "\n".join(json.dumps({"id": q, "question": q, "answers": [a], "doc": doc}) for q, a, doc in cases)
    files = {"docs/a.md": "The hotel limit is 100.", "docs/b.md": "Taxi fares are paid.", "dev.jsonl": questions}
    write(folder, {f"{language}/{name}": text for language in ("es", "en") for name, text in files.items()})
    results = await evaluate(resources, folder, None, answers=2)
    assert set(results) == {"es → es", "en → en", "es → en"}
    assert (results["es → en"]["recall@1"], results["es → en"]["answer quoted"]) == (50, 50)
    assert await pool.fetchval("SELECT count(*) FROM documents.versions") == 0
