"""The embedded models, how llama.cpp runs the one for chat, and a command's hold on it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from app.local.lease import Lease, borrow
from app.local.machine import usable_cores, usable_memory
from app.local.processes import require
from app.models.endpoint import Endpoint

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
SMOLLM3 = "HuggingFaceTB/SmolLM3-3B"
SMOLLM2 = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
QWEN3 = "Qwen/Qwen3-4B-GGUF"
AMPLE_MEMORY = 12 * 2**30
OFF, ON, Q8_0 = 0, 1, 8
"""Values of llama.cpp's enumerations."""


@dataclass(frozen=True)
class Role:
    name: str
    instead: str
    """The setting that replaces it."""
    options: dict[str, Any]
    frugal: dict[str, Any] = field(default_factory=dict)
    """What changes where memory is short."""


CHAT = Role(
    "chat",
    "CONSERJE_MODEL_URL",
    {
        # Requests take turns in one slot: each has the whole context, and a reply never depends on its neighbour.
        "n_parallel": 1,
        "n_ctx": 8192,
        # Between their turns, the prompts' fixed prefixes wait here: 43,000 of SmolLM3's tokens.
        "cache_ram_mib": 3072,
        "slot_prompt_similarity": 0.9,
        "n_batch": 512,
        "enable_reasoning": OFF,
        "default_template_kwargs": {"enable_thinking": "false"},
    },
    frugal={"cache_type_k": Q8_0, "cache_type_v": Q8_0, "flash_attn_type": ON, "cache_ram_mib": 1280},
)


class LocalModel:
    """Nothing is fetched or loaded until the first call."""

    def __init__(self, role: Role, name: str, file: Callable[[], Awaitable[Path]], home: Path, threads: int | None):
        self._role, self._name, self._file, self._home, self._threads = role, name, file, home, threads
        self._lease: Lease | None = None
        self._turn = asyncio.Lock()

    async def endpoint(self) -> Endpoint:
        """Asked afresh each time, so whatever has died meanwhile is started again."""
        self.require()
        async with self._turn:
            lease = await borrow(self._home, {"model": self._order(await self._file())})
            self.close()
            self._lease = lease
        return Endpoint(f"{lease.answer['url']}/v1", lease.answer["key"], self._name, embedded=True)

    def require(self) -> None:
        require(f"The embedded {self._role.name} model", self._role.instead, xllamacpp="xllamacpp")

    def _order(self, file: Path) -> dict[str, Any]:
        return {
            "role": self._role.name,
            "path": str(file),
            "modified": file.stat().st_mtime_ns,
            "threads": self._threads or usable_cores(),
            "options": self._role.options | (self._role.frugal if usable_memory() < AMPLE_MEMORY else {}),
        }

    def close(self) -> None:
        if self._lease:
            self._lease.close()
