"""What the use cases count. Labels come from fixed sets, and every value starts at 0."""

import threading

from opentelemetry.metrics import Observation

from thumbnails.telemetry.metrics import meter


class Tally:
    """A counter by outcome. It is read only when somebody asks, so that counting costs next to nothing."""

    def __init__(self, name: str, description: str, *outcomes: str) -> None:
        self._counts = dict.fromkeys(outcomes, 0)
        self._lock = threading.Lock()
        meter.create_observable_counter(
            f"thumbnail_api_{name}_total", [self._observe], description=description
        )

    def add(self, outcome: str, count: int = 1) -> None:
        with self._lock:
            self._counts[outcome] += count

    def _observe(self, _options: object) -> list[Observation]:
        return [Observation(count, {"outcome": outcome}) for outcome, count in self._counts.items()]


DISPATCHES = Tally("dispatches", "Generate messages.", "published", "retryable_failure", "permanent_failure")
STORAGE_EVENTS = Tally(
    "storage_events", "Storage events handled.", "dispatched", "skipped", "rejected", "reconciled", "retried"
)
SWEPT_ENTRIES = Tally(
    "swept_entries", "Entries that a sweep or a newer thumbnail set out to remove.", "removed", "failed"
)
SWEPT_BLOBS = Tally("swept_blobs", "The files of those entries.", "deleted", "orphaned", "caller_owned")
REPAIRS = Tally("repairs", "Thumbnails that reconcile found out of date.", "ordered", "abandoned")
ASSOCIATION_EVENTS = Tally(
    "association_events", "Events that announce a change of association.", "published", "failed", "dropped"
)
