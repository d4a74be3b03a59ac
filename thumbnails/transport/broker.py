"""The Kombu transport. Importing this module registers `notification://` URLs."""

import selectors
import socket
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

from amqp.exceptions import RecoverableConnectionError
from celery import signals
from kombu.transport import TRANSPORT_ALIASES, virtual

from thumbnails.transport.channel import Channel
from thumbnails.transport.feeds import Feed, NotYet
from thumbnails.transport.link import SCHEME, Link
from thumbnails.transport.policy import Policy


class Transport(virtual.Transport):  # type: ignore[misc]
    """Threads fill the feeds and write to a socket, on which the event loop or `drain_events` waits.

    Streams are reopened inside the feeds. A connection error would make Celery flush its pool.
    """

    Channel = Channel
    can_parse_url = True
    driver_type = driver_name = SCHEME
    implements = virtual.Transport.implements.extend(
        asynchronous=True, exchange_type=frozenset({"direct", "topic", "fanout"})
    )
    recoverable_connection_errors = (RecoverableConnectionError,)

    def __init__(self, client: Any, **options: Any) -> None:
        super().__init__(client, **options)
        self.options: dict[str, Any] = client.transport_options
        self.has_inspection = bool(self.options.get("inspection"))
        # By queue name. A queue with no feed here is consumed as a queue of Celery's own messages.
        self.feeds: dict[str, Feed] = {}
        self.task_feeds: list[Feed] = []
        self._hub: Any = None
        self._alarm: Any = None
        self._look_again_in: float | None = None

    @cached_property
    def link(self) -> Link:
        return Link.shared(self.client.hostname, self.options)

    @cached_property
    def policy(self) -> Policy:
        return Policy(
            redelivery_delay_seconds=self.options.get("redelivery_delay_seconds", 60),
            settle_timeout_seconds=self.options.get("settle_timeout_seconds", 300),
            attach_when_denied=True,
        )

    def establish_connection(self) -> Any:
        self._doorbell, self._button = socket.socketpair()
        self._doorbell.setblocking(False)
        self._button.setblocking(False)
        return super().establish_connection()

    def close_connection(self, connection: Any) -> None:
        super().close_connection(connection)
        for feed in [*self.feeds.values(), *self.task_feeds]:
            feed.close()
        if self._hub:
            self._hub.remove(self._doorbell)
        self._doorbell.close()
        self._button.close()

    def wake(self) -> None:
        """Safe from any thread. A full socket has woken the reader already, and a closed one has no reader."""
        with suppress(OSError):
            self._button.send(b"!")

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        self._hub = loop
        loop.add_reader(self._doorbell, self._on_doorbell)

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        deadline = float("inf") if timeout is None else time.monotonic() + timeout
        while not self._deliver_one():
            if (remaining := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            with selectors.DefaultSelector() as selector:
                selector.register(self._doorbell, selectors.EVENT_READ)
                selector.select(min(remaining, self._look_again_in or 60))
            self._quieten()

    def _on_doorbell(self) -> None:
        self._quieten()
        if self._deliver_one():
            # One a turn, so that the loop's other work is never kept waiting.
            self.wake()
        elif self._look_again_in is not None:
            if self._alarm:
                self._alarm.cancel()
            self._alarm = self._hub.call_later(self._look_again_in, self.wake)

    def _quieten(self) -> None:
        with suppress(BlockingIOError):
            self._doorbell.recv(4096)

    def _deliver_one(self) -> bool:
        self._look_again_in = None
        for channel in self.channels:
            for tag, (feed, deliver) in (
                list(channel.subscribers.items()) if channel.qos.can_consume() else ()
            ):
                taken = feed.take()
                if isinstance(taken, NotYet):
                    self._look_again_in = min(taken.seconds, self._look_again_in or taken.seconds)
                elif taken:
                    # To the back of the line, so that a busy queue does not starve the others.
                    channel.subscribers[tag] = channel.subscribers.pop(tag)
                    deliver(taken)
                    return True
        return False


def _spawn_children(sender: Any, **_: Any) -> None:
    """gRPC hangs in a process that was forked from one that uses it."""
    if isinstance(sender.app.connection_for_read().transport, Transport):
        sender.pool_start_method = "spawn"


TRANSPORT_ALIASES[SCHEME] = f"{__name__}:Transport"
signals.worker_init.connect(_spawn_children)
