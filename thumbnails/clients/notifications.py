"""The unary calls of the Notification API: publishing, and creating queues."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import grpc

from thumbnails.clients.credentials import Credential
from thumbnails.clients.rpc import Client, Code, RpcFailure
from thumbnails.domain.events import Queue
from thumbnails.pb import event_consumer_pb2 as consumer
from thumbnails.pb import event_publisher_pb2 as publisher
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub
from thumbnails.pb.event_publisher_pb2_grpc import EventPublishingServiceStub
from thumbnails.telemetry.logs import log


class OutgoingEvent(NamedTuple):
    event_type: str
    resource_id: str
    message: dict[str, Any]


class Publisher(Client):
    def __init__(self, channel: grpc.Channel, credential: Credential, timeout_seconds: float) -> None:
        super().__init__(credential, timeout_seconds)
        self._stub = EventPublishingServiceStub(channel)

    def publish(self, event: OutgoingEvent) -> None:
        """Success means that the broker took the event, even if no queue wanted it."""
        request = publisher.PublishEventRequest(event=_encoded(event))
        reply = self._call("PublishEvent", lambda options: self._stub.PublishEvent(request, **options))
        if failure := _failure_of(reply.result):
            raise failure

    def publish_together(self, events: Sequence[OutgoingEvent]) -> list[RpcFailure | None]:
        """One call, so that the events arrive side by side. The whole must stay under gRPC's 4 MiB.

        There is a result for each event; None means published. Raises if the call as a whole fails.
        """
        request = publisher.BatchPublishEventsRequest(events=[_encoded(event) for event in events])
        reply = self._call(
            "BatchPublishEvents", lambda options: self._stub.BatchPublishEvents(request, **options)
        )
        unanswered = [publisher.PublishingResult()] * (len(events) - len(reply.results))
        return [_failure_of(result) for result in [*reply.results, *unanswered]]


class Queues(Client):
    def __init__(self, channel: grpc.Channel, credential: Credential, timeout_seconds: float) -> None:
        super().__init__(credential, timeout_seconds)
        self._stub = EventConsumerServiceStub(channel)
        self._announced: set[str] = set()

    def ensure(self, queue: Queue) -> None:
        """Create the queue unless it exists. One attempt; the caller decides about retries."""
        request = consumer.CreateDurableQueueRequest(queue_id=queue.id, filter_groups=filter_groups(queue))
        reply = self._call(
            "CreateDurableQueue", lambda options: self._stub.CreateDurableQueue(request, **options)
        )
        if reply.queue_id != queue.id:
            raise RpcFailure(
                Code.UNIMPLEMENTED,
                f"the Event Consumer made queue {reply.queue_id} in place of {queue.id}; 1.11 or later is needed",
            )
        if reply.created or queue.id not in self._announced:
            self._announced.add(queue.id)
            outcome = "created" if reply.created else "already existed"
            log.info(f"[PROVISION] Durable queue {outcome}", queue_id=queue.id)


def filter_groups(queue: Queue) -> list[consumer.FilterGroup]:
    greedy = consumer.ResourceFilter.FILTER_TYPE_STARTS_WITH_GREEDY
    filters = [consumer.ResourceFilter(filter_type=greedy, resource_id=prefix) for prefix in queue.prefixes]
    return [consumer.FilterGroup(event_type=event_type, filters=filters) for event_type in queue.event_types]


def _encoded(event: OutgoingEvent) -> publisher.Event:
    encoded = publisher.Event(event_type=event.event_type)
    encoded.resource.resource_id = event.resource_id
    encoded.message.update(event.message)
    encoded.occurred_at.GetCurrentTime()
    return encoded


def _failure_of(result: publisher.PublishingResult) -> RpcFailure | None:
    if result.success:
        return None
    return RpcFailure(Code.UNAVAILABLE, result.failure_reason or "the broker did not take the event")
