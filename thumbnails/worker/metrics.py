"""The worker's metrics. Only the parent records them, since only it knows of crashes and nacks."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from opentelemetry.metrics import Observation
from prometheus_client import REGISTRY
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

from thumbnails.domain.failures import FailureClass
from thumbnails.telemetry.metrics import meter
from thumbnails.transport.consumer import Consumer, SessionEnd
from thumbnails.worker.verdicts import Verdict

_PREFIX = "thumbnail_worker_"
_SHARED_STAGES = ("download", "convert")
_STAGES = (*_SHARED_STAGES, "upload", "associate")
_TIMED_FAILURES = {FailureClass.DECODE, FailureClass.ENCODE, FailureClass.UPLOAD, FailureClass.ASSOCIATE}


class Metrics:
    """Counts are plain numbers that are read when somebody asks, so that recording costs next to nothing."""

    def __init__(self, consumer: Consumer) -> None:
        self._outcomes = dict.fromkeys(("success", "permanent_failure", "retryable_failure"), 0)
        self._failures = dict.fromkeys(FailureClass, 0)
        self._stage_seconds = dict.fromkeys(_STAGES, 0.0)
        self._stage_runs = dict.fromkeys(_STAGES, 0)
        self._totals: Counter[str] = Counter()
        self._duration = _Histogram(
            "conversion_duration_seconds",
            "Time from the start of a message's download to its outcome.",
            (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
        )
        self._lag = _Histogram(
            "queue_lag_seconds",
            "Time from a message's publication to the start of its task.",
            (0.01, 0.05, 0.1, 0.5, 1, 5, 15, 60, 300, 1800, 7200),
        )
        ends, totals = consumer.session_ends, self._totals
        _by_label("outcomes", "Messages by how they ended.", "outcome", self._outcomes)
        _by_label("failures", "Failures by class, permanent and retryable alike.", "class", self._failures)
        _by_label("nacks", "Negative acknowledgements sent.", "reason", consumer.nacks)
        _by_label("session_ends", "Ends of the queue's stream.", "cause", ends)
        _by_label("stage_seconds", "Time spent in each stage.", "stage", self._stage_seconds)
        _by_label("stage_runs", "How often each stage ran.", "stage", self._stage_runs)
        _counter("stream_recycles", "Streams torn down on purpose.", lambda: ends[SessionEnd.RECYCLE])
        _counter(
            "stream_token_reconnects",
            "Streams reopened with a newer token.",
            lambda: ends[SessionEnd.TOKEN_EXPIRING],
        )
        _counter("orphaned_blobs", "Thumbnails uploaded, then refused for good.", lambda: totals["orphans"])
        _counter("decodes", "Sources handed to the decoder.", lambda: self._stage_runs["convert"])
        _counter("decode_outputs", "Thumbnails asked of those decodes.", lambda: totals["outputs"])
        _gauge("unacknowledged_deliveries", "Deliveries running or held.", lambda: consumer.unacknowledged)
        _gauge("dependency_paused", "1 while a dependency is down.", lambda: int(consumer.is_paused))

    def record_lag(self, seconds: float) -> None:
        self._lag.record(seconds)

    def record_task(self, verdicts: Sequence[Verdict]) -> None:
        for position, verdict in enumerate(verdicts):
            self._record_outcome(verdict)
            for stage, seconds in verdict.stage_seconds.items():
                if position == 0 or stage not in _SHARED_STAGES:
                    self._stage_seconds[stage] += seconds
                    self._stage_runs[stage] += 1

    def _record_outcome(self, verdict: Verdict) -> None:
        if failure := verdict.failure:
            self._outcomes["retryable_failure" if failure.retryable else "permanent_failure"] += 1
            self._failures[failure.failure_class] += 1
        else:
            self._outcomes["success"] += 1
        self._totals["orphans"] += verdict.is_orphaned
        self._totals["outputs"] += "convert" in verdict.stage_seconds
        if not failure or failure.failure_class in _TIMED_FAILURES:
            self._duration.record(verdict.seconds)


class _Histogram(Collector):
    """The SDK shows no histogram before its first value, so until then this stands in for it on /metrics."""

    def __init__(self, name: str, description: str, bounds: Sequence[float]) -> None:
        self._name, self._description, self._bounds = _PREFIX + name, description, bounds
        self._instrument = meter.create_histogram(
            self._name, "s", description, explicit_bucket_boundaries_advisory=bounds
        )
        self._is_empty = True
        REGISTRY.register(self)

    def record(self, seconds: float) -> None:
        self._is_empty = False
        self._instrument.record(seconds)

    def describe(self) -> list[Any]:
        return []

    def collect(self) -> Iterator[HistogramMetricFamily]:
        if self._is_empty:
            buckets = [(str(bound), 0) for bound in (*self._bounds, "+Inf")]
            yield HistogramMetricFamily(self._name, self._description, buckets=buckets, sum_value=0)


def _by_label(name: str, description: str, label: str, counts: Mapping[Any, float]) -> None:
    def observe(_options: object) -> list[Observation]:
        return [Observation(count, {label: str(value)}) for value, count in counts.items()]

    meter.create_observable_counter(f"{_PREFIX}{name}_total", [observe], description=description)


def _counter(name: str, description: str, read: Callable[[], float]) -> None:
    meter.create_observable_counter(
        f"{_PREFIX}{name}_total", [lambda _options: [Observation(read())]], description=description
    )


def _gauge(name: str, description: str, read: Callable[[], float]) -> None:
    meter.create_observable_gauge(
        _PREFIX + name, [lambda _options: [Observation(read())]], description=description
    )
