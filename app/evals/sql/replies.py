"""A model whose replies are kept in a file, so that an evaluation can resume, or be scored again, without it."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from app.core.results import Usage
from app.models.chat import ChatModel, Completion, ToolCall
from app.wiring.installation import Installation


@dataclass
class RecordedModel(ChatModel):
    name: str = ""
    path: Path | None = None
    _replies: dict[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if self.path and self.path.exists():
            lines = self.path.read_text(encoding="utf-8").splitlines()
            self._replies = {reply["request"]: reply for reply in map(json.loads, lines)}

    async def complete(self, body: dict[str, Any], max_tokens: int) -> Completion:
        key = hashlib.sha256(json.dumps([self.name, body, max_tokens]).encode()).hexdigest()
        if kept := self._replies.get(key):
            calls = tuple(ToolCall(**call) for call in kept["calls"])
            return Completion(kept["text"], calls, Usage.model_validate(kept["usage"]))
        reply = await super().complete(body, max_tokens)
        if self.path:
            kept = {
                "request": key,
                "text": reply.text,
                "calls": list(map(vars, reply.calls)),
                "usage": reply.usage.model_dump(),
            }
            with self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(kept) + "\n")
        return reply


def recorded(installation: Installation, path: Path | None) -> RecordedModel:
    model, name = installation.models.specialist, installation.resources.settings.model or "the default model"
    return RecordedModel(model.connect, model.profile, model.reasoning_effort, name=name, path=path)
