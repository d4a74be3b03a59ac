"""EventPublishingService."""

import json

from google.protobuf.json_format import MessageToDict
from google.protobuf.struct_pb2 import Struct

from thumbnails.local.notification.broker import Broker
from thumbnails.local.notification.filters import is_routable
from thumbnails.local.rpc import require
from thumbnails.pb import event_consumer_pb2 as consumer
from thumbnails.pb import event_publisher_pb2 as pb

# Whoever holds the platform's one token.
PRINCIPAL = "local"
_MAX_MESSAGE_BYTES = 65536
# The worst case is a control character: one byte on the wire and six in JSON.
_MAX_JSON_GROWTH = 6


class PublisherService:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker

    def publish_event(self, request: pb.PublishEventRequest) -> pb.PublishEventResponse:
        _check(request.event, "event")
        with self._broker.database.transaction():
            return pb.PublishEventResponse(result=self._publish(request.event))

    def batch_publish_events(self, request: pb.BatchPublishEventsRequest) -> pb.BatchPublishEventsResponse:
        require(1 <= len(request.events) <= 1000, "events must hold 1 to 1000 events")
        for index, event in enumerate(request.events):
            _check(event, f"events[{index}]")
        with self._broker.database.transaction():
            return pb.BatchPublishEventsResponse(results=[self._publish(event) for event in request.events])

    def _publish(self, event: pb.Event) -> pb.PublishingResult:
        if not is_routable(event.event_type):
            reason = "event_type may have at most 5 parts, and no '/'"
            return pb.PublishingResult(event=event, success=False, failure_reason=reason)
        delivered = consumer.Event(
            event_type=event.event_type,
            principal_identity=PRINCIPAL,
            occurred_at=event.occurred_at,
            message=event.message,
        )
        self._broker.publish(delivered, event.resource.resource_id)
        return pb.PublishingResult(event=event, success=True)


def _check(event: pb.Event, name: str) -> None:
    require(0 < len(event.event_type) <= 256, f"{name}.event_type must have 1 to 256 characters")
    require(event.HasField("message"), f"{name}.message is required")
    require(_fits(event.message), f"{name}.message is over {_MAX_MESSAGE_BYTES} bytes as JSON")
    require(event.occurred_at.seconds, f"{name}.occurred_at is required")
    require(len(event.resource.resource_id) <= 2048, f"{name}.resource.resource_id is over 2048 characters")


def _fits(message: Struct) -> bool:
    if message.ByteSize() * _MAX_JSON_GROWTH <= _MAX_MESSAGE_BYTES:
        return True
    # Read back with every number a float, since the limit counts 1 as "1.0".
    as_published = json.loads(json.dumps(MessageToDict(message)), parse_int=float)
    return len(json.dumps(as_published)) <= _MAX_MESSAGE_BYTES
