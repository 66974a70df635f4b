"""The Bicep compiler, installed once from conda-forge into the cache. It compiles offline."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

PACKAGE = "bicep 0.29.*"
INSTALL_SECONDS = 900
INFRA = Path(__file__).parents[2] / "infra"
_OFFLINE = {
    "DOTNET_ROLL_FORWARD": "Major",  # the package asks for an older .NET than it installs
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_EnableDiagnostics": "0",
    "DOTNET_LTTNG": "0",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_TieredPGO": "0",
    "BICEP_TRACING_ENABLED": "false",
}


class NotInstalled(Exception):
    pass


class Bicep:
    def __init__(self, cache):
        self.prefix = cache / "bicep-0.29"
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "bicep.lock"):
            if not (self.prefix / "installed").exists():
                self._install()

    def _install(self):
        shutil.rmtree(self.prefix, ignore_errors=True)
        command = [sys.executable, "-m", __name__, self.prefix]
        done = subprocess.run(command, cwd=INFRA.parent, capture_output=True, text=True, timeout=INSTALL_SECONDS)
        if done.returncode:
            raise NotInstalled(done.stderr.strip().rpartition("\n")[2])
        (self.prefix / "installed").touch()

    def run(self, command, file, **variables):
        """What it printed, and its diagnostics."""
        program = [self.prefix / "lib/dotnet/dotnet", "exec", self.prefix / "libexec/bicep/bicep.dll"]
        done = subprocess.run(
            [*program, command, "--no-restore", "--stdout", INFRA / file],
            env={"HOME": str(self.prefix), **_OFFLINE, **variables},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout), done.stderr.splitlines()


async def _fetch(prefix):
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = prefix / "downloads"
    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve(["conda-forge"], [PACKAGE], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=False, execute_link_scripts=False)
    shutil.rmtree(downloads)


if __name__ == "__main__":
    asyncio.run(_fetch(Path(sys.argv[1])))
    os._exit(0)  # the installer's threads can outlive the interpreter
