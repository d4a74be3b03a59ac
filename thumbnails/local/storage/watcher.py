"""Decides when to look at the disk: on the system's notifications, and now and then in case it missed some."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from thumbnails.local.storage.addresses import Place
from thumbnails.local.storage.catalog import Catalog
from thumbnails.local.storage.disk import Disk
from thumbnails.local.storage.scanner import ROOT, SETTLE_SECONDS, Scanner, in_slices
from thumbnails.telemetry.logs import log

# Network mounts send no notifications, and the kernel drops some in a flood.
_RESCAN_SECONDS = 10
# However large the folder, rescanning takes no more than this share of the time.
_RESCAN_SHARE = 0.02
_MOUNT_CHECK_SECONDS = 1
# A file that has kept changing for this long, such as a log, no longer counts as work under way.
_RESTLESS_SECONDS = 10
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, disk: Disk, catalog: Catalog) -> None:
        self.has_scanned = asyncio.Event()
        self.on_looked: Callable[[], None] = lambda: None
        self._disk = disk
        self._database = catalog.database
        self._scanner = Scanner(disk, catalog, self._look_again)
        self._loop = asyncio.get_running_loop()
        self._observer: BaseObserver | None = None
        # The places to look at next, and those being looked at, with the time since which each has been changing.
        self._changed: dict[Place, float] = {}
        self._in_hand: dict[Place, float] = {}
        self._has_changes = asyncio.Event()

    @property
    def is_idle(self) -> bool:
        restless_since = time.monotonic() - _RESTLESS_SECONDS
        waiting = (since for places in (self._changed, self._in_hand) for since in places.values())
        return self.has_scanned.is_set() and all(since < restless_since for since in waiting)

    async def run(self) -> None:
        await asyncio.gather(self._rescan(), self._look_at_changes())

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        """On the observer's thread. A moved folder is scanned whole, so its made-up events for each file are noise."""
        for path in () if event.is_synthetic else (event.src_path, event.dest_path):
            place = self._disk.place_of(os.fsdecode(path))
            if place and not place.is_hidden and not self._loop.is_closed():
                self._loop.call_soon_threadsafe(self._look_again, place)

    async def _rescan(self) -> None:
        while True:
            started = time.monotonic()
            await asyncio.to_thread(self._watch_afresh)
            self._scanner.awaits_mount = False
            await in_slices(self._database, self._scanner.scan(ROOT))
            self.has_scanned.set()
            self.on_looked()
            interval = _MOUNT_CHECK_SECONDS if self._scanner.awaits_mount else _RESCAN_SECONDS
            await asyncio.sleep(max(interval, (time.monotonic() - started) / _RESCAN_SHARE))

    def _watch_afresh(self) -> None:
        """A watch does not outlive its folder's mount. The scan that follows covers the gap."""
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None
        observer = Observer()
        try:
            observer.schedule(self, self._disk.path_of(ROOT), recursive=True, event_filter=_CHANGES)
            observer.start()
            self._observer = observer
        except OSError as error:
            log.info("No notifications for the folder; rescans will find its changes", reason=error.strerror)

    def _look_again(self, place: Place) -> None:
        self._changed.setdefault(place, self._in_hand.get(place, time.monotonic()))
        self._has_changes.set()

    async def _look_at_changes(self) -> None:
        while True:
            await self._has_changes.wait()
            self._has_changes.clear()
            self._in_hand, self._changed = self._changed, {}
            # Also lets an editor finish a save by renames, which would otherwise look like a deletion.
            await asyncio.sleep(SETTLE_SECONDS)
            await in_slices(self._database, self._scan_in_hand())
            self._in_hand = {}
            self.on_looked()

    def _scan_in_hand(self) -> Iterator[None]:
        for place in self._in_hand:
            yield from self._scanner.scan(place, is_urgent=True)
