import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("minor", range(10, 16))
def test_the_scripts_take_exactly_the_pythons_that_the_package_does(tmp_path, minor):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.version_info = (3, {minor}, 1)")
    (tmp_path / "python3").symlink_to(sys.executable)
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/install.py").touch()
    done = subprocess.run(
        ["/bin/sh", "-c", '. "$0"; prepare requirements.txt', ROOT / "scripts/environment.sh"],
        env=dict.fromkeys(("PATH", "PYTHONPATH", "root"), str(tmp_path)),
        capture_output=True,
        text=True,
    )
    allowed = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])
    taken = f"3.{minor}.1" in allowed
    assert (done.returncode == 0, "needs Python" in done.stderr) == (taken, not taken)
