"""The last known version of each source, by which a change on disk is told from no change."""

import os
from collections.abc import Callable, Iterator

from thumbnails.local.database import Database
from thumbnails.local.storage.addresses import SOURCES, Place
from thumbnails.local.storage.announcer import Announcer
from thumbnails.local.storage.disk import etag_of


class Catalog:
    """Hidden files are left out, and so are the thumbnails, which change only through the API."""

    def __init__(self, database: Database, announcer: Announcer) -> None:
        self.database = database
        # Told the address and the new etag, or None for a deletion, in the same transaction.
        self.on_change: Callable[[str, str | None], None] = lambda address, etag: None
        self._announcer = announcer
        # Which folder the root is just now. With the device number, it tells a lost mount from an emptied folder.
        self.root_inode = 0

    def etag_at(self, address: str) -> str | None:
        etag: str | None = self.database.value("SELECT etag FROM files WHERE address = ?", address)
        return etag

    def volume_of(self, status: os.stat_result) -> str:
        return f"{status.st_dev}:{self.root_inode}"

    def is_current(self, address: str, status: os.stat_result) -> bool:
        row = self.database.run("SELECT etag, volume FROM files WHERE address = ?", address).fetchone()
        if row is None or row[0] != etag_of(status):
            return False
        # Device numbers can change at a reboot.
        if row[1] != (volume := self.volume_of(status)):
            self.database.run("UPDATE files SET volume = ? WHERE address = ?", volume, address)
        return True

    def files_at(self, place: Place) -> Iterator[tuple[str, str, str]]:
        """Address, etag and volume of the file there or the files below. No query stays open between them."""
        select = "SELECT address, etag, volume FROM files WHERE"
        yield from self.database.run(f"{select} address = ?", place.address).fetchall()
        after, end = place.folder_address, f"{place.folder_address}\x7f"
        query = f"{select} address > ? AND address < ? ORDER BY address LIMIT 500"
        while rows := self.database.run(query, after, end).fetchall():
            yield from rows
            after = rows[-1][0]

    def written(self, place: Place, status: os.stat_result | None) -> None:
        """A client wrote or deleted the file. Its event goes out at once."""
        if place.root == SOURCES and not place.is_hidden:
            self._record(place.address, status)
        self._announcer.announce(place.address, etag_of(status) if status else None)

    def found(self, address: str, status: os.stat_result | None, is_urgent: bool) -> None:
        """Another program changed or deleted the file. Its event waits its turn."""
        self._announcer.announce_later(address, is_deletion=status is None, is_urgent=is_urgent)
        self._record(address, status)

    def _record(self, address: str, status: os.stat_result | None) -> None:
        etag = etag_of(status) if status else None
        if status:
            self.database.run("REPLACE INTO files VALUES (?, ?, ?)", address, etag, self.volume_of(status))
        else:
            self.database.run("DELETE FROM files WHERE address = ?", address)
        self.on_change(address, etag)
