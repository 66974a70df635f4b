"""Keeping a process that runs for months at the size that it started with."""

import ctypes
import platform

from opentelemetry import metrics

from app.settings import Settings

M_MMAP_THRESHOLD = -3
MAPPED_BYTES = 128 * 1024


def hold_steady(settings: Settings) -> None:
    if not settings.insights_connection:
        # The Teams SDK asks for a meter on every call, and until there is a provider OpenTelemetry keeps them all.
        metrics.set_meter_provider(metrics.NoOpMeterProvider())
    if platform.libc_ver()[0] == "glibc":
        # asyncio reads each packet into a new 256 KB buffer. Left to itself, glibc soon takes those from the heap,
        # which they fragment without end.
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, MAPPED_BYTES)
