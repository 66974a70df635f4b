"""A command's side of the background process: find or start it, borrow from it, stop it."""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.core.failures import DiskFull
from app.local.account import OWN_FOLDER, database_account
from app.local.files import make_folder, open_log, private, write_secret
from app.local.processes import environment, python
from plugins.base.errors import ConserjeError, Misconfigured, Unavailable

LOCK_FILE = "background.lock"
ADDRESS_FILE = "background.json"
LOG_FILE = "background.log"
FAREWELL = b'{"leaving": true}\n'
IDLE_SECONDS = 600.0
PATIENCE_SECONDS = 60
ANSWER_SECONDS = 660
POLL_SECONDS = 0.05
MAX_STARTS = 3
_ERRORS = {kind.code: kind for kind in (DiskFull, Misconfigured, Unavailable)}


@dataclass
class Lease:
    """What was lent stays available until this is closed, or its process ends."""

    answer: dict[str, Any]
    _reader: asyncio.StreamReader
    _writer: asyncio.StreamWriter

    async def broken(self) -> bool:
        """Wait for the background process to end. True if it did not mean to."""
        with suppress(OSError):
            return await self._reader.readline() != FAREWELL
        return True

    def close(self) -> None:
        self._writer.close()


async def borrow(home: Path, request: dict[str, Any]) -> Lease:
    _prepare(home)
    starts, deadline = 0, time.monotonic() + PATIENCE_SECONDS
    while starts < MAX_STARTS and time.monotonic() < deadline:
        with _vacancy(home) as lock:
            if lock is not None:
                starts += 1
                _start(home, lock)
        if lease := await _ask(home, request, ANSWER_SECONDS):
            return lease
        await asyncio.sleep(POLL_SECONDS)
    raise Unavailable(f"The background process does not answer. See {home / LOG_FILE}, and run `conserje stop`.")


async def stop(home: Path) -> bool:
    """End the background process, and a database that outlived one. Whether anything was running."""
    from app.local.cluster import Cluster

    if not (home / LOCK_FILE).exists():
        return False
    _check_owner(home)
    asked, deadline = False, time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with _vacancy(home) as lock:
            if lock is not None:
                return await asyncio.to_thread(Cluster(home).stop) or asked
        if lease := await _ask(home, {"stop": True}, PATIENCE_SECONDS):
            lease.close()
        asked = True
        await asyncio.sleep(POLL_SECONDS)
    raise Unavailable(f"The background process does not stop. Kill the process named in {home / ADDRESS_FILE}.")


def _prepare(home: Path) -> None:
    must_be_entered = database_account().borrowed and not OWN_FOLDER.exists()
    if home.exists() and not home.is_dir():
        raise Misconfigured(f"{home} is not a folder. Set CONSERJE_HOME to one.")
    make_folder(home, 0o711 if must_be_entered else 0o700)
    _check_owner(home)


def _check_owner(home: Path) -> None:
    """Root must neither trust another user's files nor leave its own among them."""
    with suppress(FileNotFoundError):
        if (home / LOCK_FILE).lstat().st_uid != os.geteuid():
            raise Misconfigured(f"{home} is another user's installation. Run as that user, or set CONSERJE_HOME.")


@contextmanager
def _vacancy(home: Path) -> Iterator[int | None]:
    """The home's lock, if no background process holds it. One that is started now inherits it."""
    import fcntl

    with open(home / LOCK_FILE, "ab", opener=private) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            vacant = False
        else:
            vacant = True
        yield file.fileno() if vacant else None


def _start(home: Path, lock: int) -> None:
    """The socket is made here, so commands can queue on it while the process is still starting."""
    (home / ADDRESS_FILE).unlink(missing_ok=True)
    key = secrets.token_urlsafe(32)
    with socket.create_server(("127.0.0.1", 0)) as listener, open_log(home / LOG_FILE) as log:
        process = subprocess.Popen(
            python("app.local.daemon", home, lock, listener.fileno(), str(IDLE_SECONDS)),
            stdin=subprocess.PIPE, stdout=log, stderr=log, pass_fds=(lock, listener.fileno()),
            cwd="/", env=environment(), umask=0o077, start_new_session=True,
        )  # fmt: skip
        threading.Thread(target=process.wait, daemon=True).start()
        assert process.stdin
        with process.stdin:
            address = {"pid": process.pid, "port": listener.getsockname()[1], "key": key}
            write_secret(home / ADDRESS_FILE, json.dumps(address))
            process.stdin.write(f"{key}\n".encode())


async def _ask(home: Path, request: dict[str, Any], seconds: float) -> Lease | None:
    """None if the process is not there, or is leaving."""
    try:
        address = json.loads((home / ADDRESS_FILE).read_bytes())
        reader, writer = await asyncio.open_connection("127.0.0.1", address["port"])
    except (FileNotFoundError, ConnectionError, ValueError):
        return None
    lease = None
    try:
        with suppress(OSError, ValueError):
            writer.write(json.dumps(request | {"key": address["key"]}).encode() + b"\n")
            # Not wait_for, which in Python 3.11 loses a cancellation that arrives together with the answer.
            async with asyncio.timeout(seconds):
                line = await reader.readline()
            if line != FAREWELL:
                lease = Lease(_accepted(json.loads(line)), reader, writer)
    finally:
        if lease is None:
            writer.close()
    return lease


def _accepted(answer: dict[str, Any]) -> dict[str, Any]:
    if error := answer.get("error"):
        raise _ERRORS.get(error["code"], ConserjeError)(error["message"])
    return answer
