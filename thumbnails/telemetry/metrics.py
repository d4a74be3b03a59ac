"""Instruments are made from `meter` and recorded once; /metrics and OTLP both read them."""

from opentelemetry import metrics

meter = metrics.get_meter("thumbnails")

PROMETHEUS_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def prometheus_text() -> bytes:
    from prometheus_client import generate_latest  # Only a process that serves /metrics pays for the import.

    return generate_latest()
