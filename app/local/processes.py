"""Starting Conserje's own helper processes, and saying why one failed."""

import errno
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from plugins.base.errors import Misconfigured, Unavailable

SOURCE = Path(__file__).parents[2]
MAX_CAUSE = 300
_TROUBLE = ("FATAL", "PANIC", "error", "Error", "failed")


def python(module: str, *arguments: str | Path | int) -> list[str]:
    """The command that runs one of this copy's modules, whatever the working folder holds."""
    start = f"import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); runpy.run_module({module!r}, run_name='__main__')"
    return [sys.executable, "-P", "-c", start, str(SOURCE), *map(str, arguments)]


def environment() -> dict[str, str]:
    """A helper outlives the command that starts it, so it is given neither its settings nor its keys."""
    kept = ("PATH", "HOME", "TMPDIR", "LANG", "LC_", "LD_", "DYLD_", "PYTHON", "CUDA_", "GGML_", "OMP_")
    return {name: value for name, value in os.environ.items() if name.startswith(kept)}


def require(what: str, instead: str, **packages: str) -> None:
    """Refuse early where an embedded part cannot run. `packages` maps module names to distributions."""
    if os.name != "posix":
        raise Misconfigured(f"{what} runs only on Linux and macOS. Use WSL 2, or set {instead}.")
    if missing := " ".join(package for module, package in packages.items() if find_spec(module) is None):
        raise Misconfigured(f"{what} needs packages that are missing. Run `pip install {missing}`, or set {instead}.")


def failure(what: str, output: str, remedy: str) -> Exception:
    """One line from what a failed process printed."""
    if any(os.strerror(code) in output for code in (errno.ENOSPC, errno.EDQUOT)):
        return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    lines = [" ".join(line.split()) for line in output.splitlines() if line.strip()] or ["it gave no reason"]
    cause = next((line for line in lines if any(word in line for word in _TROUBLE)), lines[-1])
    return Unavailable(f"{what} ({cause[:MAX_CAUSE]}). {remedy}")


def logged_since(log: Path, offset: int) -> str:
    return log.read_bytes()[offset:].decode(errors="replace") if log.exists() else ""
