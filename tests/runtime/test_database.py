import asyncio
import json
import os
import shutil
import socket
import sys
from urllib.parse import urlsplit

import asyncpg
import pytest

from app.local import lease
from app.settings.runtime import RuntimeSettings
from app.wiring.runtime import Runtime
from plugins.base.errors import Misconfigured
from tests.runtime.processes import background, ended, gone, kill, postmaster
from tests.support.postgres import CACHE


def runtime(home):
    return Runtime(RuntimeSettings(home=home, cache=CACHE))


async def value(url, query):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(query)
    finally:
        await connection.close()


async def command(home, query):
    async with runtime(home) as running:
        return await value(await running.database_url(), query)


async def once_back(url, query):
    async with asyncio.timeout(60):
        while True:
            try:
                return await value(url, query)
            except (OSError, asyncpg.PostgresError):
                await asyncio.sleep(0.05)


async def test_commands_that_start_at_once_share_one_private_server(home):
    runtimes = [runtime(home) for _ in range(10)]
    (url,) = set(await asyncio.gather(*(each.database_url() for each in runtimes)))
    for each in runtimes:
        await each.__aexit__()

    for statement in ("CREATE EXTENSION vector", "CREATE EXTENSION unaccent", "CREATE ROLE reader LOGIN PASSWORD 'p'"):
        await value(url, statement)
    assert (
        await value(url, "SELECT upper('añó') || lower('Á') || to_tsvector('simple', '¿Qué?')::text") == "AÑÓá'qué':1"
    )
    assert (
        await value(url, "SELECT ('2026-07-01 10:00Z'::timestamptz AT TIME ZONE 'Europe/Madrid')::time::text")
        == "12:00:00"
    )
    address = url.partition("@")[2]
    assert await value(f"postgresql://reader:p@{address}", "SELECT current_user") == "reader"
    with pytest.raises(asyncpg.InvalidPasswordError):
        await value(f"postgresql://conserje:wrong@{address}", "SELECT 1")
    assert [path.name for path in (home, *home.iterdir()) if path.stat().st_mode & 0o077] == []
    assert postmaster(home).uids().real != 0

    reader, writer = await asyncio.open_connection(
        "127.0.0.1", json.loads((home / "background.json").read_text())["port"]
    )
    writer.write(b'{"key": "wrong", "stop": true}\n')
    assert await reader.read() == b""
    writer.close()
    assert await command(home, "SELECT 1") == 1


async def test_data_and_address_survive_every_kill(home):
    await command(home, "CREATE TABLE kept AS SELECT 7 AS n")
    for victims in ([background], [postmaster], [background, postmaster]):
        await kill(*(find(home) for find in victims))
        assert await command(home, "SELECT n FROM kept") == 7

    async with runtime(home) as long_command:
        url = await long_command.database_url()
        connection = await asyncpg.connect(url)
        await kill(background(home))
        assert await command(home, "SELECT 1") == await connection.fetchval("SELECT 1")
        await connection.close()
        for victims in ([postmaster], [background, postmaster]):
            await kill(*(find(home) for find in victims))
            assert await once_back(url, "SELECT n FROM kept") == 7


async def test_stop_ends_everything_even_in_use_or_orphaned(home):
    assert not await lease.stop(home)
    assert not home.exists()
    async with runtime(home) as running:
        port = urlsplit(await running.database_url()).port
        processes = background(home), postmaster(home)
        assert await lease.stop(home)
        await ended(*processes)
        assert not await lease.stop(home)

    with socket.create_server(("127.0.0.1", port)):
        assert await command(home, "SELECT inet_server_port()") != port
    orphan = postmaster(home)
    await kill(background(home))
    stop = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "app.channels.cli", "stop", "--json",
        env=os.environ | {"CONSERJE_HOME": str(home)}, stdout=asyncio.subprocess.PIPE,
    )  # fmt: skip
    assert json.loads((await stop.communicate())[0]) == {"stopped": True}
    assert gone(orphan)


async def test_a_deleted_home_ends_its_processes_and_its_path_starts_afresh(home):
    await command(home, "CREATE TABLE old ()")
    processes = background(home), postmaster(home)
    shutil.rmtree(home)
    assert await command(home, "SELECT to_regclass('old')") is None
    await ended(*processes)
    assert await command(home, "SELECT 1") == 1


async def test_a_copy_of_a_running_home_is_another_installation(home, tmp_path):
    await command(home, "CREATE TABLE kept AS SELECT 7 AS n")
    copy = shutil.copytree(home, tmp_path / "copy")
    try:
        await command(copy, "UPDATE kept SET n = 8")
    finally:
        await lease.stop(copy)
    assert await command(home, "SELECT n FROM kept") == 7


async def test_it_leaves_when_idle_but_not_while_a_command_runs(home, monkeypatch):
    monkeypatch.setattr(lease, "IDLE_SECONDS", 0.1)
    async with runtime(home) as running:
        await running.database_url()
        processes = background(home), postmaster(home)
        await asyncio.sleep(1.5)
        assert not gone(processes[0])
    await ended(*processes)


async def test_lost_access_is_reported_and_the_data_left_alone(home):
    await command(home, "CREATE TABLE kept AS SELECT 7 AS n")
    await lease.stop(home)
    access = (home / "postgres.json").rename(home / "aside")
    with pytest.raises(Misconfigured, match=r"postgres\.json is missing"):
        await command(home, "SELECT 1")
    access.rename(home / "postgres.json")
    assert await command(home, "SELECT n FROM kept") == 7


async def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Misconfigured, match="CONSERJE_HOME"):
        await command(tmp_path / "file", "SELECT 1")
