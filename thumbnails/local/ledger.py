"""Follows each source from its discovery to its thumbnails, by what is stored and not by what a worker says."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from thumbnails.domain.association import KEY_PREFIX
from thumbnails.domain.eligibility import Eligibility, Skip
from thumbnails.domain.entries import target_side_entries
from thumbnails.domain.events import StorageEvent
from thumbnails.domain.generated import Ownership
from thumbnails.domain.specification import ImageSpecification
from thumbnails.domain.template import DestinationTemplate
from thumbnails.local.outcomes import Outcomes, Status
from thumbnails.local.plan import Plan
from thumbnails.local.rpc import Refusal
from thumbnails.local.storage.addresses import SOURCES, identity_of, parse
from thumbnails.local.storage.catalog import Catalog
from thumbnails.local.storage.disk import Disk, etag_of
from thumbnails.local.storage.metadata_store import DEFAULT_NAMESPACE, Key, MetadataStore
from thumbnails.local.storage.scanner import ROOT


class Ledger:
    def __init__(self, plan: Plan, disk: Disk, catalog: Catalog, metadata: MetadataStore) -> None:
        self._disk, self._catalog, self._metadata = disk, catalog, metadata
        self._outcomes = Outcomes(catalog.database)
        templates = tuple(DestinationTemplate(text) for text in plan.templates)
        self._ownership = Ownership(templates[:1])
        self._eligibility = Eligibility(frozenset(plan.extensions), templates)
        self._specifications = {ImageSpecification.from_fields(fields) for fields in plan.specifications}
        self._adopt(plan)
        self.counts = self._outcomes.count()
        self.on_change: Callable[[], None] = lambda: None
        catalog.on_change = self._note_source
        metadata.on_update = self._note_metadata

    def review(self, order_again: Callable[[str], None]) -> Iterator[None]:
        """Find the sources that have not changed, yet lack what the plan asks for. Yields after each."""
        for address, _, _ in self._catalog.files_at(ROOT):
            before = self._outcomes.status_of(address)
            if before is not Status.PENDING and not self._outcomes.has_failed_for_good(address):
                status = self._first_status(address)
                if status is Status.PENDING and before is not Status.OUTDATED and self._is_made(address):
                    status = Status.MADE
                if status is Status.PENDING and not self._identity_on_disk(address):
                    # Its mount is away. An order now would end in the removal of its other thumbnails.
                    status = Status.OUTDATED
                if status is not before:
                    self._set(address, status)
                if status is Status.PENDING:
                    order_again(address)
            yield

    def close_pending(self) -> None:
        """For when no work is left anywhere: whatever has no thumbnails by now has failed."""
        with self._catalog.database.transaction():
            for address, _ in self._outcomes.having(Status.PENDING):
                self._set(address, Status.MADE if self._is_made(address) else Status.FAILED)

    def _adopt(self, plan: Plan) -> None:
        database = self._catalog.database
        last = Plan.last_in(database)
        with database.transaction():
            if last and last != plan:
                self._outcomes.outdate(Status.PENDING, Status.FAILED)
            if last and last.webp_lossy != plan.webp_lossy:
                self._outcomes.outdate(Status.MADE)
            plan.save(database)

    def _note_source(self, address: str, etag: str | None) -> None:
        self._set(address, self._first_status(address) if etag else None)

    def _note_metadata(self, key: Key) -> None:
        if key.uri.startswith(SOURCES) and key.name.startswith(KEY_PREFIX):
            is_open = self._outcomes.status_of(key.uri) in (Status.PENDING, Status.FAILED)
            if is_open and self._is_made(key.uri):
                self._set(key.uri, Status.MADE)

    def _first_status(self, address: str) -> Status | None:
        skip = self._eligibility.reason_to_skip(StorageEvent(address))
        if skip is Skip.THUMBNAIL:
            return None
        return Status.SKIPPED if skip else Status.PENDING

    def _is_made(self, address: str) -> bool:
        """Has each specification a current thumbnail, where the current template puts it?"""
        stored = self._metadata.page(address, DEFAULT_NAMESPACE, size=-1)
        listing = {key: each for key, each in stored.items() if key.startswith(KEY_PREFIX)}
        if len(listing) < len(self._specifications):
            return False
        entries = target_side_entries({key: (each.value, each.etag) for key, each in listing.items()})
        identity = identity_of(address, self._catalog.etag_at(address) or "")
        generated = self._ownership.of_entries(address, entries)
        current = {one.specification for one in generated if one.is_current(identity, self._identity_on_disk)}
        return self._specifications <= current

    def _identity_on_disk(self, address: str) -> str | None:
        with suppress(OSError, Refusal):
            place = parse(address).place
            if status := self._disk.file_status_of(place):
                return identity_of(place.address, etag_of(status))
        return None

    def _set(self, address: str, status: Status | None) -> None:
        if before := self._outcomes.status_of(address):
            self.counts[before] -= 1
        if status:
            self.counts[status] += 1
        self._outcomes.set(address, status)
        self.on_change()
