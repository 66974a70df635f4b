"""The embedder and ingest of this copy beside another's: `python benchmarks/encoders.py OTHER_CHECKOUT FOLDER`.

The two take turns, each in a new home with a warm model, and the best round of each counts.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SENTENCES = 300


async def measure(folder):
    from app.local import lease
    from app.settings import load_settings
    from app.wiring import documents
    from app.wiring.installation import open_installation

    lines = {line for file in folder.rglob("*.md") for line in file.read_text(encoding="utf-8").split(". ")}
    texts = random.Random(0).sample(sorted(line for line in lines if 40 < len(line) < 400), SENTENCES)
    settings = load_settings()
    try:
        async with open_installation(settings) as installation:
            resources = installation.resources
            await documents.leave_out_sample(resources)
            library = await documents.library(resources)
            await resources.embedder.embed(["warm"])
            start = time.perf_counter()
            await resources.embedder.embed(texts)
            embedded = time.perf_counter()
            await library.ingest([folder])
            return {f"{SENTENCES} sentences": embedded - start, "ingest": time.perf_counter() - embedded}
    finally:
        await lease.stop(settings.home)


def run(checkout, folder):
    with tempfile.TemporaryDirectory() as home:
        variables = os.environ | {"PYTHONPATH": str(checkout), "CONSERJE_HOME": f"{home}/home"}
        command = [sys.executable, "-P", __file__, "--measure", checkout, folder]
        return json.loads(subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("folder", type=Path, help="of Markdown files")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return print(json.dumps(asyncio.run(measure(options.folder))))
    checkouts = options.other.resolve(), Path(__file__).resolve().parents[1]
    rounds = [[run(checkout, options.folder) for checkout in checkouts] for _ in range(options.rounds)]
    for name in rounds[0][0]:
        theirs, ours = (min(each[side][name] for each in rounds) for side in (0, 1))
        print(f"{name}: {theirs:.1f} s there, {ours:.1f} s here, {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
