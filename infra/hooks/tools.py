"""The two command-line tools, and azd's environment."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

INFRA = Path(__file__).parents[1]
# On Windows `az` is a batch file, so its arguments pass through the shell. JSON therefore goes in files.
_SHELL_SYNTAX = re.compile(r'[&|<>^%"()\r\n]')
_DENIED = ("Authorization_RequestDenied", "AuthorizationFailed", "Insufficient privileges")


class HookError(Exception):
    """One line that names the cause and the remedy."""


class Denied(HookError):
    pass


def given(name: str) -> str:
    return os.environ.get(name, "").strip()


def output(name: str) -> str:
    """One of main.bicep's outputs."""
    if value := given(name):
        return value
    raise HookError(f"{name} is not in azd's environment. Run `azd provision`.")


def parameter(name: str) -> str:
    """One of main.bicep's parameters, as azd will resolve it."""
    value = json.loads((INFRA / "main.parameters.json").read_text(encoding="utf-8"))["parameters"][name]["value"]
    variable, _, default = str(value)[2:-1].partition("=")
    return given(variable) or default


def remember(name: str, value: str) -> None:
    _run("azd", "env", "set", name, value, "--environment", output("AZURE_ENV_NAME"))
    os.environ[name] = value


def folder() -> Path:
    """azd's own, which git ignores."""
    path = Path(".azure", output("AZURE_ENV_NAME"))
    path.mkdir(parents=True, exist_ok=True)
    return path


def az(*arguments: str) -> Any:
    printed = _run("az", *arguments, "--only-show-errors", "--output", "json")
    try:
        return json.loads(printed or "null")
    except ValueError as error:
        raise HookError(f"`az {' '.join(arguments[:3])}` did not print JSON. Run `az upgrade`.") from error


def az_quietly(*arguments: str, **variables: str) -> None:
    """For a command that runs Bicep, about which az 2.81 to 2.83 print a line before their JSON."""
    _run("az", *arguments, "--only-show-errors", "--output", "none", **variables)


def rest(method: str, url: str, body: object = None) -> Any:
    call = ("rest", "--method", method, "--url", url)
    if body is None:
        return az(*call)
    with tempfile.TemporaryDirectory(dir=folder()) as private:
        # Relative, since the path of a home folder may hold anything.
        path = folder() / Path(private).name / "body.json"
        path.write_text(json.dumps(body), encoding="utf-8")
        return az(*call, "--headers", "Content-Type=application/json", "--body", f"@{path}")


def _run(tool: str, *arguments: str, **variables: str) -> str:
    if (program := shutil.which(tool)) is None:
        raise HookError(f"`{tool}` is not installed. docs/deploy.md lists what a deployment needs.")
    if unsafe := [argument for argument in arguments if _SHELL_SYNTAX.search(argument)]:
        raise HookError(f"{unsafe[0]!r} cannot be passed to `{tool}`. Correct it with `azd env set`.")
    done = subprocess.run(
        [program, *arguments], env=os.environ | variables, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        kind = Denied if any(word in done.stderr for word in _DENIED) else HookError
        raise kind(f"`{tool} {' '.join(arguments[:5])}` failed: {' '.join((done.stderr or done.stdout).split())}")
    return done.stdout.strip()
