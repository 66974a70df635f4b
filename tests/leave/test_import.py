import json

import openpyxl
import pytest
from typer.testing import CliRunner

from app.channels.cli import app
from plugins.base.errors import InvalidInput
from plugins.leave.hr.importing import import_files
from plugins.leave.hr.rules import Rules
from plugins.leave.hr.store import install

SPANISH = """Plantilla y vacaciones 2027;;;;;;

Nº empleado;Nombre;Correo electrónico;Responsable;Oficina;Días de vacaciones;Días año anterior;Días disfrutados;Talla
1;"Núñez, Ana";Ana@Acme.example ;Óscar Peña;MADRID;22,5;2;1,5;M
2;Óscar Peña;oscar@acme.example;-;Ciudad de Mexico;23 días;;;L
;Total;;;;45,5;2;1,5;
"""
HEADER = "email,name,manager,office,days\n"


@pytest.fixture
async def load(pool, tmp_path):
    await install(pool)

    async def load(content, name="staff.csv", region=None):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return await import_files(pool, [path], Rules(), year=2026, region=region)

    return load


async def stored(pool):
    rows = await pool.fetch(
        """SELECT name, manager, region, year, (entitled + carried_over - taken_elsewhere)::float
           FROM hr.staff LEFT JOIN hr.balances USING (email) ORDER BY email, year"""
    )
    return [tuple(row) for row in rows]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
async def test_a_spanish_export(load, pool, encoding):
    done = await load(SPANISH.replace("\n", "\r\n").encode(encoding))
    assert await stored(pool) == [
        ("Ana Núñez", "oscar@acme.example", "ES-MD", 2027, 23),
        ("Óscar Peña", None, "MX", 2027, 23),
    ]
    assert (done.added, done.ignored) == (2, ("Nº empleado", "Talla"))
    assert (await load(SPANISH)).unchanged == 2


async def test_a_workbook_with_staff_on_one_tab_and_years_across_another(load, pool, tmp_path):
    book = openpyxl.Workbook()
    for title, rows in {
        "Balances": [["Employee", "Allowance 2026", "Remaining 2026", "Allowance 2027"], ["Bo Lee", 25, 4.5, 26]],
        "Staff": [["First name", "Last name", "Work email", "Manager email"], ["Bo", "Lee", "bo@acme.example", None]],
    }.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
    book.save(tmp_path / "hr.xlsx")
    await load(None, "hr.xlsx", region="us-ca")
    assert await stored(pool) == [("Bo Lee", None, "US-CA", 2026, 4.5), ("Bo Lee", None, "US-CA", 2027, 26)]


async def test_a_later_file_changes_only_what_it_says(load, pool):
    await load(SPANISH)
    await load("correo,año,saldo,activo\nana@acme.example,2027,10,no\n")
    assert (await stored(pool))[0] == ("Ana Núñez", "oscar@acme.example", "ES-MD", 2027, 10)
    assert await pool.fetchval("SELECT count(*) FROM hr.staff WHERE active") == 1


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("b@x.example,B,,Madrid,many", r"line 3: 'many' is not a number"),
        ("b@x.example,B,,Madrid,-2", "line 3: '-2'"),
        ("b(at)x,B,,Madrid,1", "line 3: .* not an email"),
        ("b@x.example,B,Nobody,Madrid,1", "line 3: 'Nobody' matches no"),
        ("b@x.example,B,,Atlantis,1", "line 3: the office 'Atlantis'"),
        ("a@x.example,A,,Madrid,24", "line 3: it contradicts staff.csv, line 2"),
        ("b@x.example,B,C,Madrid,1\nc@x.example,C,B,Madrid,1", "circle"),
    ],
)
async def test_a_mistake_is_named_and_nothing_is_imported(load, pool, rows, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        await load(f"{HEADER}a@x.example,A,,Madrid,23\n{rows}\n")
    assert await stored(pool) == []


@pytest.mark.parametrize("content", [b"", b"colour,size\nred,4\n", b"PK\x03\x04broken"])
async def test_a_file_that_is_no_staff_list(load, content):
    with pytest.raises(InvalidInput, match=r"staff\.csv"):
        await load(content)


def test_the_commands(database_url, tmp_path):
    (tmp_path / "staff.csv").write_text(SPANISH, "utf-8")
    env = {"CONSERJE_DATABASE_URL": database_url, "CONSERJE_HOME": str(tmp_path), "CONSERJE_SAMPLE": "false"}

    def conserje(*arguments):
        return json.loads(CliRunner().invoke(app, ["hr", *arguments, "--json"], env=env).stdout)

    assert conserje("import", str(tmp_path / "staff.csv"))["added"] == 2
    assert conserje("erase", "oscar@acme.example") == {"erased": "oscar@acme.example"}
    assert conserje("erase", "oscar@acme.example")["error"]["code"] == "not_found"
    assert "missing.csv" in conserje("import", str(tmp_path / "missing.csv"))["error"]["message"]


@pytest.mark.parametrize("taken", ["", "2"])
async def test_an_empty_allowance_is_a_mistake_only_for_someone_new(load, pool, taken):
    header = "email,name,office,days,taken\n"
    with pytest.raises(InvalidInput, match=r"line 3: bo@acme.example has no allowance"):
        await load(f"{header}al@acme.example,Al,Madrid,23,1\nbo@acme.example,Bo,Madrid,,{taken}\n")
    assert await stored(pool) == []
    await load(f"{header}bo@acme.example,Bo,Madrid,23,2\n")
    await load(f"{header}bo@acme.example,Bo,Madrid,,{taken}\n")
    assert [row[-1] for row in await stored(pool)] == [21]
