"""What became of each source. The platform writes the status, and `thumbnails local` the reason for a failure."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum

from thumbnails.local.database import Database


class Status(StrEnum):
    PENDING = "pending"
    MADE = "made"
    SKIPPED = "skipped"
    FAILED = "failed"
    # Must be announced again, whatever thumbnails it has.
    OUTDATED = "outdated"


class Outcomes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self) -> Counter[str]:
        return Counter(dict(self._database.run("SELECT status, count(*) FROM outcomes GROUP BY status")))

    def status_of(self, address: str) -> Status | None:
        status = self._database.value("SELECT status FROM outcomes WHERE address = ?", address)
        return Status(status) if status else None

    def has_failed_for_good(self, address: str) -> bool:
        query = "SELECT is_final FROM outcomes WHERE address = ? AND status = ?"
        return bool(self._database.value(query, address, Status.FAILED))

    def having(self, status: Status) -> Iterator[tuple[str, str]]:
        """Each address, with its reason if it failed."""
        query = (
            "SELECT address, reason FROM outcomes WHERE status = ? AND address > ? ORDER BY address LIMIT 500"
        )
        after = ""
        while rows := self._database.run(query, status, after).fetchall():
            yield from rows
            after = rows[-1][0]

    def set(self, address: str, status: Status | None) -> None:
        if status is None:
            self._database.run("DELETE FROM outcomes WHERE address = ?", address)
        elif status is Status.FAILED:
            self._database.run("UPDATE outcomes SET status = ? WHERE address = ?", status, address)
        else:
            self._database.run("REPLACE INTO outcomes VALUES (?, ?, '', 0)", address, status)

    def explain(self, address: str, reason: str, is_final: bool) -> None:
        """A final reason is one that another try would only repeat. No passing trouble replaces it."""
        statement = "UPDATE outcomes SET reason = ?, is_final = ? WHERE address = ? AND is_final <= ?"
        self._database.run(statement, reason, is_final, address, is_final)

    def outdate(self, *statuses: Status) -> None:
        for status in statuses:
            self._database.run("UPDATE outcomes SET status = ? WHERE status = ?", Status.OUTDATED, status)
