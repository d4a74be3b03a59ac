"""Work that was ordered and has not yet been seen associated.

The broker cannot say how long a queue is, so the only way to bound it is to watch for each result.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from thumbnails.domain.generated import Generated
from thumbnails.domain.specification import ImageSpecification

_LOOKS_AT_ONCE = 16
_SHORTEST_WAIT_SECONDS = 0.1


@dataclass(slots=True, eq=False)
class Flight:
    address: str
    ordered: Sequence[ImageSpecification]
    # Of the entries that it had before. Every write gives a new etag.
    old_etags: frozenset[str]
    left_at: float = field(default_factory=time.monotonic)
    next_look_at: float = 0

    def has_landed(self, listed: Iterable[Generated]) -> bool:
        written = {one.specification for one in listed if one.entry and one.entry.etag not in self.old_etags}
        return written.issuperset(self.ordered)


class Flights:
    def __init__(self, timeout_seconds: float, look: Callable[[list[Flight]], Iterable[bool]]) -> None:
        self._timeout_seconds, self._look = timeout_seconds, look
        self._flights: dict[str, Flight] = {}  # Oldest first, which is the order in which they should land.

    def __len__(self) -> int:
        return len(self._flights)

    def add(self, flight: Flight) -> None:
        flight.next_look_at = flight.left_at + _SHORTEST_WAIT_SECONDS
        self._flights[flight.address] = flight

    def ended(self) -> Iterator[tuple[Flight, bool]]:
        """Look at a few, and give up those that have landed (True) or run out of time (False)."""
        now = time.monotonic()
        due = list(
            islice((each for each in self._flights.values() if each.next_look_at <= now), _LOOKS_AT_ONCE)
        )
        for flight, has_landed in zip(due, self._look(due), strict=True):
            age = now - flight.left_at
            # A file that no worker can decode never lands, and must not cost a look every time.
            wait = min(max(age / 8, _SHORTEST_WAIT_SECONDS), self._timeout_seconds - age)
            flight.next_look_at = now + wait
            if has_landed or age >= self._timeout_seconds:
                yield self._flights.pop(flight.address), has_landed
