"""A durable queue, and the streams that compete for its messages."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from thumbnails.local.database import Database
from thumbnails.local.notification.filters import Binding
from thumbnails.local.rpc import Refusal
from thumbnails.pb.event_consumer_pb2 import ManageDeadLetteredEventsResponse

DeadLetter: TypeAlias = ManageDeadLetteredEventsResponse.DeadLetteredEvent
Reason: TypeAlias = ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason


@dataclass(slots=True)
class Message:
    id: int
    resource_id: str
    body: bytes
    enqueued_at: float
    # Nacks and disconnects so far.
    returns: int = 0


class Delivery(NamedTuple):
    tag: int
    message: Message
    sent_at: float


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueRules:
    window: int
    max_returns: float
    max_age_seconds: float
    max_length: int
    # Told of each message that breaks a rule, just before it is dropped.
    give_up: Callable[[str, Message, Reason], None]
    # Ids rise across all queues, and give their messages an order.
    next_id: Callable[[], int]


@dataclass(eq=False, slots=True)
class Stream:
    # What the call has yet to send. A Refusal ends it.
    outbox: asyncio.Queue[object] = field(default_factory=asyncio.Queue)
    unsettled: dict[int, Delivery] = field(default_factory=dict)
    # Every stream counts from 1, so a stale tag settles another message, as it may on the real broker.
    tags: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1))


class DurableQueue:
    """A message is a row from its publication until its acknowledgement. Who holds it is known only in memory."""

    def __init__(self, database: Database, queue_id: str, bindings: set[Binding], rules: QueueRules) -> None:
        self.id = queue_id
        self.bindings = bindings
        # Messages that no stream holds.
        self.ready: int = database.value("SELECT count(*) FROM messages WHERE queue = ?", queue_id)
        # Called when a message has left `ready` or the queue.
        self.on_progress: Callable[[], None] = lambda: None
        self._database = database
        self._rules = rules
        self._streams: deque[Stream] = deque()
        self._returned: deque[Message] = deque()
        self._last_taken_id = 0
        # Time for which the platform was off counts neither as age nor as disuse.
        self._opened_at = self._last_used_at = time.time()

    @property
    def length(self) -> int:
        return self.ready + sum(len(stream.unsettled) for stream in self._streams)

    @property
    def unused_seconds(self) -> float:
        return 0 if self._streams else time.time() - self._last_used_at

    def append(self, resource_id: str, body: bytes) -> None:
        with self._database.transaction():
            row = (self._rules.next_id(), self.id, resource_id, body, time.time())
            self._database.run("INSERT INTO messages VALUES (?, ?, ?, ?, ?, 0)", *row)
            self.ready += 1
            self._deliver()
            while self.ready > self._rules.max_length:
                self._give_up(self._take(), DeadLetter.REASON_MAXLEN)

    def attach(self) -> Stream:
        stream = Stream()
        self._streams.append(stream)
        self.settle(stream)
        return stream

    def detach(self, stream: Stream) -> None:
        if stream in self._streams:
            self._streams.remove(stream)
            self._last_used_at = time.time()
            self.settle(stream, nacks=list(stream.unsettled))

    def settle(self, stream: Stream, acks: Iterable[int] = (), nacks: Iterable[int] = ()) -> None:
        with self._database.transaction():
            for tag in acks:
                if delivery := stream.unsettled.pop(tag, None):
                    self._delete(delivery.message)
            for tag in nacks:
                if delivery := stream.unsettled.pop(tag, None):
                    self._requeue(delivery.message)
            self._deliver()
        self.on_progress()

    def end_streams(self, refusal: Refusal, unsettled_since: float | None = None) -> None:
        """End every stream, or those that have held a delivery since before the given time."""
        for stream in list(self._streams):
            sent = (delivery.sent_at for delivery in stream.unsettled.values())
            if unsettled_since is None or any(sent_at < unsettled_since for sent_at in sent):
                self.detach(stream)
                stream.outbox.put_nowait(refusal)

    def purge(self) -> None:
        self._database.run("DELETE FROM messages WHERE queue = ?", self.id)
        self.ready = 0
        self._returned.clear()
        for stream in self._streams:
            stream.unsettled.clear()
        self.on_progress()

    def expire(self) -> None:
        with self._database.transaction():
            while self.ready:
                message = self._take()
                if not self._is_expired(message):
                    self._returned.appendleft(message)
                    self.ready += 1
                    break
                self._give_up(message, DeadLetter.REASON_EXPIRED)
        self.on_progress()

    def _deliver(self) -> None:
        while self.ready and (stream := self._next_stream_with_room()):
            message = self._take()
            if self._is_expired(message):
                self._give_up(message, DeadLetter.REASON_EXPIRED)
                continue
            delivery = Delivery(next(stream.tags), message, time.time())
            stream.unsettled[delivery.tag] = delivery
            stream.outbox.put_nowait(delivery)

    def _next_stream_with_room(self) -> Stream | None:
        for _ in range(len(self._streams)):
            self._streams.rotate(-1)
            if len(self._streams[-1].unsettled) < self._rules.window:
                return self._streams[-1]
        return None

    def _take(self) -> Message:
        self.ready -= 1
        if self._returned:
            return self._returned.popleft()
        row = self._database.run(
            "SELECT id, resource_id, body, enqueued_at, returns FROM messages"
            " WHERE queue = ? AND id > ? ORDER BY id LIMIT 1",
            self.id,
            self._last_taken_id,
        ).fetchone()
        self._last_taken_id = row[0]
        return Message(*row)

    def _requeue(self, message: Message) -> None:
        message.returns += 1
        if message.returns > self._rules.max_returns:
            self._give_up(message, DeadLetter.REASON_DELIVERY_LIMIT)
            return
        self._database.run("UPDATE messages SET returns = ? WHERE id = ?", message.returns, message.id)
        self._returned.append(message)
        self.ready += 1

    def _is_expired(self, message: Message) -> bool:
        return time.time() - max(message.enqueued_at, self._opened_at) > self._rules.max_age_seconds

    def _give_up(self, message: Message, reason: Reason) -> None:
        self._rules.give_up(self.id, message, reason)
        self._delete(message)

    def _delete(self, message: Message) -> None:
        self._database.run("DELETE FROM messages WHERE id = ?", message.id)
