"""How much of this machine a model may use. A container's limits count."""

import math
import os
from contextlib import suppress
from pathlib import Path

CPU_LIMIT = Path("/sys/fs/cgroup/cpu.max")
MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")
FEW_CORES = 4


def usable_cores() -> int:
    """More threads than this make llama.cpp many times slower."""
    import psutil

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Past a few cores, memory is the limit and a core's second thread only gets in the way.
    cores = min(allowed, max(psutil.cpu_count(logical=False) or allowed, FEW_CORES))
    with suppress(OSError, ValueError):
        quota, period = CPU_LIMIT.read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def usable_memory() -> int:
    import psutil

    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        memory = min(memory, int(MEMORY_LIMIT.read_text()))
    return memory
