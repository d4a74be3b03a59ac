"""Ordering thumbnails from the workers."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from thumbnails.clients.notifications import OutgoingEvent, Publisher, Queues
from thumbnails.clients.rpc import CALL_ERRORS, CallError, Code, RpcFailure, means_outage
from thumbnails.domain.association import Resource
from thumbnails.domain.events import GENERATE, Queue
from thumbnails.domain.orders import Order, plan, watched_spelling
from thumbnails.domain.specification import ImageSpecification
from thumbnails.domain.template import DestinationTemplate
from thumbnails.service.errors import code_of
from thumbnails.service.metrics import DISPATCHES
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.traces import current_trace_context

# The broker takes messages of up to 64 KiB, in requests of up to 4 MiB.
_MESSAGES_PER_CALL = 50
_MENDABLE = (Code.PERMISSION_DENIED, Code.UNAUTHENTICATED)


class WorkerQueue:
    """A publish succeeds even with no queue to take it, so the only way to know of one is to create it again."""

    _TRUSTED_SECONDS = 1
    _REFUSED_SECONDS = 300

    def __init__(self, queues: Queues, queue: Queue) -> None:
        self._queues, self._queue = queues, queue
        self._next_check = 0.0

    def ensure(self) -> None:
        if time.monotonic() < self._next_check:
            return
        try:
            self._queues.ensure(self._queue)
            self._next_check = time.monotonic() + self._TRUSTED_SECONDS
        except RpcFailure as failure:
            if means_outage(failure):
                raise
            self._next_check = time.monotonic() + self._REFUSED_SECONDS
            log.warning(
                "[PROVISION] Could not create the workers' queue; work is lost unless it exists",
                queue_id=self._queue.id,
                reason=str(failure),
            )


@dataclass(frozen=True, slots=True)
class Dispatcher:
    template: DestinationTemplate
    prefixes: tuple[str, ...]
    publisher: Publisher | None
    worker_queue: WorkerQueue | None

    def dispatch(
        self, source: Resource, specifications: Iterable[ImageSpecification], reconcile_round: int = 0
    ) -> list[Order]:
        """One order for each specification, in turn. An order with no error was published."""
        spelling = watched_spelling(source.address, self.prefixes)
        source = Resource(spelling or source.address, source.identity)
        orders = plan(self.template, source, specifications)
        planned = [order for order in orders if not order.error]
        if spelling:
            self._publish(source, planned, reconcile_round)
        else:
            watched = ", ".join(self.prefixes)
            for order in planned:
                order.fail(f"no worker would get this source: it is outside the watched prefixes ({watched})")
        for order in orders:
            failure = "retryable_failure" if order.is_retryable else "permanent_failure"
            DISPATCHES.add(failure if order.error else "published")
        return orders

    def dispatch_or_raise(
        self, source: Resource, specifications: Iterable[ImageSpecification], reconcile_round: int = 0
    ) -> bool:
        """For work that nobody waits for: raises what a retry may mend, and logs the rest. True if all went out."""
        failed = [order for order in self.dispatch(source, specifications, reconcile_round) if order.error]
        for order in failed:
            if order.is_retryable:
                raise DispatchFailure(Code.UNAVAILABLE, str(order.error))
            log.error("A thumbnail cannot be ordered", source=source.address, reason=order.error)
        return not failed

    def _publish(self, source: Resource, orders: Sequence[Order], reconcile_round: int) -> None:
        """In one call where possible, so that one worker gets them side by side and decodes the source once."""
        trace_context = current_trace_context()
        outage: CallError | None = None
        for start in range(0, len(orders), _MESSAGES_PER_CALL):
            batch = orders[start : start + _MESSAGES_PER_CALL]
            messages = (
                replace(order.message(source), reconcile_round=reconcile_round, trace_context=trace_context)
                for order in batch
            )
            events = [OutgoingEvent(GENERATE, source.address, message.to_message()) for message in messages]
            try:
                errors: Sequence[CallError | None] = [outage] * len(batch) if outage else self._send(events)
            except CALL_ERRORS as error:
                outage, errors = error, [error] * len(batch)
            for order, failure in zip(batch, errors, strict=False):
                if failure:
                    # A grant or a good token can come later. Until then only the storage event records the work.
                    is_retryable = failure.retryable or code_of(failure) in _MENDABLE
                    order.fail(f"generate publish failed: {failure}", is_retryable)

    def _send(self, events: Sequence[OutgoingEvent]) -> Sequence[RpcFailure | None]:
        if self.publisher is None:
            raise RpcFailure(Code.UNAVAILABLE, "NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT is not set")
        if self.worker_queue:
            self.worker_queue.ensure()
        return self.publisher.publish_together(events)


class DispatchFailure(RpcFailure):
    """The Notification API, and not Storage, is what failed."""
