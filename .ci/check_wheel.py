"""The wheel holds every file of the packages: prompts, migrations and sample documents as well as code."""

import subprocess
import sys
import zipfile
from pathlib import Path

folder = Path(sys.argv[1])
subprocess.run([sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder], check=True)
with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
    packed = set(wheel.namelist())
files = [path for package in ("app", "plugins") for path in Path(package).rglob("*") if path.is_file()]
wanted = {path.as_posix() for path in files if "__pycache__" not in path.parts and not path.name.startswith(".")}
if missing := sorted(wanted - packed):
    sys.exit(f"The wheel lacks {', '.join(missing)}")
print(f"The wheel holds all {len(wanted)} files.")
