"""One ConsumeDurableEventsWithAcks call. A delivery tag means something only on the stream that issued it."""

import heapq
import math
import threading
import time
from collections.abc import Callable, Iterator
from enum import StrEnum

import grpc

from thumbnails.clients.rpc import Code, RpcFailure, authorization
from thumbnails.pb.event_consumer_pb2 import ConsumeDurableEventsWithAcksRequest as Request
from thumbnails.pb.event_consumer_pb2 import ConsumeDurableEventsWithAcksResponse as Response
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub


class NackReason(StrEnum):
    RETRYABLE_FAILURE = "retryable_failure"
    EARLY_REDELIVERY = "early_redelivery"


class Stream:
    """Settling never blocks, and does nothing once the stream is sealed or has ended."""

    def __init__(
        self,
        channel: grpc.Channel,
        queue_id: str,
        token: str,
        *,
        on_delivery: Callable[["Stream", Response], None],
        on_nack: Callable[[NackReason], None],
        on_change: Callable[[], None],
    ) -> None:
        self.opened_at = time.monotonic()
        # Why the stream ended. OK means that the server closed it.
        self.end: RpcFailure | None = None
        self.has_acked = False
        self._on_delivery, self._on_nack, self._on_change = on_delivery, on_nack, on_change
        self._outbox = threading.Condition()
        self._acks: list[int] = []
        self._acks_due = math.inf
        self._nacks: list[tuple[float, int, NackReason]] = []  # A heap, by the time when each is due.
        self._last_settled_at = -math.inf
        self._is_connected = self._is_sealed = False
        self._call = EventConsumerServiceStub(channel).ConsumeDurableEventsWithAcks(
            self._requests(queue_id), metadata=(authorization(token),)
        )
        self._reader = threading.Thread(target=self._read, name="stream-reader", daemon=True)

    def start_reading(self) -> None:
        self._reader.start()

    @property
    def is_established(self) -> bool:
        return self._is_connected and self.end is None

    @property
    def held_nacks(self) -> int:
        return len(self._nacks)

    def ack(self, tag: int, within_seconds: float = 0) -> None:
        with self._outbox:
            if not self._is_sealed:
                self._acks.append(tag)
                self.has_acked = True
                self._last_settled_at = time.monotonic()
                if self._last_settled_at + within_seconds < self._acks_due:
                    self._acks_due = self._last_settled_at + within_seconds
                    self._outbox.notify_all()

    def nack(self, tag: int, due: float, reason: NackReason) -> None:
        with self._outbox:
            if not self._is_sealed:
                heapq.heappush(self._nacks, (due, tag, reason))
                self._outbox.notify_all()

    def seal(self, *, flush_nacks: bool = False) -> None:
        """Take no more settlements. Held nacks go out now, or never: the end of the stream returns them too."""
        with self._outbox:
            self._is_sealed = True
            self._nacks = sorted((0.0, tag, reason) for _, tag, reason in self._nacks if flush_nacks)
            if self._acks or self._nacks:
                self._last_settled_at = self._acks_due = time.monotonic()
            self._outbox.notify_all()

    def close(self, grace_seconds: float) -> None:
        """Half-closing would not stop deliveries, so the call is cancelled, once its last acks have had time."""
        self._reader.join(max(self._last_settled_at + grace_seconds - time.monotonic(), 0))
        self._call.cancel()
        self._reader.join()

    def _requests(self, queue_id: str) -> Iterator[Request]:
        yield Request(queue_id=queue_id)
        # The server sends no greeting. But gRPC asks for a second request only when the first is on the wire.
        self._is_connected = True
        self._on_change()
        while True:
            acks, nacks = self._next_settlements()
            if self.end:
                return
            for _, reason in nacks:
                self._on_nack(reason)
            yield Request(ack_delivery_tags=acks, nack_delivery_tags=[tag for tag, _ in nacks])

    def _next_settlements(self) -> tuple[list[int], list[tuple[int, NackReason]]]:
        with self._outbox:
            while True:
                now, nacks = time.monotonic(), []
                while self._nacks and self._nacks[0][0] <= now:
                    nacks.append(heapq.heappop(self._nacks)[1:])
                if self._acks_due <= now or nacks or self.end:
                    acks, self._acks, self._acks_due = self._acks, [], math.inf
                    return acks, nacks
                due = min(self._acks_due, self._nacks[0][0] if self._nacks else math.inf)
                self._outbox.wait(None if due == math.inf else due - now)

    def _read(self) -> None:
        end = RpcFailure(Code.INTERNAL, "a delivery could not be taken in")
        try:
            for response in self._call:
                self._on_delivery(self, response)
            end = RpcFailure(Code.OK, "the server closed the stream")
        except grpc.RpcError as error:
            end = RpcFailure.from_grpc(error)
        finally:
            self.end = end
            self.seal()
            self._on_change()
