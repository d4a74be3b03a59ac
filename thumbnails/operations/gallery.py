"""A folder, a page at a time. Storage lists in no order and has no cursor, so each page reads the whole listing."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from thumbnails.domain import address

PAGE_SIZE = 60


@dataclass(frozen=True, slots=True)
class Page:
    addresses: list[str]
    offset: int
    total: int


def name_of(resource_address: str) -> str:
    return unquote(resource_address.rstrip("/").rpartition("/")[2])


def page_of(children: Iterator[str], after: str | None = None, before: str | None = None) -> Page:
    """Folders first, then by name, less what is hidden. Only the page itself is kept in memory."""
    cursor = _rank(before or after or "/")
    total = passed_over = 0

    def candidates() -> Iterator[tuple[bool, str, str]]:
        nonlocal total, passed_over
        for rank in map(_rank, children):
            if rank[1].startswith("."):
                continue
            total += 1
            if rank < cursor if before else rank > cursor:
                yield rank
            else:
                passed_over += 1

    ranks = sorted((heapq.nlargest if before else heapq.nsmallest)(PAGE_SIZE, candidates()))
    offset = total - passed_over - len(ranks) if before else passed_over
    return Page([rank[2] for rank in ranks], offset, total)


def trail_to(folder: str, roots: list[str]) -> list[str]:
    """The folder and those above it, outermost first, up to the root that holds it."""
    names = address.segments(folder)
    depth = max((address.depth_below(folder, root) or 0 for root in roots), default=0)
    return ["/".join(names[:end]) + "/" for end in range(len(names) - depth, len(names) + 1)]


def _rank(resource_address: str) -> tuple[bool, str, str]:
    return not resource_address.endswith("/"), name_of(resource_address).casefold(), resource_address
