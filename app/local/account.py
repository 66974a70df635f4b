"""The account that runs PostgreSQL, which refuses to run as root."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ACCOUNTS = ("conserje", "nobody")
NOBODY = 65534
OWN_FOLDER = Path("/proc/self/cwd")
"""On Linux this leads to a process's working folder even when the folders above it are closed to that process."""


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @property
    def borrowed(self) -> bool:
        return self.uid != os.geteuid()

    def switch(self) -> dict[str, Any]:
        """The arguments that make `subprocess` run a program as this account."""
        return {"user": self.uid, "group": self.gid, "extra_groups": []} if self.borrowed else {}

    def reaches(self, folder: Path) -> bool:
        # Asking the system, as that account, also takes access lists into account.
        test = ["/bin/sh", "-c", 'test -x "$0"', str(folder)]
        return not self.borrowed or subprocess.run(test, cwd="/", check=False, **self.switch()).returncode == 0

    def take(self, folder: Path) -> None:
        """Own a folder that root has just made, copied or restored."""
        if self.borrowed and folder.stat().st_uid != self.uid:
            for path in (*folder.rglob("*"), folder):
                os.chown(path, self.uid, self.gid, follow_symlinks=False)


def database_account() -> Account:
    import pwd

    if os.geteuid() != 0:
        return Account(os.geteuid(), os.getegid())
    for name in ACCOUNTS:
        try:
            entry = pwd.getpwnam(name)
        except KeyError:
            continue
        return Account(entry.pw_uid, entry.pw_gid)
    return Account(NOBODY, NOBODY)
