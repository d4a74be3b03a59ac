"""Decides when to look at the disk: on the system's notifications, and now and then in case it missed some."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator

import watchfiles

from thumbnails.local.storage.addresses import Place
from thumbnails.local.storage.catalog import Catalog
from thumbnails.local.storage.disk import Disk
from thumbnails.local.storage.scanner import ROOT, SETTLE_SECONDS, Scanner, in_slices
from thumbnails.telemetry.logs import log

# Network mounts send no notifications, and the kernel drops some in a flood.
_RESCAN_SECONDS = 10
_BLIND_RESCAN_SECONDS = 1
# However large the folder, rescanning takes no more than this share of the time.
_RESCAN_SHARE = 0.02
# A file that has kept changing for this long, such as a log, no longer counts as work under way.
_RESTLESS_SECONDS = 10


class Watcher:
    def __init__(self, disk: Disk, catalog: Catalog) -> None:
        self.has_scanned = asyncio.Event()
        self.on_looked: Callable[[], None] = lambda: None
        self._disk = disk
        self._database = catalog.database
        self._scanner = Scanner(disk, catalog, self._look_again)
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
        await asyncio.gather(self._watch_and_rescan(), self._look_at_changes())

    async def _watch_and_rescan(self) -> None:
        """Each round watches afresh, since a watch does not outlive its folder's mount."""
        while True:
            stop = asyncio.Event()
            watching = asyncio.create_task(self._watch(stop))
            try:
                # The watch is set up in the task's first step, so nothing falls between it and the scan.
                started = time.monotonic()
                await asyncio.sleep(0)
                self._scanner.awaits_mount = False
                await in_slices(self._database, self._scanner.scan(ROOT))
                self.has_scanned.set()
                self.on_looked()
                scan_seconds = time.monotonic() - started
                await asyncio.sleep(max(_BLIND_RESCAN_SECONDS, scan_seconds))
                if not self._scanner.awaits_mount:
                    await asyncio.wait([watching], timeout=max(_RESCAN_SECONDS, scan_seconds / _RESCAN_SHARE))
            finally:
                stop.set()
                await watching

    async def _watch(self, stop: asyncio.Event) -> None:
        try:
            async for changes in watchfiles.awatch(
                self._disk.path_of(ROOT),
                watch_filter=None,
                debounce=200,
                stop_event=stop,
                ignore_permission_denied=True,
            ):
                self._note({path for _, path in changes})
        except (OSError, RuntimeError, UnicodeError) as error:
            # The system's watches ran out, or a name is not UTF-8. Rescans take over.
            log.debug("The folder is not being watched", reason=str(error))

    def _note(self, paths: set[str]) -> None:
        for path in paths:
            # A folder that a link also leads to may be reported under the link's name.
            folder, name = os.path.split(path)
            place = self._disk.place_of(os.path.join(os.path.realpath(folder), name))
            if place and not place.is_hidden:
                self._look_again(place)

    def _look_again(self, place: Place) -> None:
        self._changed.setdefault(place, self._in_hand.get(place, time.monotonic()))
        self._has_changes.set()

    async def _look_at_changes(self) -> None:
        while True:
            await self._has_changes.wait()
            # Also lets an editor finish a save by renames, which would otherwise look like a deletion.
            await asyncio.sleep(SETTLE_SECONDS)
            self._has_changes.clear()
            self._in_hand, self._changed = self._changed, {}
            await in_slices(self._database, self._scan_in_hand())
            self._in_hand = {}
            self.on_looked()

    def _scan_in_hand(self) -> Iterator[None]:
        for place in self._in_hand:
            yield from self._scanner.scan(place, is_urgent=True)
