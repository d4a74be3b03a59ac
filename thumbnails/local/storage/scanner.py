"""Compares the disk with the catalog, and records what differs."""

import asyncio
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from thumbnails.local.database import Database
from thumbnails.local.progress import LEFT_OUT
from thumbnails.local.rpc import Refusal
from thumbnails.local.storage import addresses
from thumbnails.local.storage.addresses import SOURCES, Place
from thumbnails.local.storage.catalog import Catalog
from thumbnails.local.storage.disk import Disk
from thumbnails.telemetry.logs import log

ROOT = Place(SOURCES, "")
# A file that changed more lately than this may still be being written.
SETTLE_SECONDS = 0.2
_SLICE_SECONDS = 0.005


async def in_slices(database: Database, steps: Iterator[None]) -> None:
    """Run a long job on the event loop, a short transaction at a time, so that calls are still answered."""
    while True:
        with database.transaction():
            deadline = time.monotonic() + _SLICE_SECONDS
            if not any(time.monotonic() > deadline for _ in steps):
                return
        # One call takes several turns of the loop, and a bare yield would give it only one.
        await asyncio.sleep(_SLICE_SECONDS / 5)


class Scanner:
    def __init__(self, disk: Disk, catalog: Catalog, look_again: Callable[[Place], None]) -> None:
        self._disk = disk
        self._catalog = catalog
        self._look_again = look_again
        self._warned_of: set[Place] = set()
        # Whether files were missing with their whole file system, and so were kept.
        self.awaits_mount = False

    def scan(self, place: Place, is_urgent: bool = False) -> Iterator[None]:
        """Look at the file there, or at all below the folder there. Yields after each small step."""
        status = None
        with suppress(OSError):
            if root := self._disk.status_of(ROOT):
                self._catalog.root_inode = root.st_ino
            status = self._disk.status_of(place)
        if status and stat.S_ISREG(status.st_mode):
            self._compare(place, status, is_urgent)
        elif status and stat.S_ISDIR(status.st_mode) and not self._disk.is_link(place):
            yield from self._find_changed(place)
        for address, _, volume in self._catalog.files_at(place):
            # A file that cannot be examined is not known to be gone.
            with suppress(OSError):
                known = addresses.parse(address).place
                if not self._disk.file_status_of(known) and not self._is_unmounted(known, volume):
                    self._catalog.found(address, None, is_urgent)
            yield
        yield

    def _find_changed(self, top: Place) -> Iterator[None]:
        folders = [top]
        while folders:
            folder = folders.pop()
            try:
                for place, status in self._disk.children(folder, self._note_link):
                    if not place.is_hidden:
                        if status:
                            self._compare(place, status, is_urgent=False)
                        else:
                            folders.append(place)
                    yield
            except (FileNotFoundError, NotADirectoryError, Refusal):
                continue
            except OSError as error:
                self._warn(folder, error.strerror)

    def _compare(self, place: Place, status: os.stat_result, is_urgent: bool) -> None:
        address = place.address
        if self._catalog.is_current(address, status):
            return
        if 0 <= time.time() - status.st_ctime < SETTLE_SECONDS:
            self._look_again(place)
        else:
            self._catalog.found(address, status, is_urgent)

    def _note_link(self, link: Place) -> None:
        if not link.is_hidden:
            self._warn(link.parent, "links are followed only to files inside the watched folder")

    def _is_unmounted(self, missing: Place, volume: str) -> bool:
        """Is the nearest folder above the file an empty one that belongs to another file system?"""
        folder = missing.parent
        while not (status := self._disk.status_of(folder)) and folder.path:
            folder = folder.parent
        if status and (self._catalog.volume_of(status) == volume or any(self._disk.children(folder))):
            return False
        self.awaits_mount = True
        self._warn(folder, "it looks unmounted, so its thumbnails are kept")
        return True

    def _warn(self, folder: Place, reason: str | None) -> None:
        if folder not in self._warned_of:
            self._warned_of.add(folder)
            log.warning(LEFT_OUT, folder=folder.folder_address, reason=reason)
