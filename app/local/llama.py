"""One llama.cpp server. It reads its options from standard input, prints its address, and ends when that input does.

Each model has a process of its own, so a crash or a lack of memory costs one model and never the database.
"""

import json
import os
import sys
import threading
from typing import Any

WARNINGS = 2


def serve(path: str, key: str, threads: int, options: dict[str, Any]) -> Any:
    # OpenMP's threads spin while they wait for each other. Beside one busy process, that made a model six times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = path
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = WARNINGS
    for cpu in (params.cpuparams, params.cpuparams_batch):
        cpu.n_threads, cpu.poll = threads, 0
    for name, value in options.items():
        setattr(params, name, value)
    return xllamacpp.Server(params)


def main() -> None:
    order = json.loads(sys.stdin.readline())
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    parent = threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True)
    parent.start()
    try:
        server = serve(order["path"], order["key"], order["threads"], order["options"])
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        os._exit(1)
    print(server.listening_address, file=answer, flush=True)
    parent.join()


if __name__ == "__main__":
    main()
