"""Bringing a source's entries in line with what Storage holds now.

Events come late, twice and out of order, and workers overlap, so the order of the steps matters. Entries are
listed before the source is looked at, so none that is judged can be newer than the verdict. They are removed by
etag. A file cannot be deleted under such a condition, so the source is looked at once more afterwards.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from thumbnails.clients.metadata import Removal
from thumbnails.clients.rpc import RpcFailure, means_outage
from thumbnails.domain import address
from thumbnails.domain.association import KEY_PREFIX, THUMBNAIL_SIDE_KEY, Association, Resource
from thumbnails.domain.eligibility import Eligibility
from thumbnails.domain.entries import Entry, target_side_entries
from thumbnails.domain.events import GenerateMessage, StorageEvent
from thumbnails.domain.generated import Generated, Ownership, survey
from thumbnails.domain.orders import plan
from thumbnails.domain.specification import ImageSpecification
from thumbnails.service.dispatch import Dispatcher
from thumbnails.service.metrics import REPAIRS
from thumbnails.service.store import Store
from thumbnails.service.sweep import Sweeper
from thumbnails.telemetry.logs import log

MAX_ROUNDS = 5


@dataclass(frozen=True, slots=True)
class _Case:
    store: Store
    source: str
    entries: Sequence[Entry]
    round: int = 0
    # What the call is about. It may have been uploaded without being listed.
    own: Sequence[Generated] = ()
    only_own: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Reconciler:
    ownership: Ownership
    eligibility: Eligibility
    # What a created event orders.
    specifications: Sequence[ImageSpecification]
    sweeper: Sweeper
    # None in synchronous mode, where nothing works in the background.
    dispatcher: Dispatcher | None

    def after_delete(self, store: Store, deleted_address: str) -> None:
        """The address may be a source's, a thumbnail's, or both. Raises whatever failed."""
        source = address.canonical(deleted_address)
        listing = store.metadata.listing(source, KEY_PREFIX)
        if record := listing.get(THUMBNAIL_SIDE_KEY):
            with _unless_refused(source):
                self._forget_thumbnail(store, source, Entry.parse(THUMBNAIL_SIDE_KEY, *record))
        entries = target_side_entries(listing)
        if entries or self._wanted_for(source):
            self._reconcile(_Case(store, source, entries))

    def after_association(self, store: Store, association: Association, reconcile_round: int) -> None:
        source = association.target.address
        if own := self.ownership.of(source, association):
            with _unless_refused(source):
                self._reconcile(
                    _Case(store, source, store.entries(source), reconcile_round, [own], only_own=True)
                )

    def after_stale_read(
        self, store: Store, source_address: str, messages: Iterable[GenerateMessage], reconcile_round: int
    ) -> None:
        """A worker could not read the version that these messages name."""
        source = address.canonical(source_address)
        claims = (
            Association(
                Resource(message.destination), message.source, message.target_type, message.specification
            )
            for message in messages
        )
        own = [generated for claim in claims if (generated := self.ownership.of(source, claim))]
        with _unless_refused(source):
            self._reconcile(_Case(store, source, store.entries(source), reconcile_round, own))

    def _reconcile(self, case: _Case) -> None:
        identity = case.store.objects.identity_of(case.source)
        listed = self.ownership.of_entries(case.source, case.entries)
        if identity is not None:
            self._repair(case, Resource(case.source, identity), listed)
        elif case.entries or case.own:
            self.sweeper.sweep(case.store, case.source, case.entries, [*listed, *case.own])
            self._order_if_changed(case, None, self._wanted_for(case.source))

    def _repair(self, case: _Case, source: Resource, listed: list[Generated]) -> None:
        in_view = [one for one in listed if not case.only_own or one.competes_with(case.own[0])]
        found = survey(in_view, str(source.identity), cache(case.store.objects.identity_of))
        wanted = [one.specification for one in (*found.stale, *case.own)]
        wanted += () if case.only_own else self._wanted_for(case.source)
        missing, coming = self._missing(source, wanted, found.kept)
        if case.only_own and case.round >= MAX_ROUNDS:
            found.superseded.extend(one for one in found.stale if one.was_overwritten_by(case.own[0]))
        superseded = set(found.superseded)
        in_use = coming | {one.location for one in listed if one not in superseded}
        # A file that no entry names and nothing will rewrite could never be found again.
        old = [*found.superseded, *(one for one in case.own if one.location not in in_use)]
        if old and self.sweeper.retire(case.store, case.source, old, in_use):
            self._order_if_changed(case, source.identity, [one.specification for one in old])
        if case.only_own and found.kept and case.own[0].specification == self.specifications[0]:
            missing += self._outdated_extras(source, listed)
        self._order(case, source, missing)

    def _outdated_extras(self, source: Resource, listed: Sequence[Generated]) -> list[ImageSpecification]:
        """A new version's event orders only the configured sizes. Those that callers asked for follow the first."""
        fresh = {one.specification for one in listed if one.shows(str(source.identity))}
        extras = dict.fromkeys(one.specification for one in listed if one.specification not in fresh)
        if not (outdated := [each for each in extras if each not in self.specifications]):
            return []
        orders = plan(self.ownership.templates[0], source, [*self.specifications, *outdated])
        return [order.specification for order in orders[len(self.specifications) :] if not order.error]

    def _missing(
        self, source: Resource, wanted: Iterable[ImageSpecification], kept: Sequence[Generated]
    ) -> tuple[list[ImageSpecification], set[bytes]]:
        """The wanted specifications that no current thumbnail stands for, and where they will be written."""
        specifications, locations = {one.specification for one in kept}, {one.location for one in kept}
        lacking = [
            specification for specification in dict.fromkeys(wanted) if specification not in specifications
        ]
        missing = {
            location: order.specification
            for order in plan(self.ownership.templates[0], source, lacking)
            if not order.error and (location := address.location(order.thumbnail.address)) not in locations
        }
        return list(missing.values()), set(missing)

    def _order_if_changed(self, case: _Case, seen: str | None, wanted: Sequence[ImageSpecification]) -> None:
        """A version that arrived while files were being deleted may have lost its own."""
        identity = case.store.objects.identity_of(case.source)
        if identity not in (None, seen):
            self._order(case, Resource(case.source, identity), list(dict.fromkeys(wanted)))

    def _order(self, case: _Case, source: Resource, specifications: Sequence[ImageSpecification]) -> None:
        if not specifications or self.dispatcher is None:
            return
        if case.round >= MAX_ROUNDS:
            REPAIRS.add("abandoned", len(specifications))
            log.error(
                "Reconcile gave up: the thumbnail is still out of date", source=case.source, rounds=case.round
            )
            return
        self.dispatcher.dispatch_or_raise(source, specifications, case.round + 1)
        REPAIRS.add("ordered", len(specifications))

    def _wanted_for(self, source: str) -> Sequence[ImageSpecification]:
        return () if self.eligibility.reason_to_skip(StorageEvent(source)) else self.specifications

    def _forget_thumbnail(self, store: Store, thumbnail: str, record: Entry) -> None:
        """The thumbnail's own record only says where to look: anyone who could write it chose that target."""
        target, location = record.target.address, address.location(thumbnail)
        entries = store.entries(target) if target else []
        if store.objects.identity_of(thumbnail) is None:
            naming = [entry for entry in entries if address.location(entry.thumbnail.address) == location]
            self.sweeper.forget(store, target, naming)
            store.metadata.delete_many([Removal(thumbnail, THUMBNAIL_SIDE_KEY, record.etag)])


@contextmanager
def _unless_refused(source: str) -> Iterator[None]:
    """What Storage refuses for good is left undone. A rejected token is not final: its owner can renew it."""
    try:
        yield
    except RpcFailure as failure:
        if means_outage(failure):
            raise
        log.warning(
            "Storage refused a step of reconcile; nothing more is done", source=source, reason=str(failure)
        )
