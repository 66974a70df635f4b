"""Makes the virtual environment behind `scripts/run` and `scripts/test`. It needs only the standard library."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

INSTALLER = "uv>=0.13,<1"
"""Many times faster than pip with the Microsoft Graph SDK's thousands of files."""
MARK = "made-by-conserje"


def fingerprint(root: Path, requirements: str) -> bytes:
    files = ("pyproject.toml", "requirements.txt", requirements)
    return os.fsencode(root) + b"\n" + b"".join((root / name).read_bytes() for name in files)


def succeeds(*command: str | Path, quietly: bool = False, **variables: str) -> bool:
    output = subprocess.DEVNULL if quietly else None
    try:
        return subprocess.run(command, env=os.environ | variables, stdout=output, stderr=output).returncode == 0
    except OSError:
        return False


def create(venv: Path) -> None:
    if succeeds(venv / "bin/python", "-m", "pip", "--version", quietly=True):
        return
    if (venv / MARK).exists():
        shutil.rmtree(venv / "bin", ignore_errors=True)
    elif any(venv.iterdir()) and not (venv / "pyvenv.cfg").exists():
        sys.exit(f"Error: {venv} is not a virtual environment. Set CONSERJE_VENV to a new folder.")
    (venv / MARK).touch()
    if not succeeds(sys.executable, "-m", "venv", venv):
        sys.exit("Error: Cannot make a virtual environment. On Debian and Ubuntu, install python3-venv.")


def pip_index(python: Path) -> dict[str, str]:
    """uv does not read pip's settings, and a company's mirror is usually named there."""
    command = [python, "-m", "pip", "config", "list"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    settings = dict(line.split("=", 1) for line in lines if "=" in line)
    index = next(filter(None, (settings.get(f"{part}.index-url") for part in (":env:", "install", "global"))), None)
    return {"UV_DEFAULT_INDEX": index.strip("'\"")} if index and "UV_DEFAULT_INDEX" not in os.environ else {}


def install(root: Path, venv: Path, requirements: str) -> bool:
    python = venv / "bin/python"
    pip = (python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    uv = (python, "-m", "uv", "pip", "install", "--quiet", "--system-certs", "--python", python)
    wanted = ("--requirement", root / requirements, "--editable", root)
    if not succeeds(*pip, INSTALLER):
        return False
    return succeeds(*uv, *wanted, **pip_index(python)) or succeeds(*pip, "--no-compile", *wanted)


def main(root: Path, venv: Path, requirements: str) -> None:
    venv.mkdir(parents=True, exist_ok=True)
    fcntl.flock(os.open(venv, os.O_RDONLY), fcntl.LOCK_EX)
    receipt, wanted = venv / f"installed-{requirements}", fingerprint(root, requirements)
    whole = all((venv / "bin" / program).exists() for program in ("python", "conserje"))
    if whole and receipt.exists() and receipt.read_bytes() == wanted:
        return
    print(f"Installing Conserje's Python packages in {venv}", flush=True)
    receipt.unlink(missing_ok=True)
    create(venv)
    if not install(root, venv, requirements):
        sys.exit("Error: Cannot install the Python packages. Check the network and the free space, then try again.")
    receipt.write_bytes(wanted)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
    except OSError as error:
        sys.exit(f"Error: Cannot set up {sys.argv[2]}: {error.strerror}. Set CONSERJE_VENV to another folder.")
    except KeyboardInterrupt:
        sys.exit(130)
