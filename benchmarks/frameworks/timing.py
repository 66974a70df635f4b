"""What every contender shares. It needs only the standard library, since the peers run in another environment."""

import gc
import json
import time
from collections.abc import Awaitable, Callable, Iterator
from datetime import date
from itertools import count
from statistics import median

POLICY = "Hazme un resumen de la política de gastos"
SPEND = "¿Y cuánto gastó Ventas en"
MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre".split()
WARM_UP, TURNS = 3, 20


def questions() -> Iterator[str]:
    """No two are alike, so no cache of a question, its vector or its query is warm."""
    for number in count():
        month = f"{MONTHS[number % 12]} de {date.today().year - 1 - number // 12}"  # noqa: DTZ011
        yield f"{POLICY}, para el informe de {month}. {SPEND} {month}?"


async def measure(turn: Callable[[str], Awaitable[object]]) -> None:
    """Print the median wall time and the mean CPU time of a turn, in milliseconds."""
    asked = questions()
    for _ in range(WARM_UP):
        await turn(next(asked))
    gc.collect()
    gc.freeze()
    walls, cpu = [], time.process_time()
    for _ in range(TURNS):
        started = time.perf_counter()
        await turn(next(asked))
        walls.append(time.perf_counter() - started)
    print(json.dumps({"wall": 1000 * median(walls), "cpu": 1000 * (time.process_time() - cpu) / TURNS}))
