"""Removing thumbnails: their files, then both sides of their metadata.

Entries go last, so that whatever a failure leaves behind can still be found by the retry.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from thumbnails.clients.metadata import Removal
from thumbnails.clients.rpc import Code, RpcFailure, means_outage
from thumbnails.domain import address
from thumbnails.domain.association import THUMBNAIL_SIDE_KEY, TargetType
from thumbnails.domain.entries import Entry
from thumbnails.domain.generated import Generated
from thumbnails.service.announce import Announcer
from thumbnails.service.metrics import SWEPT_BLOBS, SWEPT_ENTRIES
from thumbnails.service.store import Store
from thumbnails.telemetry.logs import log


@dataclass(frozen=True, slots=True)
class _Tally:
    removed: list[Entry]
    failures: list[RpcFailure]

    def raise_if_worth_retrying(self) -> None:
        for failure in self.failures:
            if failure.code is not Code.INVALID_ARGUMENT or "duplicate batch entry" not in failure.details:
                raise failure


@dataclass(frozen=True, slots=True)
class Sweeper:
    announcer: Announcer

    def sweep(
        self, store: Store, target: str, entries: Sequence[Entry], generated: Sequence[Generated]
    ) -> None:
        """Remove all that is recorded on a deleted target. Of the files, only the generated ones go."""
        _delete_blobs(store, generated)
        usable = [entry for entry in entries if entry.thumbnail.address]
        for entry in entries:
            if not entry.thumbnail.address:
                log.error("MalformedEntry: it names no thumbnail", target=target, key=entry.key)
        tally = self._remove(store, target, usable)
        ours = {one.location for one in generated}
        left = {entry.thumbnail.address for entry in tally.removed if _location(entry) not in ours}
        for blob in left:
            log.info(
                f"Disassociate sweep: leaving '{blob}' in storage — no template renders it for this source, "
                "so it is treated as caller-owned. Metadata was still removed."
            )
        SWEPT_BLOBS.add("caller_owned", len(left))
        SWEPT_ENTRIES.add("failed", len(entries) - len(usable))
        failed = len(tally.failures) + len(entries) - len(usable)
        (log.error if failed else log.info)(
            f"[OK] Disassociate sweep on {target} complete: {len(tally.removed)} succeeded, {failed} failed, "
            f"{len(left)} blobs left as caller-owned."
        )
        tally.raise_if_worth_retrying()

    def retire(self, store: Store, target: str, old: Sequence[Generated], in_use: Collection[bytes]) -> bool:
        """Remove outdated thumbnails, sparing the files at these locations. True if any file was deleted."""
        unused = [one for one in old if one.location not in in_use]
        _delete_blobs(store, unused)
        self._remove(store, target, [one.entry for one in old if one.entry], in_use).raise_if_worth_retrying()
        return bool(unused)

    def forget(self, store: Store, target: str, entries: Sequence[Entry]) -> None:
        """Remove target-side entries whose thumbnail somebody else has deleted."""
        self._remove_target_sides(store, target, entries).raise_if_worth_retrying()

    def _remove(
        self, store: Store, target: str, entries: Sequence[Entry], in_use: Collection[bytes] = ()
    ) -> _Tally:
        # Storage refuses a batch that names one object twice, however it is spelled.
        thumbnails = {
            _object(entry): entry.thumbnail.address for entry in entries if _location(entry) not in in_use
        }
        results = store.metadata.delete_many(
            [Removal(blob, THUMBNAIL_SIDE_KEY) for blob in thumbnails.values()]
        )
        failed = {name: failure for name, failure in zip(thumbnails, results, strict=True) if failure}
        cleared = [entry for entry in entries if _object(entry) not in failed]
        tally = self._remove_target_sides(store, target, cleared, in_use)
        held_back = [failed[name] for entry in entries if (name := _object(entry)) in failed]
        SWEPT_ENTRIES.add("failed", len(held_back))
        return _Tally(tally.removed, held_back + tally.failures)

    def _remove_target_sides(
        self, store: Store, target: str, entries: Sequence[Entry], in_use: Collection[bytes] = ()
    ) -> _Tally:
        results = store.metadata.delete_many([Removal(target, entry.key, entry.etag) for entry in entries])
        tally = _Tally([], [])
        for entry, failure in zip(entries, results, strict=True):
            if failure is None:
                tally.removed.append(entry)
                # A thumbnail that was only rewritten is still associated.
                if _location(entry) not in in_use:
                    self.announcer.disassociated(target, entry, TargetType.FILE)
            # A changed etag means that the entry is gone, or was written again and is no longer ours to judge.
            elif failure.code is not Code.FAILED_PRECONDITION:
                tally.failures.append(failure)
        SWEPT_ENTRIES.add("removed", len(tally.removed))
        SWEPT_ENTRIES.add("failed", len(tally.failures))
        return tally


def _delete_blobs(store: Store, generated: Iterable[Generated]) -> None:
    for blob in {one.location: one.thumbnail.address for one in generated}.values():
        try:
            store.objects.delete(blob)
        except RpcFailure as failure:
            # What a caller may not delete stays listed, for the service's own sweep to find.
            if means_outage(failure) or store.is_callers:
                raise
            SWEPT_BLOBS.add("orphaned")
            log.error(
                "Generated thumbnail blob deletion failed; the blob is orphaned",
                thumbnail=blob,
                reason=str(failure),
            )
        else:
            SWEPT_BLOBS.add("deleted")


def _location(entry: Entry) -> bytes:
    return address.location(entry.thumbnail.address)


def _object(entry: Entry) -> bytes:
    return address.location(address.without_query(entry.thumbnail.address))
