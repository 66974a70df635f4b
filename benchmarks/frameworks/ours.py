"""Conserje's turn, whole: real search, real SQL, the verifier with its judge, and everything stored."""

import asyncio
import sys

from app.settings import Settings
from app.wiring.installation import open_installation
from benchmarks.frameworks.timing import measure


async def main(url: str) -> None:
    settings = Settings(model_url=url, embedding_url=url, model="scripted", profile="large")
    async with open_installation(settings) as installation:
        caller = await installation.caller()

        async def turn(question: str) -> None:
            answer = await installation.assistant.ask(caller, question)
            assert answer.status == "answered" and {c.kind for c in answer.citations} == {"document", "query"}, answer

        await measure(turn)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
