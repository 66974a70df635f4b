"""The exporters to Application Insights. They work in threads of their own, so an outage never reaches a turn."""

import logging
import os
import socket
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from azure.core.credentials import TokenCredential
from opentelemetry import metrics, trace
from opentelemetry.instrumentation.logging.handler import LoggingHandler
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.metrics.view import DropAggregation, View
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from app import telemetry

FLUSH_SECONDS = 5
QUEUED_RECORDS = 8192
# The SDK would otherwise report on itself to Microsoft, fetch remote settings and probe the machine's metadata.
SWITCHES = {
    "APPLICATIONINSIGHTS_STATSBEAT_DISABLED_ALL": "true",
    "APPLICATIONINSIGHTS_CONTROLPLANE_DISABLED": "true",
    "APPLICATIONINSIGHTS_SDKSTATS_DISABLED": "true",
    "OTEL_EXPERIMENTAL_RESOURCE_DETECTORS": "otel",
}
_SOURCES = ("conserje", "semantic_kernel")
_LIBRARY_ATTRIBUTES = ("gen_ai.operation.name", "gen_ai.agent.name", "gen_ai.tool.name", "error.type")


@dataclass(frozen=True)
class Exporters:
    providers: Sequence[TracerProvider | LoggerProvider | MeterProvider]

    def flush(self) -> None:
        """Send what is queued, but never hold up a process that is ending."""
        threads = [threading.Thread(target=provider.force_flush, daemon=True) for provider in self.providers]
        deadline = time.monotonic() + FLUSH_SECONDS
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def _options(connection: str, credential: TokenCredential | None) -> dict[str, Any]:
    """Call it before importing the SDK's exporters."""
    os.environ.update(SWITCHES)
    # Naming the credential, even as None, keeps the SDK from looking for an identity of its own.
    return {
        "connection_string": connection,
        "credential": credential,
        "disable_offline_storage": True,
        "retry_total": 2,
    }


def start(connection: str, credential: TokenCredential | None) -> Exporters:
    """Not `configure_azure_monitor`, which also exports URLs, and with them what people searched for."""
    options = _options(connection, credential)
    from azure.monitor.opentelemetry import exporter

    resource = Resource({"service.name": "conserje", "service.instance.id": socket.gethostname()})
    spans = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False)
    spans.add_span_processor(_Screen(exporter.AzureMonitorTraceExporter(**options), QUEUED_RECORDS))
    trace.set_tracer_provider(spans)

    reader = PeriodicExportingMetricReader(exporter.AzureMonitorMetricExporter(**options))
    views = [View(instrument_name="*", aggregation=DropAggregation()), View(meter_name="conserje")]
    meters = MeterProvider([reader], resource, shutdown_on_exit=False, views=views)
    metrics.set_meter_provider(meters)

    logs = LoggerProvider(resource, shutdown_on_exit=False)
    logs.add_log_record_processor(
        BatchLogRecordProcessor(exporter.AzureMonitorLogExporter(**options), max_queue_size=QUEUED_RECORDS)
    )
    for logger in (telemetry.AUDIT, telemetry.EVENTS):
        logger.handlers, logger.propagate = [LoggingHandler(logger_provider=logs)], False
        logger.setLevel(logging.INFO)
    return Exporters((logs, spans, meters))


class _Screen(BatchSpanProcessor):
    """Libraries put URLs, arguments and the text of errors on their spans, so only what is listed gets out."""

    def on_end(self, span: ReadableSpan) -> None:
        source = span.instrumentation_scope.name.partition(".")[0] if span.instrumentation_scope else ""
        if source not in _SOURCES:
            return
        attributes = dict(span.attributes or {})
        if source != "conserje":
            attributes = {name: attributes[name] for name in _LIBRARY_ATTRIBUTES if name in attributes}
        super().on_end(
            ReadableSpan(
                span.name,
                span.context,
                span.parent,
                span.resource,
                attributes,
                kind=span.kind,
                status=trace.Status(span.status.status_code),
                start_time=span.start_time,
                end_time=span.end_time,
                instrumentation_scope=span.instrumentation_scope,
            )
        )
