"""The platform's one SQLite file. A change to its tables needs a new state folder format."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from thumbnails.telemetry.logs import log

_SCHEMA = """
PRAGMA journal_mode = WAL;
-- With WAL, a commit then survives the death of the process at no cost of a disk flush.
PRAGMA synchronous = NORMAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS metadata (
    uri TEXT, namespace TEXT, key TEXT, value BLOB NOT NULL, etag TEXT NOT NULL,
    PRIMARY KEY (uri, namespace, key)
);
CREATE TABLE IF NOT EXISTS queues (id TEXT PRIMARY KEY, bindings TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY, queue TEXT NOT NULL, resource_id TEXT NOT NULL, body BLOB NOT NULL,
    enqueued_at REAL NOT NULL, returns INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS messages_by_queue ON messages (queue);
CREATE TABLE IF NOT EXISTS files (
    address TEXT PRIMARY KEY, etag TEXT NOT NULL, volume TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS announcements (
    address TEXT PRIMARY KEY, is_deletion INTEGER NOT NULL, turn INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS announcements_in_turn ON announcements (is_deletion, turn);
CREATE TABLE IF NOT EXISTS outcomes (
    address TEXT PRIMARY KEY, status TEXT NOT NULL, reason TEXT NOT NULL, is_final INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS outcomes_by_status ON outcomes (status);
CREATE TABLE IF NOT EXISTS last_run (plan TEXT NOT NULL);
COMMIT;
"""


class Database:
    """One connection, for one thread. Never await inside a transaction."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, isolation_level=None, timeout=60)
        self._connection.executescript(_SCHEMA)

    def run(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, parameters)

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.run(query, *parameters).fetchone()
        return row[0] if row else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Joins the transaction that is open, if any. Check a request before entering: nothing rolls back."""
        if self._connection.in_transaction:
            yield
            return
        try:
            self.run("BEGIN IMMEDIATE")
            try:
                yield
            finally:
                self.run("COMMIT")
        except sqlite3.Error as error:
            # The queues in memory may now differ from the file. The next start rebuilds them from it.
            log.error("Cannot write to the state folder", reason=str(error))
            os._exit(1)

    def close(self) -> None:
        self._connection.close()
