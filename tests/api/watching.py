"""Looking at the platform behind the API's back."""

import queue
import threading
import uuid
from contextlib import suppress

import grpc
from google.protobuf.struct_pb2 import Value

from tests.support.waiting import wait_until
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.metadata import Metadata, RetryPolicy
from thumbnails.clients.notifications import Queues
from thumbnails.clients.storage import Storage
from thumbnails.domain.events import ASSOCIATED, DISASSOCIATED, GENERATE, Queue, text_at
from thumbnails.domain.structs import from_struct, from_value, to_value
from thumbnails.pb import event_consumer_pb2 as pb
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub
from thumbnails.service.store import Store


def own_store(platform):
    channel, token = open_channel(platform.storage_endpoint), CallerToken(platform.token)
    return Store(Storage(channel, token, 60), Metadata(channel, token, 60, RetryPolicy()))


def stored(store, address):
    return {
        key: from_value(value) for key, (value, _) in store.metadata.listing(address, "thumbnail_").items()
    }


def as_value(data):
    return Value(string_value=data) if isinstance(data, str) else to_value(data)


class Events:
    """Collects the thumbnail events that are published while it is open."""

    def __init__(self, platform):
        self._platform, self._received, self._requests = platform, [], queue.SimpleQueue()
        self._queue = Queue(f"test-{uuid.uuid4()}", (GENERATE, ASSOCIATED, DISASSOCIATED), ("",))

    def __enter__(self):
        self._channel = self._platform.channel(self._platform.consumer_endpoint)
        self._stub = EventConsumerServiceStub(self._channel)
        Queues(self._channel, CallerToken(self._platform.token), 60).ensure(self._queue)
        self._requests.put(pb.ConsumeDurableEventsWithAcksRequest(queue_id=self._queue.id))
        self._stream = self._stub.ConsumeDurableEventsWithAcks(
            iter(self._requests.get, None), metadata=self._platform.authorization
        )
        threading.Thread(target=self._read, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stream.cancel()
        self._requests.put(None)
        delete_queue(self._platform, self._queue.id)
        self._channel.close()

    def about(self, event_type, address):
        member = "source" if event_type == GENERATE else "association_target"
        return [
            message
            for kind, message in self._received
            if kind == event_type and text_at(message, member, "resource_address") == address
        ]

    def wait_for(self, event_type, address, count=1):
        wait_until(
            lambda: len(self.about(event_type, address)) >= count, f"{count} of {event_type} for {address}"
        )
        return self.about(event_type, address)

    def _read(self):
        with suppress(grpc.RpcError):
            for delivery in self._stream:
                self._received += [
                    (event.event_type, from_struct(event.message)) for event in delivery.events
                ]
                self._requests.put(
                    pb.ConsumeDurableEventsWithAcksRequest(ack_delivery_tags=[delivery.delivery_tag])
                )


def delete_queue(platform, queue_id):
    with platform.channel(platform.consumer_endpoint) as channel:
        request = pb.DeleteDurableQueueRequest(queue_id=queue_id)
        EventConsumerServiceStub(channel).DeleteDurableQueue(
            request, metadata=platform.authorization, timeout=60
        )
