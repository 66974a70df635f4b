"""An unbounded SELECT and a runaway query on a large table: time to the first rows, memory, and cancellation.

    python benchmarks/query.py [ROWS]

It makes a scratch database on the installation's server, and drops it afterwards.
"""

import asyncio
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import asyncpg
import psutil

from app.evals.sql.public import loaded
from app.settings import load_settings
from app.wiring.installation import open_installation
from plugins.base import Caller
from plugins.data.errors import TooSlow
from plugins.data.sql.database import Database, Limits
from plugins.data.sql.export import Export

ROWS = 10_000_000
CALLER = Caller(id="benchmark", email="benchmark@example.com", name="Benchmark", groups=frozenset())
EVERYTHING = "SELECT * FROM sale"
TABLE = """CREATE UNLOGGED TABLE sale AS
SELECT n AS id, date '2020-01-01' + n % 2000 AS sold_on, (n % 9973)::numeric(10, 2) AS amount, 'shop ' || n % 50 AS shop
FROM generate_series(1, {rows}) AS n"""


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


async def first_rows(database: Database) -> None:
    for label in ("cold, with connecting and reading the schema", "warm"):
        before, started = megabytes(), time.perf_counter()
        result = await database.query(CALLER, EVERYTHING)
        seconds = time.perf_counter() - started
        print(f"First {len(result.rows):,} rows ({label}): {seconds * 1000:.0f} ms, {megabytes() - before:+.1f} MB")


async def export(database: Database) -> None:
    download, started = Export(database, CALLER, EVERYTHING, "csv"), time.perf_counter()
    before = peak = megabytes()
    async for _ in download:
        peak = max(peak, megabytes())
    print(f"CSV of {download.rows:,} rows: {time.perf_counter() - started:.1f} s, {peak - before:+.1f} MB at the peak")


async def runaway(database: Database, owner_url: str) -> None:
    started = time.perf_counter()
    with suppress(TooSlow):
        await database.query(CALLER, "SELECT count(*) FROM sale a, sale b", Limits(seconds=1))
    seconds = time.perf_counter() - started
    owner = await asyncpg.connect(owner_url)
    active = await owner.fetchval(
        """SELECT count(*) FROM pg_stat_activity
           WHERE datname = current_database() AND application_name = 'conserje' AND state = 'active'"""
    )
    await owner.close()
    print(f"Runaway query with a 1 s limit: ended after {seconds:.2f} s, {active} still running on the server")


async def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sales.sql").write_text(TABLE.format(rows=rows), encoding="utf-8")
        async with (
            open_installation(load_settings()) as installation,
            loaded(installation.resources.database_url, Path(folder), "sales") as (database, owner_url),
        ):
            print(f"{rows:,} rows")
            await first_rows(database)
            await export(database)
            await runaway(database, owner_url)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if len(sys.argv) > 1 else ROWS))
