"""Instruments are made from `meter` and recorded once; /metrics and OTLP both read them."""

from collections.abc import Iterator
from typing import Any

from opentelemetry import metrics

meter = metrics.get_meter("thumbnails")

PROMETHEUS_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def prometheus_text() -> bytes:
    from prometheus_client import generate_latest  # Only a process that serves /metrics pays for the import.

    return generate_latest(_InBaseUnits())


class _InBaseUnits:
    """OTLP keeps `rpc.server.duration` in NVIDIA's milliseconds. Prometheus wants seconds."""

    def collect(self) -> Iterator[Any]:
        from prometheus_client import REGISTRY

        for family in REGISTRY.collect():
            if family.name.endswith("_milliseconds"):
                family.name = family.name.removesuffix("_milliseconds") + "_seconds"
                family.samples = [_in_seconds(sample) for sample in family.samples]
            yield family


def _in_seconds(sample: Any) -> Any:
    bound = sample.labels.get("le", "+Inf")
    return sample._replace(
        name=sample.name.replace("_milliseconds", "_seconds"),
        labels=sample.labels if bound == "+Inf" else {**sample.labels, "le": str(float(bound) / 1000)},
        value=sample.value / 1000 if sample.name.endswith("_sum") else sample.value,
    )
