"""Thumbnails for the files that were there before the service, or that it missed."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Protocol

from thumbnails.clients.listing import Listing
from thumbnails.clients.rpc import CALL_ERRORS, Code, Result, RpcFailure
from thumbnails.domain import address
from thumbnails.domain.association import Resource
from thumbnails.domain.eligibility import Eligibility
from thumbnails.domain.events import StorageEvent
from thumbnails.domain.specification import ImageSpecification
from thumbnails.operations.checkpoint import Checkpoint
from thumbnails.operations.coverage import Coverage
from thumbnails.operations.diagnosis import Diagnostician, Verdict
from thumbnails.operations.flights import Flight, Flights
from thumbnails.service.dispatch import Dispatcher
from thumbnails.service.store import Store

_THREADS = 8
_PAGE_SIZE = 64
_RETRY_DELAYS_SECONDS = (0.5, 1, 2, 4, 8)
_POLL_SECONDS = 0.1
# Each expiry frees a place. With no worker at all, that alone would fill the queue.
_FEWEST_EXPIRIES_TO_STOP = 200


class Fate(StrEnum):
    CURRENT = "current"
    GONE = "gone"
    NEEDED = "needed"  # Only in a dry run.
    MADE = "made"
    TIMED_OUT = "timed_out"
    FAILED = "failed"

    @property
    def is_problem(self) -> bool:
        return self in (Fate.TIMED_OUT, Fate.FAILED)


class Stalled(Exception):
    """Nothing that is ordered gets done."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    prefix: str
    is_dry_run: bool
    is_forced: bool
    files_per_second: float | None
    max_in_flight: int
    timeout_seconds: float


class Observer(Protocol):
    def listed(self, files: int) -> None: ...
    def started(self, files_to_check: int) -> None: ...
    def ended(self, source_address: str, fate: Fate, reason: str) -> None: ...


@dataclass(frozen=True, slots=True)
class _Need:
    source: Resource
    specifications: list[ImageSpecification]
    old_etags: frozenset[str]


