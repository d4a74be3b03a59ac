"""Request metrics, under NVIDIA's names."""

from collections.abc import Mapping
from typing import Any

from grpc import StatusCode

from thumbnails.telemetry.metrics import meter

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_BYTES = tuple(4**power for power in range(3, 11))
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "PATCH"}


def _histogram(name: str, unit: str, description: str, bounds: tuple[float, ...]) -> Any:
    return meter.create_histogram(name, unit, description, explicit_bucket_boundaries_advisory=bounds)


_http_requests = meter.create_counter("http.server.request.count", description="REST requests.")
_http_errors = meter.create_counter("http.server.request.errors", description="REST replies of 400 and up.")
_http_duration = _histogram("http.server.request.duration", "s", "Time to a REST reply.", _SECONDS)
_http_request_size = _histogram("http.server.request.body.size", "By", "REST request bodies.", _BYTES)
_http_response_size = _histogram("http.server.response.body.size", "By", "REST reply bodies.", _BYTES)
_rpc_requests = meter.create_counter("rpc.server.request.count", description="gRPC calls.")
_rpc_errors = meter.create_counter(
    "rpc.server.request.error.count", description="gRPC calls that were not OK."
)
_rpc_duration = _histogram(
    "rpc.server.duration", "ms", "Time to a gRPC reply.", tuple(1000 * bound for bound in _SECONDS)
)


def http_labels(method: str, route: str | None, protocol: str) -> dict[str, str | int]:
    """A client chooses all three, so whatever is not ours is folded into one value."""
    return {
        "http.request.method": method if method in _METHODS else "_OTHER",
        "http.route": route or "unmatched",
        "network.protocol.version": "1.0" if protocol == "HTTP/1.0" else "1.1",
    }


def record_http(
    labels: Mapping[str, str | int], status: int, seconds: float, request_bytes: int, response_bytes: int
) -> None:
    labels = {**labels, "http.response.status_code": status}
    _http_requests.add(1, labels)
    if status >= 400:
        _http_errors.add(1, labels)
    _http_duration.record(seconds, labels)
    _http_request_size.record(request_bytes, labels)
    _http_response_size.record(response_bytes, labels)


def record_rpc(labels: Mapping[str, str | int], code: StatusCode, seconds: float) -> None:
    labels = {**labels, "rpc.grpc.status_code": code.value[0]}
    _rpc_requests.add(1, labels)
    if code is not StatusCode.OK:
        _rpc_errors.add(1, labels)
    _rpc_duration.record(seconds * 1000, labels)
