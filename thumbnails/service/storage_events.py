"""What a file's arrival or deletion leads to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from thumbnails.clients.credentials import CredentialError
from thumbnails.clients.rpc import CALL_ERRORS
from thumbnails.domain.association import Resource
from thumbnails.domain.eligibility import Eligibility
from thumbnails.domain.events import STORAGE_CREATED, StorageEvent, trace_context_of
from thumbnails.domain.specification import ImageSpecification
from thumbnails.service.dispatch import Dispatcher
from thumbnails.service.metrics import STORAGE_EVENTS
from thumbnails.service.outages import Outages
from thumbnails.service.reconcile import Reconciler
from thumbnails.service.store import Store
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.traces import parent_from, tracer
from thumbnails.transport.deliveries import Delivery


def delivery_key(event_type: str, message: dict[str, Any]) -> str:
    event = StorageEvent.from_message(message, principal="")
    return f"{event_type} {event.address} {event.identity}"


@dataclass(frozen=True, slots=True, kw_only=True)
class StorageEvents:
    store: Store
    eligibility: Eligibility
    specifications: Sequence[ImageSpecification]
    dispatcher: Dispatcher
    reconciler: Reconciler
    outages: Outages

    def handle(self, delivery: Delivery) -> None:
        """An acknowledgement means that the work was published, not that it is done."""
        event = StorageEvent.from_message(delivery.message, delivery.principal)
        with tracer.start_as_current_span(
            "storage.event",
            parent_from(trace_context_of(delivery.message)),
            attributes={"event_type": delivery.event_type, "resource_address": event.address},
        ):
            try:
                outcome = (
                    self._created(event) if delivery.event_type == STORAGE_CREATED else self._deleted(event)
                )
            except CALL_ERRORS as error:
                if not isinstance(error, CredentialError) or error.retryable:
                    STORAGE_EVENTS.add("retried")
                    log.warning("A storage event will be retried", source=event.address, reason=str(error))
                    delivery.retry(self.outages.probe_for(error, event.address))
                    return
                outcome = _reject(event, str(error))
            STORAGE_EVENTS.add(outcome)
            delivery.ack()

    def _created(self, event: StorageEvent) -> str:
        if not (event.address and event.identity):
            return _reject(event, "a created event needs a resource_address and a resource_identity")
        if skip := self.eligibility.reason_to_skip(event):
            log.debug("Skipping CREATE event", source=event.address, reason=skip.value)
            return "skipped"
        source = Resource(event.address, event.identity)
        return "dispatched" if self.dispatcher.dispatch_or_raise(source, self.specifications) else "rejected"

    def _deleted(self, event: StorageEvent) -> str:
        if not event.address:
            return _reject(event, "a deleted event needs a resource_address")
        self.reconciler.after_delete(self.store, event.address)
        return "reconciled"


def _reject(event: StorageEvent, reason: str) -> str:
    log.error("Rejecting a storage event", source=event.address, reason=reason)
    return "rejected"