@dataclass(kw_only=True)
class Backfill:
    store: Store
    listing: Listing
    eligibility: Eligibility
    coverage: Coverage
    dispatcher: Dispatcher
    diagnostician: Diagnostician
    options: Options
    checkpoint: Checkpoint
    observer: Observer
    # Files: by fate, and `listed`, `skipped`, `done_earlier` and `dispatched`.
    counts: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS)
        self._flights = Flights(self.options.timeout_seconds, partial(self._threads.map, self._has_landed))
        self._next_order_at = self._next_collection_at = 0.0
        self._expiries_in_a_row = 0

    def run(self) -> None:
        """A file counts as done only once its thumbnails are seen, so stopping at any point loses nothing."""
        try:
            # Listed in one go: a stream that waited on the workers would stay open for hours, and be cut.
            _patiently(lambda: self.listing.files_under(self.options.prefix, self._take_listing))
            if not self.counts["listed"]:
                self._take_listing(self._prefix_as_a_file())
            self.counts["done_earlier"] = self.checkpoint.count(is_done=True)
            self.observer.started(self.checkpoint.count(is_done=False))
            for page in self.checkpoint.pending(_PAGE_SIZE):
                for source_address, finding in zip(page, self._threads.map(self._examine, page), strict=True):
                    self._act(source_address, finding)
            self._wait_until(lambda: not self._flights)
        finally:
            self._threads.shutdown(wait=False, cancel_futures=True)

    def _take_listing(self, addresses: Iterator[str]) -> None:
        self.counts["listed"] = self.counts["skipped"] = 0
        self.checkpoint.add(self._eligible(addresses))

    def _prefix_as_a_file(self) -> Iterator[str]:
        file = self.options.prefix.removesuffix("/")
        # Storage refuses to Stat a folder, or says that there is no such file.
        with suppress(RpcFailure):
            if self.store.objects.identity_of(file):
                yield file

    def _eligible(self, addresses: Iterable[str]) -> Iterator[str]:
        for each in addresses:
            self.counts["listed"] += 1
            self.observer.listed(self.counts["listed"])
            if address.is_hidden_below(each, self.options.prefix) or self.eligibility.reason_to_skip(
                StorageEvent(each)
            ):
                self.counts["skipped"] += 1
            else:
                yield each

    def _examine(self, source_address: str) -> _Need | Fate | RpcFailure:
        try:
            return _patiently(partial(self._need_of, source_address))
        except RpcFailure as failure:
            if failure.retryable or failure.code is Code.UNAUTHENTICATED:
                raise
            return failure

    def _need_of(self, source_address: str) -> _Need | Fate:
        listed = self.coverage.listed(self.store, source_address)
        if (identity := self.store.objects.identity_of(source_address)) is None:
            return Fate.GONE
        source = Resource(source_address, identity)
        lacking = self.coverage.lacking(self.store, source, [] if self.options.is_forced else listed)
        etags = frozenset(one.entry.etag for one in listed if one.entry)
        return _Need(source, lacking, etags) if lacking else Fate.CURRENT

    def _act(self, source_address: str, finding: _Need | Fate | RpcFailure) -> None:
        if isinstance(finding, RpcFailure):
            self._end(source_address, Fate.FAILED, str(finding))
        elif isinstance(finding, Fate):
            self._end(source_address, finding)
        elif self.options.is_dry_run:
            self._end(
                source_address, Fate.NEEDED, ", ".join(str(each.size) for each in finding.specifications)
            )
        else:
            self._wait_until(self._may_order)
            self._order(finding)
        if time.monotonic() >= self._next_collection_at:
            self._collect()

    def _may_order(self) -> bool:
        if len(self._flights) >= self.options.max_in_flight:
            return False
        time.sleep(min(max(self._next_order_at - time.monotonic(), 0), _POLL_SECONDS))
        return time.monotonic() >= self._next_order_at

    def _order(self, need: _Need) -> None:
        if self.options.files_per_second:
            self._next_order_at = time.monotonic() + 1 / self.options.files_per_second
        if refusal := _patiently(partial(self._dispatch, need)):
            self._end(need.source.address, Fate.FAILED, refusal)
        else:
            self.counts["dispatched"] += 1
            self._flights.add(Flight(need.source.address, need.specifications, need.old_etags))

    def _dispatch(self, need: _Need) -> str | None:
        for order in self.dispatcher.dispatch(need.source, need.specifications):
            if order.is_retryable:
                raise RpcFailure(Code.UNAVAILABLE, str(order.error))
            if order.error:
                return order.error
        return None

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            if not self._collect():
                time.sleep(_POLL_SECONDS / 2)

    def _collect(self) -> int:
        ended = list(self._flights.ended())
        for flight, has_landed in ended:
            self._expiries_in_a_row = 0 if has_landed else self._expiries_in_a_row + 1
            reason = f"no thumbnail {self.options.timeout_seconds:g} s after it was ordered"
            self._end(flight.address, *((Fate.MADE, "") if has_landed else (Fate.TIMED_OUT, reason)))
            if self._expiries_in_a_row >= max(self.options.max_in_flight, _FEWEST_EXPIRIES_TO_STOP):
                self._stop_unless_to_blame(flight.address)
        self.checkpoint.save()
        self._next_collection_at = time.monotonic() + 5 * _POLL_SECONDS
        return len(ended)

    def _stop_unless_to_blame(self, source_address: str) -> None:
        """A long run of files that cannot be converted says nothing about the workers."""
        diagnosis = _patiently(partial(self.diagnostician.diagnose, self.store, source_address))
        if diagnosis.verdict in (Verdict.NOT_GENERATED_YET, Verdict.UP_TO_DATE):
            raise Stalled(
                f"the last {self._expiries_in_a_row} files timed out, so no worker seems to be running"
            )
        self._expiries_in_a_row = 0

    def _has_landed(self, flight: Flight) -> bool:
        return flight.has_landed(_patiently(partial(self.coverage.listed, self.store, flight.address)))

    def _end(self, source_address: str, fate: Fate, reason: str = "") -> None:
        self.counts[fate] += 1
        if fate in (Fate.CURRENT, Fate.GONE, Fate.MADE):
            self.checkpoint.mark_done(source_address)
        self.observer.ended(source_address, fate, reason)


def _patiently(call: Callable[[], Result]) -> Result:
    """Hours of work should outlast a blip."""
    for delay in _RETRY_DELAYS_SECONDS:
        try:
            return call()
        except CALL_ERRORS as error:
            if not error.retryable:
                raise
        time.sleep(delay)
    return call()
