"""PostgreSQL with pgvector, and Tesseract, each installed once from conda-forge."""

import asyncio
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from app.local.account import database_account
from app.local.files import locked, make_folder, replacing
from app.local.processes import failure, python, require
from app.settings.runtime import default_cache
from plugins.base import Progress
from plugins.base.errors import Misconfigured

MAJOR = 18
"""A data folder belongs to one major version."""
PACKAGES = (f"postgresql {MAJOR}.*", "pgvector >=0.8")
CHANNEL = "conda-forge"
FOLDER = f"postgresql-{MAJOR}"
MAX_PREFIX_BYTES = 200
"""The install path is patched into the programs, in a space of 255 bytes."""
UNQUOTABLE = frozenset('"$`\\\n:')
"""initdb passes its own path through a shell, and the loader splits library paths at colons."""


class Program(NamedTuple):
    name: str
    file: str
    packages: tuple[str, ...]
    label: str
    instead: str
    """The setting that makes it unnecessary."""


async def postgres_programs(cache: Path, progress: Progress) -> Path:
    """The folder of PostgreSQL's programs."""
    label = f"Installing PostgreSQL {MAJOR} (about 40 MB)"
    program = Program("PostgreSQL", "postgres", PACKAGES, label, "CONSERJE_DATABASE_URL")
    return (await _provide(program, _usable(cache) / FOLDER, progress)).parent


async def tesseract_program(cache: Path, progress: Progress) -> Path:
    label = "Installing Tesseract, to read scans (about 200 MB)"
    program = Program("Tesseract", "tesseract", ("tesseract 5.*",), label, "CONSERJE_TESSERACT")
    return await _provide(program, _usable(cache) / "tesseract-5", progress)


async def _provide(program: Program, prefix: Path, progress: Progress) -> Path:
    file, label = prefix / "bin" / program.file, program.label
    if not _installed(prefix, file):
        require(f"The embedded {program.name}", program.instead, rattler="py-rattler")
        async with locked(prefix.with_suffix(".lock"), lambda: progress(label)):
            if not _installed(prefix, file):
                progress(label)
                await _install(program, prefix)
    return file


def _usable(cache: Path) -> Path:
    """The programs hold nothing private, so where they could not run from this cache, the default one serves."""
    for folder in (cache, Path(os.path.realpath(default_cache().expanduser()))):
        if len(os.fsencode(folder)) <= MAX_PREFIX_BYTES and UNQUOTABLE.isdisjoint(str(folder)):
            make_folder(folder)
            if database_account().reaches(folder):
                return folder
    raise Misconfigured(
        f"PostgreSQL cannot run from {cache}. Set CONSERJE_CACHE to a short, plain path that every user may enter."
    )


def _installed(prefix: Path, file: Path) -> bool:
    """The receipt is written last, and names the path, because a moved installation does not work."""
    receipt = prefix / "installed"
    return receipt.exists() and receipt.read_bytes() == os.fsencode(prefix) and file.exists()


async def _install(program: Program, prefix: Path) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    # Apart, because the installer's threads can outlive the interpreter, and it needs a umask of its own.
    process = await asyncio.create_subprocess_exec(
        *python(__name__, prefix, *program.packages), stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT, umask=0o022,
    )  # fmt: skip
    assert process.stdout
    try:
        output = await process.stdout.read()
    finally:
        assert process.stdin
        process.stdin.close()
        await process.wait()
    if process.returncode:
        shutil.rmtree(prefix, ignore_errors=True)
        remedy = f"Check the network and try again, or set {program.instead}."
        raise failure(f"Cannot install {program.name} from {CHANNEL}", output.decode(errors="replace"), remedy)
    with replacing(prefix / "installed") as draft:
        draft.write_bytes(os.fsencode(prefix))
        draft.chmod(0o644)


async def _fetch(prefix: Path, packages: list[str]) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = prefix / "downloads"
    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve([CHANNEL], packages, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=False, execute_link_scripts=False)
    shutil.rmtree(downloads)


def _main() -> None:
    import threading

    def follow_parent() -> None:
        sys.stdin.read()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    try:
        asyncio.run(_fetch(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:
        print(" ".join(str(error).split()), flush=True)
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    _main()
