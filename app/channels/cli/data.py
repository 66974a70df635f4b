"""`sql`, and the commands that connect a company's database."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.channels.cli.shell import Json, User, run, show
from app.channels.cli.terminal import note

if TYPE_CHECKING:
    from app.wiring.installation import Installation

commands = typer.Typer()
setup = typer.Typer(help="Connect a company database.", no_args_is_help=True)
commands.add_typer(setup, name="data")

COLUMN_WIDTH = 60
PARTIAL = "This covers only the rows that you may see."


@commands.command()
def sql(
    query: Annotated[str, typer.Argument(help="One SELECT.")],
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every row to a .csv or .xlsx file.")
    ] = None,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Query the company database as an employee, through the data specialist's guard and role."""
    if export:
        saved = run(lambda installation: save_export(installation, user, query, export), as_json)
        show(saved, as_json, lambda: export_summary(saved))
        return

    async def work(installation: Installation) -> tuple[dict[str, Any], bool]:
        from app.wiring.data import database

        caller = await installation.caller(user)
        result = await (await database(installation.resources)).query(caller, query)
        return {
            "columns": result.columns,
            "rows": result.plain_rows(caller),
            "truncated": result.truncated,
        }, result.partial

    result, partial = run(work, as_json)
    show(result, as_json, lambda: _grid(result["columns"], result["rows"]))
    if result["truncated"] and not as_json:
        note(f"Only the first {len(result['rows']):,} rows are shown. Use --export FILE for the rest.")
    if partial:
        note(PARTIAL)


async def save_export(installation: Installation, user: str | None, query: str, path: Path) -> dict[str, Any]:
    from app.wiring.data import database
    from plugins.base.errors import InvalidInput
    from plugins.data.sql.export import MEDIA_TYPES, Export

    kind = next((kind for kind in MEDIA_TYPES if path.suffix.lower() == f".{kind}"), None)
    if kind is None or not path.parent.is_dir() or path.is_dir():
        raise InvalidInput(f"Cannot export to {path}. Name a .csv or .xlsx file in a folder that exists.")
    export = Export(await database(installation.resources), await installation.caller(user), query, kind)
    await export.save(path)
    return {"file": str(path), "rows": export.rows, "truncated": export.truncated, "partial": export.partial}


def export_summary(saved: dict[str, Any]) -> str:
    more = " There are more: narrow the query." if saved["truncated"] else ""
    return f"Wrote {saved['rows']:,} rows to {saved['file']}.{more}" + (f" {PARTIAL}" if saved["partial"] else "")


@setup.command()
def tables(user: User = None, as_json: Json = False) -> None:
    """List the tables that an employee may query, and check the catalog against them."""

    async def work(installation: Installation) -> list[dict[str, Any]]:
        from app.wiring.data import database
        from plugins.data.metrics.compiler import check_catalog

        caller, company = await installation.caller(user), await database(installation.resources)
        if waiting := await check_catalog(company, caller):
            note(f"Nobody can read {', '.join(waiting)} until the output of `conserje data views` is installed.")
        return [
            {"table": name, "rows": "some" if table.partial_for(caller) else "all", "columns": list(table.columns)}
            for name, table in (await company.tables(caller)).items()
        ]

    found = run(work, as_json)
    rows = [(table["table"], table["rows"], ", ".join(table["columns"])) for table in found]
    nothing = "No table can be read yet. Set CONSERJE_DATA_SHARED, or install the views: see docs/data-connect.md."
    show(found, as_json, lambda: _grid(("table", "rows", "columns"), rows) if rows else nothing)


@setup.command()
def catalog(as_json: Json = False) -> None:
    """Print a draft catalog of the database, to edit and name in CONSERJE_DATA_CATALOG."""

    async def work(installation: Installation) -> str:
        from app.wiring.data import database
        from plugins.data.draft import draft_catalog

        return await draft_catalog(await database(installation.resources))

    text = run(work, as_json)
    show({"catalog": text}, as_json, lambda: text)


@setup.command()
def views(
    role: Annotated[str, typer.Option(help="The login role to create.")] = "conserje_reader", as_json: Json = False
) -> None:
    """Print the SQL that installs the catalog's role and views, for an administrator to run."""

    async def work(installation: Installation) -> str:
        from app.wiring import data
        from plugins.data.sql.views import install_sql

        return install_sql(data.catalog(installation.resources), await data.signing_key(installation.resources), role)

    text = run(work, as_json)
    show({"sql": text}, as_json, lambda: text)


def _grid(columns: Any, rows: Any) -> str:
    cells = [[" ".join(("" if value is None else str(value)).split()) for value in row] for row in (columns, *rows)]
    widths = [min(max(map(len, column)), COLUMN_WIDTH) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
