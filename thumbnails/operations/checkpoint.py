"""A backfill's list of files and its place in it. It is on disk, so memory stays flat however long it is."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

# SQLite's mark for whose file this is.
_APPLICATION_ID = int.from_bytes(b"thb1")
_SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {_APPLICATION_ID};
    CREATE TABLE job (description TEXT NOT NULL);
    CREATE TABLE files (id INTEGER PRIMARY KEY, address TEXT NOT NULL UNIQUE, is_done INTEGER NOT NULL DEFAULT 0);
    COMMIT;
"""


class CheckpointError(Exception):
    """The file cannot serve as this backfill's checkpoint."""


class Checkpoint:
    """With no path it lives in a temporary file, which SQLite removes."""

    def __init__(self, path: Path | None, job: str) -> None:
        try:
            self._database = sqlite3.connect(path or "", timeout=0)
            self._claim(job)
        except (sqlite3.Error, CheckpointError) as error:
            raise CheckpointError(f"cannot use {path} as the checkpoint: {error}") from None

    def add(self, addresses: Iterable[str]) -> None:
        """Files that are already there keep their state."""
        rows = ((address,) for address in addresses)
        while page := list(islice(rows, 10_000)):
            with self._database:
                self._database.executemany("INSERT OR IGNORE INTO files (address) VALUES (?)", page)

    def count(self, *, is_done: bool) -> int:
        return int(
            self._database.execute("SELECT count(*) FROM files WHERE is_done = ?", [is_done]).fetchone()[0]
        )

    def pending(self, page_size: int) -> Iterator[list[str]]:
        query, last = "SELECT id, address FROM files WHERE id > ? AND NOT is_done ORDER BY id LIMIT ?", 0
        while rows := self._database.execute(query, (last, page_size)).fetchall():
            last = rows[-1][0]
            yield [address for _, address in rows]

    def mark_done(self, address: str) -> None:
        self._database.execute("UPDATE files SET is_done = 1 WHERE address = ?", [address])

    def save(self) -> None:
        self._database.commit()

    def close(self) -> None:
        self.save()
        self._database.close()

    def _claim(self, job: str) -> None:
        database = self._database
        # The lock is kept until we end, so two backfills never share a file.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.executescript(_SCHEMA)
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise CheckpointError("it is some other database")
        with database:
            database.execute("INSERT INTO job SELECT ? WHERE NOT EXISTS (SELECT 1 FROM job)", [job])
        if database.execute("SELECT description FROM job").fetchone()[0] != job:
            raise CheckpointError(
                "it was made with another prefix, other options or other thumbnail settings"
            )
