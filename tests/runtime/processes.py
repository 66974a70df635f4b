import asyncio
import json
from contextlib import suppress

import psutil


def background(home):
    return psutil.Process(json.loads((home / "background.json").read_text())["pid"])


def postmaster(home):
    return psutil.Process(int((home / "postgres/postmaster.pid").read_text().split()[0]))


def gone(*processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(alive, processes))


async def ended(*processes):
    async with asyncio.timeout(60):
        while not gone(*processes):  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    await ended(*processes)
