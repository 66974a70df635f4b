"""The Dockerfile's steps without Docker: each path in the image becomes one under a folder, over this Python."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.azure.bicep import INFRA

ROOT = INFRA.parent
_IMAGE_PATH = re.compile(r"(?<![\w.])/(?=(opt/conserje|source|config|home/conserje)\b)")


class Image:
    def __init__(self, folder):
        self.folder, self.command, self.user, self.variables = folder, None, None, {}
        self._cwd, self._context = folder, _context(folder / "context")
        self._base = _base(folder / "base")

    @property
    def python(self):
        return self.folder / "opt/conserje/bin/python"

    def build(self):
        text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
        for instruction, argument in re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE):
            if instruction not in ("ARG", "FROM", "EXPOSE"):
                getattr(self, f"_{instruction.lower()}")(_IMAGE_PATH.sub(f"{self.folder}/", argument))
        return self

    def _workdir(self, path):
        self._cwd = Path(path)
        self._cwd.mkdir(parents=True)

    def _run(self, command):
        if not command.startswith(("useradd", "apt-get")):  # they would change this machine
            # The rest of the environment stays, since it may name a package mirror.
            variables = {
                name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL"))
            }
            variables["PATH"] = f"{self._base}:{os.defpath}"
            subprocess.run(["/bin/sh", "-c", command], cwd=self._cwd, env=variables, check=True)

    def _copy(self, arguments):
        *sources, target = arguments.split()
        if sources[0] == "--from=build":
            assert sources[1:] == [target]
            return shutil.rmtree(self._cwd)  # nothing else of the first stage is kept
        for source in sources:
            (shutil.copytree if (self._context / source).is_dir() else shutil.copy)(
                self._context / source, self._cwd / target
            )

    def _env(self, pairs):
        self.variables |= dict(pair.split("=") for pair in pairs.replace("$PATH", os.defpath).split())

    def _user(self, name):
        self.user = name

    def _cmd(self, words):
        self.command = json.loads(words)


def _context(folder):
    """What .dockerignore lets through."""
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    ignore = shutil.ignore_patterns(*(rule.removeprefix("**/") for rule in rules if rule.startswith("**/")))
    for name in (rule[1:] for rule in rules if rule.startswith("!")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, folder / name)
    return folder


def _base(folder):
    folder.mkdir()
    (folder / "python").symlink_to(Path(sys.executable).resolve())
    return folder
