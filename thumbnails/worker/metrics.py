"""The worker's metrics. Only the parent records them, since only it knows of crashes and nacks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from prometheus_client import REGISTRY
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

from thumbnails.domain.failures import FailureClass
from thumbnails.telemetry.metrics import meter, observe_total, observe_totals
from thumbnails.transport.consumer import Consumer, SessionEnd
from thumbnails.transport.metrics import observe_consumer
from thumbnails.worker.verdicts import Verdict

_PREFIX = "thumbnail_worker_"
_SHARED_STAGES = ("download", "convert")
_STAGES = (*_SHARED_STAGES, "upload", "associate")
_TIMED_FAILURES = {FailureClass.DECODE, FailureClass.ENCODE, FailureClass.UPLOAD, FailureClass.ASSOCIATE}


class Metrics:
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
        observe_totals(_PREFIX + "outcomes_total", "Messages by how they ended.", "outcome", self._outcomes)
        observe_totals(
            _PREFIX + "failures_total",
            "Failures by class, permanent and retryable alike.",
            "class",
            self._failures,
        )
        observe_totals(
            _PREFIX + "stage_seconds_total", "Time spent in each stage.", "stage", self._stage_seconds
        )
        observe_totals(_PREFIX + "stage_runs_total", "How often each stage ran.", "stage", self._stage_runs)
        observe_total(
            _PREFIX + "stream_recycles_total",
            "Streams torn down on purpose.",
            lambda: ends[SessionEnd.RECYCLE],
        )
        observe_total(
            _PREFIX + "stream_token_reconnects_total",
            "Streams reopened with a newer token.",
            lambda: ends[SessionEnd.TOKEN_EXPIRING],
        )
        observe_total(
            _PREFIX + "orphaned_blobs_total",
            "Thumbnails uploaded, then refused for good.",
            lambda: totals["orphans"],
        )
        observe_total(
            _PREFIX + "decodes_total", "Sources handed to the decoder.", lambda: self._stage_runs["convert"]
        )
        observe_total(
            _PREFIX + "decode_outputs_total", "Thumbnails asked of those decodes.", lambda: totals["outputs"]
        )
        observe_consumer(_PREFIX, consumer)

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
