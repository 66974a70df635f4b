import json
from pathlib import Path

RELEASED = Path(__file__).parent / "released"
MANIFEST = json.loads((RELEASED / "manifest.json").read_bytes())
ELENA, MARTA, ROSA, FELIX = (f"{name}@example.com" for name in ("employee", "manager", "hr", "finance"))
