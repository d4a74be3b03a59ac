"""Instruments are made from `meter` and recorded once; /metrics and OTLP both read them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from opentelemetry import metrics
from opentelemetry.metrics import Observation

meter = metrics.get_meter("thumbnails")

PROMETHEUS_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def observe_gauge(name: str, description: str, read: Callable[[], float]) -> None:
    meter.create_observable_gauge(name, [lambda _options: [Observation(read())]], description=description)


def observe_total(name: str, description: str, read: Callable[[], float]) -> None:
    meter.create_observable_counter(name, [lambda _options: [Observation(read())]], description=description)


def observe_totals(name: str, description: str, label: str, counts: Mapping[Any, float]) -> None:
    """Plain numbers that are read only when somebody asks, so that counting costs next to nothing."""

    def observe(_options: object) -> list[Observation]:
        return [Observation(count, {label: str(value)}) for value, count in counts.items()]

    meter.create_observable_counter(name, [observe], description=description)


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
