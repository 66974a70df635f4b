"""Telemetry for Application Insights. The SDK is loaded, and something leaves the machine, only once it is started."""

import json
import logging
from collections.abc import Sequence
from typing import Any

EVENTS = logging.getLogger("conserje.events")
"""What is worth an alert but is no matter for the audit trail."""
AUDIT = logging.getLogger("conserje.audit")
"""Gets each committed audit event, without its details."""
CONTENT = ("gen_ai.input.messages", "gen_ai.output.messages")


def event(name: str, **fields: str | float) -> None:
    """A custom event, `conserje.<name>`. Its fields must hold nothing that a person wrote."""
    EVENTS.info(name, extra={"microsoft.custom_event.name": f"conserje.{name}", **fields})


def record_content(prompt: Sequence[dict[str, Any]], text: str, tool_calls: Sequence[dict[str, str]]) -> None:
    """Put a model call's words on its span."""
    from opentelemetry import trace

    calls = [{"type": "tool_call", **call} for call in tool_calls]
    shown = [_message(each["role"], each["content"] or json.dumps(each.get("tool_calls"))) for each in prompt]
    written = [{"role": "assistant", "parts": calls} if calls else _message("assistant", text)]
    for name, messages in zip(CONTENT, (shown, written), strict=True):
        trace.get_current_span().set_attribute(name, json.dumps(messages, ensure_ascii=False))


def _message(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}
