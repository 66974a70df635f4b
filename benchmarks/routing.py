"""How the configured team routes a seeded 200 of CLINC150's utterances (Larson et al., 2019), and its `oos` ones.

python -m benchmarks.routing UTTERANCES.jsonl    Each line has `text` and `intent`.
"""

import asyncio
import json
import random
import sys
from collections import Counter
from pathlib import Path

from app.settings import load_settings
from app.wiring.installation import open_installation

SAMPLE, OUT_OF_SCOPE, SEED = 200, 50, 0
INTENTS = {
    "leave": "pto_balance pto_request pto_request_status pto_used",
    "actions": "schedule_meeting meeting_schedule calendar calendar_update",
    "documents": "insurance insurance_change rollover_401k direct_deposit w2",
    "no task": "greeting goodbye thank_you are_you_a_bot what_can_i_ask_you",
}
EXPECTED = {intent: route for route, intents in INTENTS.items() for intent in intents.split()}


async def main(path: Path) -> None:
    rows, chance = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()], random.Random(SEED)
    in_scope = chance.sample([row for row in rows if row["intent"] in EXPECTED], SAMPLE)
    out_of_scope = chance.sample([row for row in rows if row["intent"] == "oos"], OUT_OF_SCOPE)
    async with open_installation(load_settings()) as installation:
        caller = await installation.caller()

        async def route(row: dict[str, str]) -> str:
            tasks = (await installation.assistant.plan(caller, row["text"])).tasks
            return "+".join(sorted({task.specialist for task in tasks if not task.optional})) or "no task"

        routed = Counter([(EXPECTED[row["intent"]], await route(row)) for row in in_scope])
        others = Counter([await route(row) for row in out_of_scope])
    print(f"Right: {sum(count for (wanted, got), count in routed.items() if wanted == got)} of {SAMPLE}")
    print("Wrong:", {f"{wanted} → {got}": count for (wanted, got), count in routed.items() if wanted != got})
    print("Out of scope:", dict(others))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
