"""What every contender shares. It needs only the standard library, since the peers run in another environment."""

import gc
import json
import time
from collections.abc import Awaitable, Callable
from statistics import median

POLICY = "Hazme un resumen de la política de gastos."
SPEND = "¿Y cuánto gastó Ventas el trimestre pasado?"
QUESTION = f"{POLICY} {SPEND}"
WARM_UP, TURNS = 3, 20


async def measure(turn: Callable[[], Awaitable[object]]) -> None:
    """Print the median wall time and the mean CPU time of a turn, in milliseconds."""
    for _ in range(WARM_UP):
        await turn()
    gc.collect()
    gc.freeze()
    walls, cpu = [], time.process_time()
    for _ in range(TURNS):
        started = time.perf_counter()
        await turn()
        walls.append(time.perf_counter() - started)
    print(json.dumps({"wall": 1000 * median(walls), "cpu": 1000 * (time.process_time() - cpu) / TURNS}))
