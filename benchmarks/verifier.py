"""How many planted faults each layer of the verifier stops, with the configured model as the judge.

python -m benchmarks.verifier RESULTS.jsonl [SECONDS]    It resumes from the results file.
"""

import asyncio
import json
import sys
import time
from collections import Counter
from pathlib import Path

from app.evals.planted import FAULTS, SOUND, cases, stopped_by
from app.kernel.chat_service import ChatService
from app.settings import load_settings
from app.team.checking.judge import ModelJudge
from app.wiring.installation import open_installation


async def main(results: Path, seconds: float) -> None:
    done = [json.loads(line) for line in results.read_text().splitlines()] if results.exists() else []
    deadline = time.monotonic() + seconds
    async with open_installation(load_settings()) as installation:
        judge = ModelJudge(ChatService.over(installation.models.judge))
        for case in list(cases())[len(done) :]:
            if time.monotonic() > deadline:
                break
            done.append([case.kind, await stopped_by(case, judge)])
            results.write_text("".join(json.dumps(row) + "\n" for row in done))
    counts = Counter(map(tuple, done))
    for kind in (*FAULTS, *SOUND):
        print(f"{kind:22}", *(f"{layer} {counts[kind, layer]:3}" for layer in ("code", "judge", "passed")))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else float("inf")))
