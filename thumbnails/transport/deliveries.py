"""Events from their arrival to their acknowledgement."""

import hashlib
import json
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from thumbnails.domain.structs import from_struct
from thumbnails.pb.event_consumer_pb2 import ConsumeDurableEventsWithAcksResponse, Event
from thumbnails.telemetry.logs import log
from thumbnails.transport.policy import Policy
from thumbnails.transport.probing import Probe
from thumbnails.transport.spacing import Spacing
from thumbnails.transport.stream import NackReason, Stream

# From an event's type and message. It never raises, and is equal only for events that order the same work.
KeyOf = Callable[[str, dict[str, Any]], str]

# With this many deliveries waiting, nobody is kept idle by an ack that goes out a little later.
_BACKLOG = 6


def fingerprint(data: Any) -> str:
    """For keys: equal for equal JSON data, and safe to log."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(slots=True)
class _Tag:
    """The broker may put several events under one tag. It is settled when the last of them ends."""

    stream: Stream
    number: int
    open_events: int
    nack_reason: NackReason | None = None
    nack_due: float = float("-inf")


@dataclass(frozen=True, slots=True, eq=False)
class Delivery:
    """One event. Only the first call of `ack` or `retry` counts."""

    event_type: str
    message: dict[str, Any]
    principal: str
    published_at: float  # Seconds since the epoch.
    received_at: float  # Monotonic.
    key: str
    has_failed_before: bool
    _tag: _Tag = field(repr=False)
    _ledger: "Ledger" = field(repr=False)

    def ack(self) -> None:
        self._ledger.ack(self)

    def retry(self, probe: Probe | None = None) -> None:
        """Have it redelivered later. Give `probe` if a dependency may be to blame: while that fails, we pause."""
        self._ledger.retry(self, probe)


class Ledger:
    """Safe for any thread. Deliveries wait here until they are claimed, and run until they are settled."""

    def __init__(
        self, event_types: Iterable[str], key_of: KeyOf, policy: Policy, on_trouble: Callable[[], None]
    ) -> None:
        # Called, from any thread, when there may be something new to claim.
        self.on_claimable: Callable[[], None] = lambda: None
        self.totals: Counter[str] = Counter()
        self.last_received_at: float | None = None
        self.wants_recycle = False
        # Set by a failure, until the consumer has run it. Meanwhile no other work is spent on the outage.
        self.probe: Probe | None = None
        self._event_types, self._key_of = frozenset(event_types), key_of
        self._policy, self._on_trouble = policy, on_trouble
        self._spacing = Spacing(policy)
        self._lock = threading.Condition()
        self._stream: Stream | None = None
        self._waiting: list[Delivery] = []
        self._running: set[Delivery] = set()

    def serve(self, stream: Stream | None) -> None:
        """Hand out this stream's deliveries, or none. What waited on another goes back when that one ends."""
        with self._lock:
            self._stream, self._waiting, self.wants_recycle = stream, [], False

    def receive(self, stream: Stream, response: ConsumeDurableEventsWithAcksResponse) -> None:
        with self._lock:
            if stream is not self._stream or self.wants_recycle:
                return
            self.last_received_at = time.monotonic()
            wanted = [event for event in response.events if self._is_wanted(event)]
            tag = _Tag(stream, response.delivery_tag, len(wanted))
            for event in wanted:
                self._admit(event, tag)
            if not wanted and (response.events or response.delivery_tag):
                stream.ack(tag.number)
        self.on_claimable()

    def claimable(self) -> list[Delivery]:
        """Oldest first."""
        with self._lock:
            return list(self._waiting) if self._stream and not self._stream.end and not self.probe else []

    def claim(self, delivery: Delivery) -> bool:
        """False if it has gone back to the broker since it was listed."""
        with self._lock:
            if delivery not in self._waiting:
                return False
            self._waiting.remove(delivery)
            self._running.add(delivery)
            return True

    def ack(self, delivery: Delivery) -> None:
        with self._lock:
            if self._finish(delivery):
                self.totals["acknowledged"] += 1
                self._spacing.forget(delivery.key)
                self._close_event(delivery._tag, delivery.key)

    def retry(self, delivery: Delivery, probe: Probe | None) -> None:
        with self._lock:
            if not self._finish(delivery):
                return
            self.totals["failed"] += 1
            tag = delivery._tag
            tag.nack_reason = NackReason.RETRYABLE_FAILURE
            tag.nack_due = self._spacing.note_failure(delivery.key, blames_dependency=probe is not None)
            log.warning(
                "Retryable failure; scheduling a spaced redelivery",
                delivery_key=delivery.key,
                delay_seconds=self._policy.redelivery_delay_seconds,
            )
            self._close_event(tag, delivery.key)
            if probe and not self.probe:
                self.probe = probe
                self._on_trouble()

    def dependencies_answer(self, *, after_outage: bool) -> None:
        with self._lock:
            self.probe = None
            if after_outage:
                self._spacing.forgive_outage()
        self.on_claimable()

    def wait_for_running(self, deadline: float) -> None:
        with self._lock:
            self._lock.wait_for(lambda: not self._running, deadline - time.monotonic())

    def abandon_running(self) -> None:
        """Nobody is left to settle them. They go back when their stream ends."""
        with self._lock:
            self._running.clear()
            self._lock.notify_all()

    @property
    def active(self) -> int:
        return len(self._running)

    def unacknowledged(self, stream: Stream) -> int:
        """Running or held."""
        with self._lock:
            running = {delivery._tag.number for delivery in self._running if delivery._tag.stream is stream}
            return len(running) + stream.held_nacks

    def _is_wanted(self, event: Event) -> bool:
        self.totals["received"] += 1
        if event.event_type in self._event_types:
            return True
        self.totals["filtered"] += 1
        log.warning("Acknowledging an event of an unexpected type", event_type=event.event_type)
        return False

    def _admit(self, event: Event, tag: _Tag) -> None:
        now, message = time.monotonic(), from_struct(event.message)
        key = self._key_of(event.event_type, message)
        if (due := self._spacing.next_attempt_at(key)) > now:
            log.info("[NACK] Redelivered before its next attempt is due", delivery_key=key)
            tag.nack_reason, tag.nack_due = NackReason.EARLY_REDELIVERY, max(tag.nack_due, due)
            self._close_event(tag, key)
            return
        self._waiting.append(
            Delivery(
                event_type=event.event_type,
                message=message,
                principal=event.principal_identity,
                published_at=event.published_at.ToNanoseconds() / 1e9,
                received_at=now,
                key=key,
                has_failed_before=self._spacing.has_failed(key),
                _tag=tag,
                _ledger=self,
            )
        )

    def _finish(self, delivery: Delivery) -> bool:
        was_running = delivery in self._running
        self._running.discard(delivery)
        if not self._running:
            self._lock.notify_all()
        return was_running

    def _close_event(self, tag: _Tag, key: str) -> None:
        tag.open_events -= 1
        if tag.open_events:
            return
        if tag.nack_reason is None:
            has_backlog = len(self._waiting) >= _BACKLOG
            tag.stream.ack(tag.number, within_seconds=self._policy.ack_batch_seconds if has_backlog else 0)
        elif tag.stream.end or self._spacing.may_hold(tag.stream.held_nacks):
            tag.stream.nack(tag.number, tag.nack_due, tag.nack_reason)
        elif tag.nack_reason is NackReason.EARLY_REDELIVERY and self._spacing.note_bounce(key):
            self.wants_recycle = True
            self._on_trouble()
        else:
            log.warning("[BACKPRESSURE] Too many nacks are held; this one goes at once", delivery_key=key)
            tag.stream.nack(tag.number, 0, tag.nack_reason)
