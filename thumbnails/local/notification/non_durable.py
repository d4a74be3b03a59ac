"""A private queue in memory, whose events the server acknowledges by itself."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from thumbnails.local.notification.filters import Binding
from thumbnails.local.notification.limits import Limits
from thumbnails.pb.event_consumer_pb2 import Event


@dataclass(eq=False, slots=True)
class Listener:
    outbox: asyncio.Queue[object] = field(default_factory=asyncio.Queue)
    # With the time at which each was sent.
    unacknowledged: deque[tuple[float, Event]] = field(default_factory=deque)
    silence: asyncio.TimerHandle | None = None


class NonDurableQueue:
    def __init__(self, bindings: set[Binding], limits: Limits, forget: Callable[[], object]) -> None:
        self.bindings = bindings
        self._limits = limits
        self._forget = forget
        self._backlog: deque[Event] = deque(maxlen=limits.queue_length)
        self._listeners: deque[Listener] = deque()
        self._expiry: asyncio.TimerHandle | None = None

    def append(self, event: Event) -> None:
        self._backlog.append(event)
        self._deliver()

    def attach(self) -> Listener:
        if self._expiry:
            self._expiry.cancel()
        listener = Listener()
        self._listeners.append(listener)
        self._deliver()
        return listener

    def detach(self, listener: Listener) -> None:
        """What was sent lately is not acknowledged yet, so a resumed stream gets it again."""
        self._listeners.remove(listener)
        if listener.silence:
            listener.silence.cancel()
        self._backlog.extendleft(event for _, event in reversed(listener.unacknowledged))
        self._deliver()
        if not self._listeners:
            self._expiry = asyncio.get_running_loop().call_later(self._limits.resume_seconds, self._forget)

    def _deliver(self) -> None:
        passed_over = 0
        while self._backlog and passed_over < len(self._listeners):
            listener = self._listeners[0]
            self._listeners.rotate(-1)
            if len(listener.unacknowledged) < self._limits.non_durable_window:
                self._send(listener, self._backlog.popleft())
                passed_over = 0
            else:
                passed_over += 1

    def _send(self, listener: Listener, event: Event) -> None:
        """Like the real server, this acknowledges only on sending or after a silence, so a burst stalls."""
        now, sent = time.monotonic(), listener.unacknowledged
        while sent and now - sent[0][0] >= self._limits.non_durable_ack_seconds:
            sent.popleft()
        sent.append((now, event))
        listener.outbox.put_nowait(event)
        if listener.silence:
            listener.silence.cancel()
        listener.silence = asyncio.get_running_loop().call_later(
            self._limits.non_durable_silence_seconds, self._acknowledge_all, listener
        )

    def _acknowledge_all(self, listener: Listener) -> None:
        listener.unacknowledged.clear()
        self._deliver()
