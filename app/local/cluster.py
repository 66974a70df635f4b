"""One home's PostgreSQL server: created, started, found again after a crash, and stopped."""

import json
import locale
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from app.local.account import OWN_FOLDER, database_account
from app.local.files import open_log, write_secret
from app.local.processes import failure, logged_since
from plugins.base.errors import Misconfigured, Unavailable

OWNER = DATABASE = "conserje"
HOST = "127.0.0.1"
PORTS = range(20000, 32000)
"""Below the ports that systems lend to outgoing connections, so that ours is still free after a restart."""
START_SECONDS = 120
STOP_SECONDS = 30
POLL_SECONDS = 0.02
SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "max_connections": "200",
    "timezone": "UTC",
    "jit": "off",
    # Containers have little /dev/shm, and what a killed server leaves there is never reclaimed.
    "dynamic_shared_memory_type": "mmap",
    # Statements and error details hold people's words.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class Cluster:
    """Whoever uses it holds the home's lock."""

    def __init__(self, home: Path, settings: Mapping[str, str] | None = None) -> None:
        self._data, self._log, self._access = home / "postgres", home / "postgres.log", home / "postgres.json"
        self._settings = SETTINGS | dict(settings or {})
        self._account = database_account()
        self._child: subprocess.Popen[bytes] | None = None
        self._name = ""

    def start(self, programs: Path, *, create: bool = True) -> str:
        """The owner's URL. A server that outlived its background process is kept, with its connections."""
        if create and not self._data.exists():
            self._create(programs)
        self._identify()
        access = self._read_access()
        if not (self._postmaster() and self._ready()):
            self._clear_remains()
            if (port := _free_port(access["port"])) != access["port"]:
                write_secret(self._access, json.dumps(access := access | {"port": port}))
            self._launch(programs, port)
        return f"postgresql://{OWNER}:{access['password']}@{HOST}:{access['port']}/{DATABASE}?sslmode=disable"

    def stop(self) -> bool:
        """Whether anything was running."""
        if not self._name:
            self._identify()
        processes = self._processes()
        if postmaster := self._postmaster():
            with suppress(psutil.NoSuchProcess):
                postmaster.send_signal(signal.SIGINT)
            _wait_for([postmaster])
        self._kill()
        return bool(processes)

    def _identify(self) -> None:
        """Every process of the server shows this name. A copied or remade folder gets another."""
        with suppress(FileNotFoundError):
            folder = self._data.stat()
            self._name = f"conserje-{folder.st_dev:x}-{folder.st_ino:x}-db"

    def _read_access(self) -> dict[str, Any]:
        try:
            access = json.loads(self._access.read_bytes())
            return {"port": int(access["port"]), "password": access["password"]}
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise Misconfigured(
                f"{self._access} is missing or damaged. Restore it from a backup, or use a new CONSERJE_HOME."
            ) from error

    def _create(self, programs: Path) -> None:
        draft = self._data.with_name(f"postgres.draft-{secrets.token_hex(4)}")
        for abandoned in self._data.parent.glob("postgres.draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft.mkdir(0o700)
        try:
            password = secrets.token_hex(24)
            self._initialise(programs, draft, password)
            write_secret(self._access, json.dumps({"port": _free_port(), "password": password}))
            draft.rename(self._data)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _initialise(self, programs: Path, folder: Path, password: str) -> None:
        self._account.take(folder)
        text = ["--encoding=UTF8", "--locale-provider=builtin", "--builtin-locale=C.UTF-8", "--locale=C"]
        self._run(
            programs / "initdb", folder, [f"--username={OWNER}", "--auth=reject", *text, f"--lc-ctype={_ctype()}"]
        )
        # Stretching adds nothing to a random password, and would slow every connection.
        script = f"SET scram_iterations = 1\nALTER ROLE {OWNER} PASSWORD '{password}'\nCREATE DATABASE {DATABASE}\n"
        quiet = ["-c", "exit_on_error=on", "-c", "log_min_error_statement=panic"]
        self._run(programs / "postgres", folder, ["--single", *quiet, "postgres"], script)
        (folder / "pg_hba.conf").write_text(f"host all all {HOST}/32 scram-sha-256\n")

    def _run(self, program: Path, folder: Path, arguments: list[str], script: str = "") -> None:
        done = subprocess.run(
            [program, *arguments], input=script.encode(), capture_output=True, check=False, **self._inside(folder)
        )
        if done.returncode:
            remedy = "Try another CONSERJE_HOME, or set CONSERJE_DATABASE_URL."
            raise failure("Cannot create the database", done.stderr.decode(errors="replace"), remedy)

    def _inside(self, folder: Path) -> dict[str, Any]:
        """Root enters the folder before it gives up its rights, so the home above can stay closed."""
        path = OWN_FOLDER if OWN_FOLDER.exists() else folder
        if path == folder and not self._account.reaches(folder):
            raise Misconfigured(
                f"PostgreSQL cannot run as root, and no other user may enter {folder.parent}. "
                "Run Conserje as an ordinary user, or choose another CONSERJE_HOME."
            )
        variables = {"PGDATA": str(path), "PATH": os.defpath, "LC_ALL": "C"}
        return {"cwd": folder, "env": variables, **self._account.switch()}

    def _launch(self, programs: Path, port: int) -> None:
        self._account.take(self._data)
        settings = self._settings | {"port": str(port)}
        options = [f"--{name}={value}" for name, value in ({"cluster_name": self._name} | settings).items()]
        with open_log(self._log) as log:
            offset = log.tell()
            self._child = subprocess.Popen(
                [programs / "postgres", *options], stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True, **self._inside(self._data),
            )  # fmt: skip
        deadline = time.monotonic() + START_SECONDS
        while not self._ready():
            if self._child.poll() is not None:
                raise self._failure(offset)
            if time.monotonic() > deadline:
                self._kill()
                raise Unavailable(f"PostgreSQL did not start in {START_SECONDS} s. See {self._log}, then try again.")
            time.sleep(POLL_SECONDS)

    def _failure(self, offset: int) -> Exception:
        # On a full disk the server cannot even log why it stopped. This write then fails too, and says why.
        write_secret(self._access, self._access.read_text())
        return failure("PostgreSQL did not start", logged_since(self._log, offset), f"See {self._log}.")

    def _status(self) -> list[str]:
        try:
            return [line.strip() for line in (self._data / "postmaster.pid").read_text(errors="replace").splitlines()]
        except FileNotFoundError:
            return []

    def _ready(self) -> bool:
        return self._status()[7:8] == ["ready"]

    def _postmaster(self) -> psutil.Process | None:
        with suppress(psutil.Error, ValueError, IndexError):
            if self._is_ours(process := psutil.Process(int(self._status()[0]))):
                return process
        return None

    def _is_ours(self, process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            named = process.name().startswith("postgres") and self._name in " ".join(process.cmdline())
            return bool(self._name) and named and process.uids().real == self._account.uid
        return False

    def _processes(self) -> list[psutil.Process]:
        return [process for process in psutil.process_iter() if self._is_ours(process)]

    def _kill(self) -> None:
        processes = self._processes()
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        _wait_for(processes)
        if self._child:
            self._child.poll()

    def _clear_remains(self) -> None:
        """A killed server leaves busy workers, and a lock file whose number may now be another process's."""
        self._kill()
        (self._data / "postmaster.pid").unlink(missing_ok=True)


def _wait_for(processes: list[psutil.Process]) -> None:
    """psutil's own wait never ends for an orphan in a container where nothing reaps it."""
    deadline = time.monotonic() + STOP_SECONDS
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)


def _free_port(preferred: int | None = None) -> int:
    for port in (preferred, *(secrets.choice(PORTS) for _ in range(100))):
        if port:
            with suppress(OSError), socket.create_server((HOST, port)):
                return port
    raise Unavailable(f"No port is free on {HOST} for PostgreSQL. Set CONSERJE_DATABASE_URL.")


def _ctype() -> str:
    """Case and order come from PostgreSQL's own locale, but text search still asks the system what a letter is."""
    current = locale.setlocale(locale.LC_CTYPE)
    for name in ("C.UTF-8", "en_US.UTF-8"):
        with suppress(locale.Error):
            locale.setlocale(locale.LC_CTYPE, name)
            locale.setlocale(locale.LC_CTYPE, current)
            return name
    return "C"
