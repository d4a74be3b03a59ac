"""Turns traces and metrics on. Until then, recording them costs next to nothing.

The SDK is imported on demand, which keeps it out of a worker's children unless they trace.
"""

import os
import socket
from importlib.metadata import version
from typing import TYPE_CHECKING

from opentelemetry import metrics, trace

if TYPE_CHECKING:
    from opentelemetry.sdk.resources import Resource

API_SERVICE = "thumbnail-service"
WORKER_SERVICE = "thumbnail-task-worker"


def start_traces(service_name: str, endpoint: str) -> None:
    from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    # The SDK reads these itself, but would keep every trace by default.
    os.environ.setdefault("OTEL_TRACES_SAMPLER", "parentbased_traceidratio")
    os.environ.setdefault("OTEL_TRACES_SAMPLER_ARG", "0.1")
    provider = TracerProvider(resource=_resource(service_name))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint)))
    trace.set_tracer_provider(provider)


def start_metrics(service_name: str, endpoint: str | None) -> None:
    from opentelemetry.exporter.prometheus import PrometheusMetricReader
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import MetricReader, PeriodicExportingMetricReader

    readers: list[MetricReader] = [PrometheusMetricReader(scope_info_enabled=False)]
    if endpoint:
        from opentelemetry.exporter.otlp.proto.grpc.metric_exporter import OTLPMetricExporter

        readers.append(PeriodicExportingMetricReader(OTLPMetricExporter(endpoint)))
    metrics.set_meter_provider(MeterProvider(readers, _resource(service_name)))


def flush(timeout_seconds: float = 2) -> None:
    """Send what is buffered. For a process that will end without running its exit handlers."""
    for provider in (trace.get_tracer_provider(), metrics.get_meter_provider()):
        if hasattr(provider, "force_flush"):
            provider.force_flush(int(timeout_seconds * 1000))


def _resource(service_name: str) -> "Resource":
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource

    defaults = Resource.create(
        {
            "service.namespace": "omniverse",
            "service.version": version("thumbnails"),
            "service.instance.id": os.environ.get("POD_NAME") or socket.gethostname(),
        }
    )
    return defaults.merge(OTELResourceDetector().detect()).merge(Resource({"service.name": service_name}))
