"""Storage events: those that go out at once, and those that wait their turn."""

import asyncio
import time
from collections.abc import Callable

from thumbnails.domain.events import STORAGE_CREATED, STORAGE_DELETED
from thumbnails.local.notification.broker import Broker
from thumbnails.local.storage.addresses import identity_of
from thumbnails.pb.event_consumer_pb2 import Event

_PRINCIPAL = "storage"
_BATCH = 200


class Announcer:
    def __init__(self, broker: Broker) -> None:
        # How many events may go out now, given whether they are deletions. Call `wake` when it has grown.
        self.room: Callable[[bool], int] = lambda is_deletion: _BATCH
        self._broker = broker
        self._database = broker.database
        self._is_awake = False

    @property
    def is_idle(self) -> bool:
        return self._database.value("SELECT 1 FROM announcements LIMIT 1") is None

    def announce(self, address: str, etag: str | None) -> None:
        """Without an etag, the file was deleted."""
        event = Event(event_type=STORAGE_CREATED if etag else STORAGE_DELETED, principal_identity=_PRINCIPAL)
        event.occurred_at.GetCurrentTime()
        event.message.update({"resource_address": address, "sequencer": f"{time.time_ns():016X}"})
        if etag:
            event.message["resource_identity"] = identity_of(address, etag)
        with self._database.transaction():
            self._database.run("DELETE FROM announcements WHERE address = ?", address)
            self._broker.publish(event, address)

    def announce_later(self, address: str, *, is_deletion: bool = False, is_urgent: bool = False) -> None:
        """Urgent ones go newest first, and before the others, which go in order."""
        turn = -time.time_ns() if is_urgent else time.time_ns()
        self._database.run("REPLACE INTO announcements VALUES (?, ?, ?)", address, is_deletion, turn)
        self.wake()

    def wake(self) -> None:
        if not self._is_awake:
            self._is_awake = True
            asyncio.get_running_loop().call_soon(self._announce_some)

    def _announce_some(self) -> None:
        self._is_awake = False
        for is_deletion in (True, False):
            if (room := min(self.room(is_deletion), _BATCH)) <= 0:
                continue
            due = self._database.run(
                "SELECT address, etag FROM announcements LEFT JOIN files USING (address)"
                " WHERE is_deletion = ? ORDER BY turn LIMIT ?",
                is_deletion,
                room,
            ).fetchall()
            if due:
                with self._database.transaction():
                    for address, etag in due:
                        self.announce(address, etag)
                self.wake()
