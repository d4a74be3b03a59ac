"""Removing one thumbnail from one target. The thumbnail's file and its own metadata stay."""

from dataclasses import dataclass

from thumbnails.clients.metadata import Removal
from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.domain import address
from thumbnails.domain.association import Resource, TargetType
from thumbnails.service.announce import Announcer
from thumbnails.service.errors import Reason, Refusal, callers_fault
from thumbnails.service.store import Store
from thumbnails.service.validation import check_disassociation


@dataclass(frozen=True, slots=True)
class Disassociated:
    thumbnail: Resource
    # Set if an entry that names it could not be removed.
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Disassociator:
    announcer: Announcer

    def disassociate(
        self, store: Store, target_address: str, thumbnail_address: str, target_type: TargetType
    ) -> Disassociated | None:
        """None if the two were not associated."""
        check_disassociation(target_address, thumbnail_address)
        target_address, location = address.canonical(target_address), address.location(thumbnail_address)
        try:
            entries = store.entries(target_address)
        except RpcFailure as failure:
            raise _not_enumerated(failure) from None
        entries = [
            entry
            for entry in entries
            if not entry.is_text and address.location(entry.thumbnail.address) == location
        ]
        if not entries:
            return None
        failures = _remove(store, [Removal(target_address, entry.key) for entry in entries])
        for entry, problem in zip(entries, failures, strict=True):
            if problem:
                return Disassociated(entry.thumbnail, f"failed to remove source key '{entry.key}': {problem}")
        newest = max(entries, key=lambda entry: entry.create_time or "")
        self.announcer.disassociated(target_address, newest, target_type)
        return Disassociated(newest.thumbnail)


def _remove(store: Store, removals: list[Removal]) -> list[RpcFailure | None]:
    if len(removals) > 1:
        return store.metadata.delete_many(removals)
    try:
        store.metadata.delete(removals[0])  # Unlike a batch, this is retried.
    except RpcFailure as failure:
        return [failure]
    return [None]


def _not_enumerated(failure: RpcFailure) -> Refusal:
    # NVIDIA's clients know a denial here only as a failed enumeration.
    refusal = None if failure.code is Code.PERMISSION_DENIED else callers_fault(failure)
    return refusal or Refusal(
        Reason.STORAGE_UNAVAILABLE,
        "disassociate could not enumerate the association target; no entry was inspected",
    )
