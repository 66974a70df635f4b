"""Telemetry for Application Insights. The SDK is loaded, and something leaves the machine, only once it is started."""

from __future__ import annotations

import json
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from app.models.chat import Completion

EVENTS = logging.getLogger("conserje.events")
"""What is worth an alert but is no matter for the audit trail."""
CONTENT = ("gen_ai.input.messages", "gen_ai.output.messages")


def event(name: str, **fields: str | float) -> None:
    """A custom event, `conserje.<name>`. Its fields must hold nothing that a person wrote."""
    EVENTS.info(name, extra={"microsoft.custom_event.name": f"conserje.{name}", **fields})


def record_content(prompt: Sequence[dict[str, Any]], reply: Completion) -> None:
    """Put a model call's words on its span."""
    from opentelemetry import trace

    calls = [{"type": "tool_call", "id": c.id, "name": c.name, "arguments": c.arguments} for c in reply.calls]
    shown = [_message(each["role"], each["content"] or json.dumps(each.get("tool_calls"))) for each in prompt]
    written = [{"role": "assistant", "parts": calls} if calls else _message("assistant", reply.text)]
    for name, messages in zip(CONTENT, (shown, written), strict=True):
        trace.get_current_span().set_attribute(name, json.dumps(messages, ensure_ascii=False))


def _message(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}
