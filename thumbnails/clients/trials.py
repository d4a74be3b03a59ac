"""Calls that need a grant and change nothing. Each returns if the grant is there, and raises if not."""

import threading
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import grpc

from thumbnails.clients.credentials import Credential
from thumbnails.clients.notifications import filter_groups
from thumbnails.clients.rpc import CallOptions, Client, Code, RpcFailure
from thumbnails.domain.events import Queue
from thumbnails.pb import event_consumer_pb2 as consumer
from thumbnails.pb import fileobject_service_pb2 as objects
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub
from thumbnails.pb.fileobject_service_pb2_grpc import FileObjectServiceStub


def unused_name() -> str:
    return f"thumbnails-doctor-{uuid.uuid4().hex}"


def expecting(code: grpc.StatusCode, call: Callable[[], object]) -> None:
    """For a call that should get past the permission check, and then fail in this way."""
    try:
        call()
    except RpcFailure as failure:
        if failure.code is not code:
            raise


class Trials(Client):
    def __init__(self, channel: grpc.Channel, credential: Credential, timeout_seconds: float) -> None:
        super().__init__(credential, timeout_seconds)
        self._channel = channel

    def consume(self) -> None:
        request = consumer.ConsumeDurableEventsWithAcksRequest(queue_id=unused_name())
        consume = EventConsumerServiceStub(self._channel).ConsumeDurableEventsWithAcks
        self._on_missing_queue("Consume", lambda options: list(consume(iter([request]), **options)))

    def create_queue(self, like: Queue) -> None:
        """Updating a queue takes the same grant as creating one."""
        groups = filter_groups(like)
        request = consumer.UpdateDurableQueueRequest(
            queue_id=unused_name(), current_filter_groups=groups[:1], new_filter_groups=groups
        )
        update = EventConsumerServiceStub(self._channel).UpdateDurableQueue
        self._on_missing_queue("UpdateDurableQueue", lambda options: update(request, **options))

    def write(self, address: str) -> None:
        """Announces one byte, and hangs up once Storage has agreed to take it."""

        def attempt(options: CallOptions) -> None:
            has_hung_up = threading.Event()

            def requests() -> Iterator[objects.WriteRequest]:
                yield objects.WriteRequest(
                    params={"destination_resource_address": address, "data_object_size": 1}
                )
                has_hung_up.wait()

            call = FileObjectServiceStub(self._channel).Write(requests(), **options)
            try:
                next(call, None)
            finally:
                call.cancel()
                has_hung_up.set()

        self._call("Write", attempt)

    def _on_missing_queue(self, name: str, attempt: Callable[[CallOptions], Any]) -> None:
        expecting(Code.NOT_FOUND, lambda: self._call(name, attempt))
