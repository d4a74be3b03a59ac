"""Celery's control commands, their replies and its monitoring events: what they look like, and sending them."""

import base64
import json
import random
import threading
import time
import zlib
from collections import defaultdict
from enum import StrEnum
from functools import cache
from typing import Any, Self
from urllib.parse import quote

from thumbnails.clients.notifications import OutgoingEvent
from thumbnails.clients.rpc import CALL_ERRORS
from thumbnails.telemetry.logs import log
from thumbnails.transport.feeds import Envelope
from thumbnails.transport.link import MAX_MESSAGE_BYTES, BrokerError, Link, message_bytes

# A non-durable stream may stall once 15 events arrive within 2 s. So workers spread what they send over
# several streams, and pack their monitoring events into one event every 2 s.
LANES = 4
_PACKING_SECONDS = 2.0
_MAX_BUFFERED_BYTES = 512 * 1024
_REST_AFTER_FAILURE_SECONDS = 5.0


class Broadcast(StrEnum):
    """The event types. Each needs a publish grant of its own."""

    COMMAND = "celery.command"
    REPLY = "celery.reply"
    MONITORING = "celery.monitoring"

    @classmethod
    def on(cls, exchange: str) -> Self | None:
        if exchange.endswith(".pidbox"):
            return cls(cls.REPLY if exchange.startswith("reply.") else cls.COMMAND)
        return cls(cls.MONITORING) if exchange == "celeryev" else None

    def resource(self, link: Link, routing_key: str, lane: int) -> str:
        """Only a reply has an addressee."""
        parts = [link.namespace, str(lane), *([routing_key] if self is Broadcast.REPLY else [])]
        return "/".join(quote(part, safe="") for part in parts)


def pack(envelopes: list[str]) -> list[dict[str, str]]:
    """Envelopes, each already JSON, as few messages as will fit. One that cannot fit is left out."""
    packed = zlib.compress(f"[{','.join(envelopes)}]".encode(), level=1)
    message = {"envelopes": base64.b64encode(packed).decode()}
    if message_bytes(message) <= MAX_MESSAGE_BYTES:
        return [message]
    half = len(envelopes) // 2
    return pack(envelopes[:half]) + pack(envelopes[half:]) if half else []


def unpack(message: dict[str, Any]) -> list[Envelope]:
    try:
        text = zlib.decompressobj().decompress(
            base64.b64decode(message["envelopes"]), 2 * _MAX_BUFFERED_BYTES
        )
        return [envelope for envelope in json.loads(text) if isinstance(envelope, dict)]
    except (KeyError, TypeError, ValueError, RecursionError, zlib.error):
        return []


def send(link: Link, kind: Broadcast, routing_key: str, envelope: Envelope) -> None:
    """A command is published now, for whoever waits on it. The rest comes from workers, which must not wait."""
    text = json.dumps(envelope, default=str)
    if kind is not Broadcast.COMMAND:
        return _outbox_of(link).put(kind, routing_key, text)
    if not (messages := pack([text])):
        raise BrokerError(f"the command is over the broker's limit of {MAX_MESSAGE_BYTES} bytes")
    return link.publisher.publish(OutgoingEvent(kind, kind.resource(link, "", lane=0), messages[0]))


class _Outbox:
    """Bounded. What does not fit, or cannot be published, is dropped."""

    def __init__(self, link: Link) -> None:
        self._link, self._publisher = link, link.publisher
        self._lane = random.randrange(LANES)
        self._lock = threading.Lock()
        self._has_reply = threading.Event()
        self._pending: dict[Broadcast, list[tuple[str, str]]] = defaultdict(list)
        self._pending_bytes: dict[Broadcast, int] = defaultdict(int)
        self._resting_until: dict[Broadcast, float] = defaultdict(float)
        threading.Thread(target=self._keep_sending, name="broadcasts", daemon=True).start()

    def put(self, kind: Broadcast, routing_key: str, text: str) -> None:
        with self._lock:
            if self._pending_bytes[kind] + len(text) <= _MAX_BUFFERED_BYTES:
                self._pending_bytes[kind] += len(text)
                self._pending[kind].append((routing_key if kind is Broadcast.REPLY else "", text))
        if kind is Broadcast.REPLY:
            self._has_reply.set()

    def _keep_sending(self) -> None:
        monitoring_due = time.monotonic()
        while True:
            self._has_reply.wait(monitoring_due - time.monotonic())
            self._has_reply.clear()
            self._flush(Broadcast.REPLY)
            if time.monotonic() >= monitoring_due:
                self._flush(Broadcast.MONITORING)
                monitoring_due = time.monotonic() + _PACKING_SECONDS

    def _flush(self, kind: Broadcast) -> None:
        with self._lock:
            pending = self._pending.pop(kind, [])
            self._pending_bytes[kind] = 0
        if time.monotonic() < self._resting_until[kind]:
            return
        by_resource = defaultdict(list)
        for routing_key, text in pending:
            by_resource[kind.resource(self._link, routing_key, self._lane)].append(text)
        try:
            for resource, envelopes in by_resource.items():
                for message in pack(envelopes):
                    self._publisher.publish(OutgoingEvent(kind, resource, message))
        except CALL_ERRORS as error:
            self._resting_until[kind] = time.monotonic() + _REST_AFTER_FAILURE_SECONDS
            log.warning("Dropping inspection messages", event_type=kind.value, reason=str(error))


_outbox_of = cache(_Outbox)
