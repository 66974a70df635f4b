"""OpenTelemetry spans and metrics, by the GenAI conventions. They go nowhere until an exporter is configured."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from opentelemetry import metrics, trace
from opentelemetry.context import Context

from app.core.results import Usage

_tracer = trace.get_tracer("conserje")
_meter = metrics.get_meter("conserje")
_tokens = _meter.create_histogram("gen_ai.client.token.usage", unit="{token}")
_duration = _meter.create_histogram("gen_ai.client.operation.duration", unit="s")


@contextmanager
def _span(operation: str, subject: str, attributes: dict[str, str], run_id: str | None = None) -> Iterator[trace.Span]:
    # An exception's text can quote a message, so only its type is recorded.
    with _tracer.start_as_current_span(
        f"{operation} {subject}",
        attributes={"gen_ai.operation.name": operation, **attributes},
        context=_trace_of(run_id) if run_id else None,
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield span
        except Exception as error:
            span.set_attribute("error.type", getattr(error, "code", None) or type(error).__name__)
            span.set_status(trace.StatusCode.ERROR)
            raise


def agent_span(agent: str, run_id: str) -> AbstractContextManager[trace.Span]:
    return _span("invoke_agent", agent, {"gen_ai.agent.name": agent, "conserje.run_id": run_id}, run_id)


def proposal_span(tool: str, run_id: str) -> AbstractContextManager[trace.Span]:
    return _span("decide", tool, {"conserje.run_id": run_id}, run_id)


def _trace_of(run_id: str) -> Context | None:
    """A run's trace id follows from its own, so that an approval days later, in any process, joins the same trace."""
    digest = hashlib.sha256(run_id.encode()).digest()
    root = trace.SpanContext(int.from_bytes(digest[:16]), int.from_bytes(digest[16:24]), True, trace.TraceFlags(1))
    joined = trace.get_current_span().get_span_context().trace_id == root.trace_id
    return None if joined else trace.set_span_in_context(trace.NonRecordingSpan(root))


@contextmanager
def model_span(agent: str, model: str) -> Iterator[Callable[[Usage], None]]:
    labels = {"gen_ai.agent.name": agent, "gen_ai.request.model": model}
    started = time.monotonic()
    with _span("chat", model, labels) as span:

        def finish(usage: Usage) -> None:
            _duration.record(time.monotonic() - started, labels)
            for kind, count in (("input", usage.input_tokens), ("output", usage.output_tokens)):
                span.set_attribute(f"gen_ai.usage.{kind}_tokens", count)
                _tokens.record(count, labels | {"gen_ai.token.type": kind})

        yield finish
