"""A stream on the broker's dead-letter queue."""

import queue
import threading
from collections.abc import Iterator

import grpc

from thumbnails.clients.rpc import Code, RpcFailure, authorization
from thumbnails.pb.event_consumer_pb2 import ManageDeadLetteredEventsRequest as Request
from thumbnails.pb.event_consumer_pb2 import ManageDeadLetteredEventsResponse as Response
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub

DeadLetter = Response.DeadLetteredEvent
Inbox = queue.SimpleQueue[tuple["TriageStream", Response | RpcFailure]]


class TriageStream:
    """Puts what arrives into `inbox`, and at its end the reason. Closing it returns whatever is unsettled."""

    def __init__(self, channel: grpc.Channel, token: str, inbox: Inbox) -> None:
        self.connected = threading.Event()
        self._actions: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._call = EventConsumerServiceStub(channel).ManageDeadLetteredEvents(
            self._requests(), metadata=(authorization(token),)
        )
        threading.Thread(target=self._read, args=(inbox,), daemon=True).start()

    def settle(self, tag: int, action: Request.Action) -> None:
        self._actions.put(Request(actions=[Request.ActionEntry(delivery_tag=tag, action=action)]))

    def close(self) -> None:
        self._call.cancel()
        self._actions.put(None)

    def _requests(self) -> Iterator[Request]:
        yield Request()
        # An empty queue sends nothing at all, but gRPC asks for more only once the first request has left.
        self.connected.set()
        yield from iter(self._actions.get, None)

    def _read(self, inbox: Inbox) -> None:
        try:
            for response in self._call:
                inbox.put((self, response))
            inbox.put((self, RpcFailure(Code.UNAVAILABLE, "the broker closed the stream")))
        except grpc.RpcError as error:
            inbox.put((self, RpcFailure.from_grpc(error)))
