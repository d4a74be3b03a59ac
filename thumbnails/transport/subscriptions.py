"""Receiving broadcasts, over non-durable streams."""

import threading
import uuid
from collections import deque
from collections.abc import Callable, Collection
from typing import Any

import grpc

from thumbnails.clients.notifications import OutgoingEvent, filter_groups
from thumbnails.clients.rpc import CALL_ERRORS, CallError, Code, RpcFailure, authorization
from thumbnails.domain.events import Queue
from thumbnails.domain.structs import from_struct
from thumbnails.pb.event_consumer_pb2 import ConsumeNonDurableEventsRequest, Event, FilterGroup
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub
from thumbnails.telemetry.logs import log
from thumbnails.transport.broadcasts import LANES, Broadcast, unpack
from thumbnails.transport.feeds import Envelope, Feed, Parcel
from thumbnails.transport.link import Link
from thumbnails.transport.policy import Backoff

_MAX_WAITING_ENVELOPES = 10_000
_OPEN_TIMEOUT_SECONDS = 10
_BACKOFF = Backoff(base_seconds=1, max_seconds=30, exponent_cap=5)


class _Listener:
    """Keeps one stream open on a thread of its own. What is published while it is down is missed."""

    def __init__(
        self,
        link: Link,
        filters: list[FilterGroup],
        on_event: Callable[[Event], None],
        on_open: Callable[[], None] = lambda: None,
    ) -> None:
        self._identity, self._stub = link.identity, EventConsumerServiceStub(link.consumer_channel)
        self._filters, self._on_event, self._on_open = filters, on_event, on_open
        self._closed, self._has_tried = threading.Event(), threading.Event()
        self._call: Any = None
        self._failures = 0
        self._error: CallError | None = RpcFailure(Code.DEADLINE_EXCEEDED, "the stream did not open")
        threading.Thread(target=self._keep_listening, name="subscription", daemon=True).start()

    def wait_until_open(self) -> None:
        self._has_tried.wait(_OPEN_TIMEOUT_SECONDS)
        if self._error:
            raise self._error

    def close(self) -> None:
        self._closed.set()
        if self._call:
            self._call.cancel()

    def _keep_listening(self) -> None:
        while not self._closed.is_set():
            try:
                self._listen()
            except CALL_ERRORS as error:
                self._error = error
            self._has_tried.set()
            if not self._closed.is_set():
                log.warning("An inspection stream ended; it will be reopened", reason=str(self._error))
            self._closed.wait(_BACKOFF.delay(self._failures))
            self._failures += 1

    def _listen(self) -> None:
        token, ended = self._identity.token(), threading.Event()

        def requests() -> Any:
            yield ConsumeNonDurableEventsRequest(filter_groups=self._filters)
            ended.wait()

        self._call = self._stub.ConsumeNonDurableEvents(requests(), metadata=(authorization(token),))
        try:
            # The first response comes when the filters are bound.
            for number, response in enumerate(self._call):
                if self._closed.is_set():
                    break
                if number == 0:
                    self._on_open()
                    self._error, self._failures = None, 0
                    self._has_tried.set()
                for event in response.events:
                    self._on_event(event)
        except grpc.RpcError as error:
            if error.code() is Code.UNAUTHENTICATED:
                self._identity.refresh(token)
            raise RpcFailure(error.code(), (error.details() or "").replace(token, "[token]")) from None
        finally:
            ended.set()
            self._call.cancel()


class Subscription(Feed):
    """Listens from the moment that it is made: a command is published before its reply queue is consumed."""

    def __init__(self, link: Link, kind: Broadcast) -> None:
        self._link, self._kind = link, kind
        self._waiting: deque[Envelope] = deque(maxlen=_MAX_WAITING_ENVELOPES)
        self._wake: Callable[[], None] = lambda: None
        self._listeners: list[_Listener] = []

    def start(self, wake: Callable[[], None]) -> None:
        self._wake = wake

    def take(self) -> Parcel | None:
        return Parcel(self._waiting.popleft()) if self._waiting else None

    def close(self) -> None:
        for listener in self._listeners:
            listener.close()

    def _filters(self, kind: Broadcast, routing_key: str = "", lane: int = 0) -> list[FilterGroup]:
        return filter_groups(Queue("", (kind,), (kind.resource(self._link, routing_key, lane),)))

    def _accept(self, event: Event) -> None:
        if event.event_type == self._kind:
            self._waiting.extend(unpack(from_struct(event.message)))
            self._wake()


class FromWorkers(Subscription):
    """Replies or monitoring events. Raises if the streams cannot be opened."""

    def __init__(self, link: Link, kind: Broadcast, routing_key: str) -> None:
        super().__init__(link, kind)
        self._listeners = [
            _Listener(link, self._filters(kind, routing_key, lane), self._accept) for lane in range(LANES)
        ]
        try:
            for listener in self._listeners:
                listener.wait_until_open()
        except CALL_ERRORS:
            self.close()
            raise


class Commands(Subscription):
    """A worker's commands, from the allowed principals only. With none given, that is the worker's own.

    The server decides which claim of a token names its principal. So we learn ours from the server: we send
    ourselves an event at an address that nobody can guess, and see whose name it arrives under.
    """

    def __init__(self, link: Link, allowed_principals: Collection[str]) -> None:
        super().__init__(link, Broadcast.COMMAND)
        self._allowed = frozenset(allowed_principals)
        self._publisher, self._own_address = link.publisher, uuid.uuid4().hex
        filters = self._filters(Broadcast.COMMAND) + self._filters(Broadcast.REPLY, self._own_address)
        self._listeners = [_Listener(link, filters, self._check, on_open=self._ask_who_we_are)]

    def _ask_who_we_are(self) -> None:
        if not self._allowed:
            resource = Broadcast.REPLY.resource(self._link, self._own_address, lane=0)
            self._publisher.publish(OutgoingEvent(Broadcast.REPLY, resource, {"echo": self._own_address}))
        else:
            self._announce()

    def _check(self, event: Event) -> None:
        if event.event_type == Broadcast.REPLY:
            if not self._allowed and from_struct(event.message).get("echo") == self._own_address:
                self._allowed = frozenset({event.principal_identity})
                self._announce()
        elif event.principal_identity in self._allowed:
            self._accept(event)
        else:
            log.warning(
                "Ignoring a command from a principal that is not allowed", principal=event.principal_identity
            )

    def _announce(self) -> None:
        log.info("Answering inspection commands", principals=sorted(self._allowed))
