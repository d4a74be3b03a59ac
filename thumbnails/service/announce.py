"""Association events: best effort, and off the request path."""

import queue
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import NamedTuple

from opentelemetry import context
from opentelemetry.context import Context

from thumbnails.clients.notifications import OutgoingEvent, Publisher
from thumbnails.clients.rpc import CALL_ERRORS, CallError, Code
from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.entries import Entry
from thumbnails.domain.events import ASSOCIATED, DISASSOCIATED
from thumbnails.service.errors import code_of
from thumbnails.service.metrics import ASSOCIATION_EVENTS
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.traces import tracer

_EVENTS_PER_CALL = 50
# Nobody waits for these events, and a call costs far more than one more event in it.
_GATHER_SECONDS = 0.05


class _Pending(NamedTuple):
    event: OutgoingEvent
    cause: Context


class Announcer:
    """One thread publishes, in order. With no publisher, nothing is announced."""

    def __init__(self, publisher: Publisher | None, max_backlog: int = 10_000) -> None:
        self._publisher, self._max_backlog = publisher, max_backlog
        self._backlog: queue.SimpleQueue[_Pending | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, args=[publisher], name="announcer", daemon=True)
        self._thread.start()

    def associated(self, association: Association) -> None:
        self._add(OutgoingEvent(ASSOCIATED, association.target.address, association.to_fields()))

    def disassociated(self, target_address: str, entry: Entry, assumed_type: TargetType) -> None:
        identity = entry.thumbnail.identity or ""
        message = {
            "thumbnail": {"resource_address": entry.thumbnail.address, "resource_identity": identity},
            "association_target": Resource(target_address, entry.target.identity).to_fields(),
            "target_type": (entry.target_type or assumed_type).value,
        }
        self._add(OutgoingEvent(DISASSOCIATED, identity, message))

    def close(self, timeout_seconds: float) -> None:
        """Send what is waiting, for as long as the timeout allows."""
        self._backlog.put(None)
        self._thread.join(timeout_seconds)
        if self._thread.is_alive():
            log.warning("[SHUTDOWN] Association events were left unsent", count=self._backlog.qsize())

    def _add(self, event: OutgoingEvent) -> None:
        if self._publisher is None:
            return
        if self._backlog.qsize() >= self._max_backlog:
            ASSOCIATION_EVENTS.add("dropped")
            log.warning("[BACKPRESSURE] Dropping an association event", event_type=event.event_type)
        else:
            self._backlog.put(_Pending(event, context.get_current()))

    def _run(self, publisher: Publisher) -> None:
        while first := self._backlog.get():
            if self._backlog.qsize() < _EVENTS_PER_CALL:
                time.sleep(_GATHER_SECONDS)
            more = [self._backlog.get() for _ in range(min(self._backlog.qsize(), _EVENTS_PER_CALL - 1))]
            # A grant is for one type, and the broker refuses a whole call that holds a type without one.
            for _, batch in groupby([first, *filter(None, more)], lambda pending: pending.event.event_type):
                _publish(publisher, list(batch))
            if None in more:
                return


def _publish(publisher: Publisher, batch: list[_Pending]) -> None:
    event_type = batch[0].event.event_type
    with ExitStack() as spans:
        for pending in batch:
            span = tracer.start_as_current_span(
                "thumbnail.association_event", pending.cause, attributes={"event_type": event_type}
            )
            spans.enter_context(span)
        for error in _send(publisher, [pending.event for pending in batch]):
            ASSOCIATION_EVENTS.add("failed" if error else "published")
            if error:
                log.warning(
                    "An association event was not published", event_type=event_type, reason=str(error)
                )


def _send(publisher: Publisher, events: list[OutgoingEvent]) -> Sequence[CallError | None]:
    try:
        return publisher.publish_together(events)
    except CALL_ERRORS as error:
        if len(events) > 1 and code_of(error) in (Code.INVALID_ARGUMENT, Code.RESOURCE_EXHAUSTED):
            # One caller's oversized event must not take the others with it.
            return [result for event in events for result in _send(publisher, [event])]
        return [error] * len(events)
