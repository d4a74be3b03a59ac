"""What the use cases count. Labels come from fixed sets, and every value starts at 0."""

import threading

from thumbnails.telemetry.metrics import observe_totals


class Tally:
    """A counter by outcome."""

    def __init__(self, name: str, description: str, *outcomes: str) -> None:
        self._counts = dict.fromkeys(outcomes, 0)
        self._lock = threading.Lock()
        observe_totals(f"thumbnail_api_{name}_total", description, "outcome", self._counts)

    def add(self, outcome: str, count: int = 1) -> None:
        with self._lock:
            self._counts[outcome] += count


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
