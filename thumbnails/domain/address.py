"""Storage addresses: one spelling for each, and how they compare."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote_to_bytes

import ada_url

_AUTHORITY = re.compile(r"[^:]*:(?://[^/?#]*)?")
# WHATWG leaves these five alone, but Storage wants strict RFC 3986.
_EXTRA_ESCAPES = str.maketrans({"[": "%5B", "]": "%5D", "^": "%5E", "|": "%7C", "\\": "%5C"})
_LONE_SLASH = re.compile(r"(?<=[^/])/(?!/)")


def parse(address: str) -> ada_url.URL | None:
    """The address as a WHATWG URL, or None if it is not an absolute one."""
    try:
        return ada_url.URL(address.strip())
    except ValueError:
        return None


@lru_cache(maxsize=512)
def canonical(address: str) -> str:
    """The spelling under which metadata is stored. An address that does not parse is only trimmed."""
    url = parse(address)
    if url is None:
        return address.strip()
    text = url.href
    authority = _AUTHORITY.match(text)
    path_start = authority.end() if authority else 0
    return text[:path_start] + text[path_start:].translate(_EXTRA_ESCAPES)


def location(address: str) -> bytes:
    """Equal for two addresses that name one object, however each was percent-encoded."""
    text = canonical(address)
    name = without_query(text)
    # Escaped afresh, so that a %3F in a name is never taken for the start of a query.
    return (quote(unquote_to_bytes(name), safe="/:") + text[len(name) :]).encode()


def without_query(address: str) -> str:
    return address.partition("?")[0].partition("#")[0]


def segments(resource_id: str) -> list[str]:
    """Split as the Notification API's filters do: only at a slash with no slash beside it."""
    trimmed = resource_id.rstrip("/")
    return _LONE_SLASH.split(trimmed) if trimmed else []


def depth_below(resource_id: str, prefix: str) -> int | None:
    """How many segments `resource_id` adds to `prefix`, or None if it is not under it.

    Segments compare whole, by case, and with no percent-decoding, as they do in the broker.
    """
    path, start = segments(resource_id), segments(prefix)
    return len(path) - len(start) if path[: len(start)] == start else None


def is_under(resource_id: str, prefix: str) -> bool:
    return depth_below(resource_id, prefix) is not None


def is_hidden_below(resource_id: str, prefix: str) -> bool:
    """Does the file's name, or that of a folder between it and `prefix`, begin with a dot?"""
    return any(
        name.startswith((".", "%2E", "%2e")) for name in segments(resource_id)[len(segments(prefix)) :]
    )
