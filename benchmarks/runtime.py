"""How fast the embedded models are here: `python -m benchmarks.runtime`."""

import asyncio
import secrets
import time
from collections.abc import Awaitable

import httpx

from app.models.endpoint import Endpoint
from app.settings import load_settings
from app.wiring.runtime import Runtime

SENTENCE = "Los gastos de viaje se justifican con factura en un plazo de {} días desde el regreso a la oficina."
SENTENCES = [SENTENCE.format(days) for days in range(100)]
PASSAGES = [" ".join(SENTENCES[start : start + 6]) for start in range(20)]


async def seconds(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def chat(endpoint: Endpoint, prefix: str, question: str) -> str:
    messages = [{"role": "system", "content": prefix}, {"role": "user", "content": question}]
    request = {"messages": messages, "temperature": 0, "max_tokens": 20, "ignore_eos": True}
    headers = {"Authorization": f"Bearer {endpoint.key}"}
    async with httpx.AsyncClient(headers=headers, timeout=600, trust_env=False) as client:
        response = await client.post(f"{endpoint.url}/chat/completions", json=request)
    timings = response.json()["timings"]
    return (
        f"{response.elapsed.total_seconds():.1f} s: {timings['cache_n']} tokens cached, {timings['prompt_n']} read at "
        f"{timings['prompt_per_second']:.0f}/s, 20 written at {timings['predicted_per_second']:.0f}/s"
    )


async def main() -> None:
    async with Runtime(load_settings()) as runtime:
        print(f"embedder, first call: {await seconds(runtime.embedder.embed(['hola'])):.1f} s")
        print(f"embedder: {len(SENTENCES) / await seconds(runtime.embedder.embed(SENTENCES)):.0f} sentences/s")
        if ranker := runtime.ranker:
            print(f"ranker, first call: {await seconds(ranker.rank('hola', ['hola'])):.1f} s")
            for kind, texts in (("sentences", SENTENCES), ("passages", PASSAGES)):
                print(f"ranker: {len(texts) / await seconds(ranker.rank('¿Qué plazo hay?', texts)):.1f} {kind}/s")
        print(f"chat, loading: {await seconds(runtime.chat_endpoint()):.1f} s")
        endpoint = await runtime.chat_endpoint()
        prefixes = [f"{secrets.token_hex(4)} {PASSAGES[0]}" for _ in range(2)]
        for question in ("¿Qué plazo hay?", "¿Hace falta factura?"):
            for prefix in prefixes:
                print(f"chat, {endpoint.model}: {await chat(endpoint, prefix, question)}")


if __name__ == "__main__":
    asyncio.run(main())
