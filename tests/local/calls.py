"""Bare gRPC calls to the platform. Our own clients would hide what these tests look for."""

import queue
import threading
import uuid
from contextlib import contextmanager
from functools import partial

import grpc
import pytest

from thumbnails.domain.structs import from_struct, to_struct
from thumbnails.pb import event_consumer_pb2 as consumer
from thumbnails.pb import event_publisher_pb2 as publisher
from thumbnails.pb import fileobject_service_pb2 as objects
from thumbnails.pb.capabilities_pb2_grpc import CapabilitiesServiceStub
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub
from thumbnails.pb.event_publisher_pb2_grpc import EventPublishingServiceStub
from thumbnails.pb.filefolder_service_pb2_grpc import FileFolderServiceStub
from thumbnails.pb.fileobject_service_pb2_grpc import FileObjectServiceStub
from thumbnails.pb.metadata_pb2_grpc import MetadataServiceStub

Code = grpc.StatusCode
LOCAL = "file-storage://local/"
EQ, LAZY, GREEDY = 1, 2, 3


def unique():
    return uuid.uuid4().hex


def group(event_type, resource_id="", kind=GREEDY):
    return {"event_type": event_type, "filters": [{"filter_type": kind, "resource_id": resource_id}]}


def event(event_type, resource_id="", **message):
    return publisher.Event(
        event_type=event_type,
        resource={"resource_id": resource_id},
        message=to_struct(message),
        occurred_at={"seconds": 1},
    )


@contextmanager
def refused(code, naming=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code() == code, caught.value.details()
    assert naming in caught.value.details()


class Stream:
    def __init__(self, method, request_type, **first):
        self._request_type = request_type
        self._requests, self._replies = queue.Queue(), queue.Queue()
        self.send(**first)
        self.call = method(iter(self._requests.get, None))
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.call.cancel()
        self.half_close()

    def send(self, **fields):
        self._requests.put(self._request_type(**fields))

    def half_close(self):
        self._requests.put(None)

    def reply(self, timeout=30):
        reply = self._replies.get(timeout=timeout)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def message(self):
        return from_struct(self.reply().events[0].message)

    def is_quiet(self):
        try:
            self.reply(timeout=0.15)
        except queue.Empty:
            return True
        return False

    def _read(self):
        try:
            for reply in self.call:
                self._replies.put(reply)
        except grpc.RpcError as error:
            self._replies.put(error)


class Calls:
    """Has each RPC as a method, with the token filled in. Make a new one after a restart."""

    def __init__(self, platform):
        storage = platform.channel(platform.storage_endpoint)
        stubs = [
            *(stub(storage) for stub in (FileObjectServiceStub, FileFolderServiceStub)),
            *(stub(storage) for stub in (MetadataServiceStub, CapabilitiesServiceStub)),
            EventPublishingServiceStub(platform.channel(platform.publisher_endpoint)),
            EventConsumerServiceStub(platform.channel(platform.consumer_endpoint)),
        ]
        for stub in stubs:
            for name, method in vars(stub).items():
                setattr(self, name, partial(method, metadata=platform.authorization, timeout=60))

    def write(self, address, content=b"content", **params):
        params = {"destination_resource_address": address, "data_object_size": len(content), **params}
        requests = [objects.WriteRequest(params=params), objects.WriteRequest(chunk={"chunk": content})]
        accepted, done = self.Write(iter(requests))
        assert accepted.HasField("write_chunks_accepted")
        return done.resource_info.resource_identity.encoded_identity

    def identity(self, address):
        reply = self.Stat(objects.StatRequest(resource_address=address))
        return reply.resource_info.resource_identity.encoded_identity

    def read(self, identity):
        replies = self.Read(objects.ReadRequest(resource_identity={"encoded_identity": identity}))
        return b"".join(reply.chunk.chunk for reply in replies)

    def delete(self, address, **fields):
        self.Delete(objects.DeleteRequest(resource_address=address, **fields))

    def enumerate(self, address):
        pages = self.Enumerate(objects.EnumerateRequest(resource_address=address))
        return [item.resource_address for page in pages for item in page.items]

    def publish(self, *events):
        return self.BatchPublishEvents(publisher.BatchPublishEventsRequest(events=events)).results

    def create(self, *groups, queue_id=""):
        request = consumer.CreateDurableQueueRequest(filter_groups=groups, queue_id=queue_id)
        return self.CreateDurableQueue(request).queue_id

    def filled_queue(self, count):
        """A new queue whose id is also its event type, holding messages numbered `n` from 0."""
        name = unique()
        self.create(group(name), queue_id=name)
        self.publish(*(event(name, "some/resource", n=n) for n in range(count)))
        return name

    def storage_queue(self):
        return self.create(group("omni.storage.created", LOCAL), group("omni.storage.deleted", LOCAL))

    def consume(self, queue_id):
        request_type = consumer.ConsumeDurableEventsWithAcksRequest
        return Stream(self.ConsumeDurableEventsWithAcks, request_type, queue_id=queue_id)

    def listen(self, **first):
        return Stream(self.ConsumeNonDurableEvents, consumer.ConsumeNonDurableEventsRequest, **first)

    def triage(self):
        return Stream(self.ManageDeadLetteredEvents, consumer.ManageDeadLetteredEventsRequest)
