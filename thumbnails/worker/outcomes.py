"""The acknowledgement matrix: what each verdict does to its delivery, the log and the metrics."""

import time
from collections.abc import Sequence

from opentelemetry import trace

from thumbnails.domain.address import without_query
from thumbnails.domain.events import text_at, trace_context_of
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.traces import parent_from
from thumbnails.transport.deliveries import Delivery
from thumbnails.worker.dependencies import Dependencies
from thumbnails.worker.metrics import Metrics
from thumbnails.worker.verdicts import Verdict


class Outcomes:
    def __init__(self, metrics: Metrics, dependencies: Dependencies) -> None:
        self._metrics, self._dependencies = metrics, dependencies

    def note_start(self, deliveries: Sequence[Delivery]) -> None:
        for delivery in deliveries:
            # The broker's clock may be ahead of ours.
            self._metrics.record_lag(max(time.time() - delivery.published_at, 0))

    def settle(self, deliveries: Sequence[Delivery], verdicts: Sequence[Verdict]) -> None:
        """The messages of one task. The log comes first: it is the only trace that a rejected message leaves."""
        self._metrics.record_task(verdicts)
        for delivery, verdict in zip(deliveries, verdicts, strict=True):
            context = parent_from(verdict.trace_context or trace_context_of(delivery.message))
            with trace.use_span(trace.get_current_span(context)):
                _log(delivery, verdict)
        for delivery, verdict in zip(deliveries, verdicts, strict=True):
            if verdict.failure and verdict.failure.retryable:
                delivery.retry(self._dependencies.probe_for(verdict.failure, *_addresses(delivery)))
            else:
                delivery.ack()


def _addresses(delivery: Delivery) -> tuple[str, str]:
    """The source and the destination, less any query, which may hold a signature."""
    return (
        without_query(text_at(delivery.message, "source", "resource_address")),
        without_query(text_at(delivery.message, "destination_resource_address")),
    )


def _log(delivery: Delivery, verdict: Verdict) -> None:
    source, destination = _addresses(delivery)
    fields: dict[str, object] = {"source": source, "destination": destination}
    if not (failure := verdict.failure):
        log.info("Thumbnail generated and associated", **fields, elapsed_ms=round(verdict.seconds * 1000, 1))
        return
    fields |= {"failure_class": failure.failure_class.value, "reason": failure.reason}
    if failure.retryable:
        log.warning("Retryable failure; withholding the acknowledgement", **fields)
        return
    if verdict.is_orphaned:
        log.error(
            "Uploaded thumbnail is orphaned: associate failed permanently",
            **fields,
            resource_identity=verdict.uploaded,
        )
    log.error("Permanently rejecting a generate message", **fields)
