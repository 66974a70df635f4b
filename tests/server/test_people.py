import io
import json

import openpyxl
import pytest
from typer.testing import CliRunner

from app.channels.cli import app
from app.identity.importing import import_people
from app.store.links import install
from app.store.people import People
from plugins.base.errors import InvalidInput

STAFF = """Plantilla a 1 de enero
Nombre;Apellidos;Correo electrónico;Grupos;Zona horaria;Idioma;Talla
Ana;Muñoz;Ana@acme.test;"HR, finance";europe/madrid;Español;M
Bob;Stone;bob@acme.test;;;en-GB;L
"""


@pytest.fixture
async def load(pool):
    await install(pool)
    return lambda text, **options: import_people(pool, "staff.csv", text.encode("cp1252"), **options)


async def test_a_spreadsheet_as_people_save_it(load, pool):
    assert dict(await load(STAFF)) == {
        "added": 2,
        "updated": 0,
        "unchanged": 0,
        "deactivated": 0,
        "ignored": ("Talla",),
    }
    ana = await People(pool).by_email("ana@acme.test")
    assert (ana.name, ana.groups, ana.timezone, ana.language) == ("Ana Muñoz", {"hr", "finance"}, "Europe/Madrid", "es")
    assert (await load(STAFF)).unchanged == 2

    assert (await load("email,office\nana@acme.test,Madrid")).updated == 1
    assert await People(pool).by_email(ana.email) == ana.model_copy(update={"office": "Madrid"})
    assert (await load("email,groups\nana@acme.test,", complete=True)).deactivated == 1
    assert (await load(STAFF.replace("HR, finance", ""))).unchanged == 2
    assert [(each.groups, each.active) for each in await People(pool).everyone()] == [(set(), True), (set(), False)]


async def test_an_object_id_follows_a_change_of_address(load, pool):
    row = "email,object id\n{},AAAAAAAA-0000-4000-8000-000000000001"
    await load(row.format("ana@acme.test"))
    (before,) = await People(pool).everyone()
    await load(row.format("ana.munoz@acme.test"))
    assert [(each.id, each.email) for each in await People(pool).everyone()] == [(before.id, "ana.munoz@acme.test")]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "lists nobody"),
        ("name,office\nAna,Madrid", "heading `email`"),
        ("email,name\na@acme.test,A\nnot one,B", "Line 3: 'not one' is not an address"),
        ("email,name\na@acme.test,A\nA@acme.test,B", "Line 3: a@acme.test is on line 2 too"),
        ("email,time zone\na@acme.test,Mars/Olympus", "Line 2.*time zone"),
        ("email,active\na@acme.test,maybe", "Line 2.*yes or no"),
        ("email,object id\na@acme.test,x", "Line 2.*object id"),
    ],
)
async def test_a_faulty_file_changes_nothing(load, pool, text, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        await load(text, complete=True)
    assert await People(pool).everyone() == []


def test_the_commands_work_without_the_sample(database_url, tmp_path):
    settings = {"CONSERJE_DATABASE_URL": database_url, "CONSERJE_HOME": str(tmp_path), "CONSERJE_SAMPLE": "false"}

    def people(*arguments):
        return json.loads(CliRunner().invoke(app, ["people", *arguments, "--json"], env=settings).stdout)

    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (("Name", "E-mail"), ("Ana", "ana@acme.test")):
        book.active.append(row)
    book.save(saved)
    (file := tmp_path / "staff.xlsx").write_bytes(saved.getvalue())

    assert people("import", str(file))["added"] == 1
    assert people("deactivate", "ANA@acme.test")["active"] is False
    assert [(each["name"], each["active"]) for each in people()] == [("Ana", False)]
    assert people("unlink", "ana@acme.test")["unlinked"] is False
    assert people("activate", "bob@acme.test")["error"]["code"] == "not_found"
    assert "missing.csv" in people("import", str(tmp_path / "missing.csv"))["error"]["message"]
