"""Addresses and identities, and the place in a root that each one names."""

import os
import re
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from thumbnails.local.rpc import Code, Refusal, require

SOURCES = "file-storage://local/"
THUMBNAILS = "file-storage://thumbnails/"
ROOTS = (SOURCES, THUMBNAILS)

_MAX_ADDRESS_LENGTH = 4096
# Left unescaped, as clients leave them, so that our spelling of an address is most often theirs too.
_PLAIN = "/!$&'()*+,;=:@"
_PARTS = re.compile(r"([^/?#]*//[^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#.*)?", re.DOTALL)
_STRICT_URI = re.compile(r"(?:[\w.~/?#!$&'()*+,;=:@-]|%[0-9A-Fa-f]{2})*+", re.ASCII)
_ETAG = re.compile(r"(?:^|&)etag=([^&]*)")


class Place(NamedTuple):
    """A file or folder. The path is as the file system spells it, with no slash at either end."""

    root: str
    path: str

    @property
    def address(self) -> str:
        return self.root + quote(os.fsencode(self.path), safe=_PLAIN)

    @property
    def folder_address(self) -> str:
        return f"{self.address}/" if self.path else self.root

    @property
    def parent(self) -> "Place":
        return Place(self.root, self.path.rpartition("/")[0])

    @property
    def is_hidden(self) -> bool:
        return "/." in f"/{self.path}"

    def child(self, name: str) -> "Place":
        return Place(self.root, f"{self.path}/{name}" if self.path else name)


class Parsed(NamedTuple):
    place: Place
    is_folder: bool
    etag: str | None


def parse(address: str) -> Parsed:
    """Collapses `//`, `.` and `..`, however they were escaped, so that no path climbs out of its root."""
    require(len(address) <= _MAX_ADDRESS_LENGTH, f"an address may have {_MAX_ADDRESS_LENGTH} characters")
    parts = _PARTS.fullmatch(address)
    if not parts or (root := f"{parts[1].lower()}/") not in ROOTS:
        raise Refusal(Code.INVALID_ARGUMENT, f"the address must start with {SOURCES} or {THUMBNAILS}")
    path = os.fsdecode(unquote_to_bytes(parts[2]))
    require("\0" not in path, "an address may not hold a NUL character")
    place = Place(root, os.path.normpath(f"/{path}").lstrip("/"))
    etag = _ETAG.search(parts[3] or "")
    return Parsed(place, path.endswith("/") or not place.path, etag[1] if etag else None)


def parse_strictly(uri: str) -> Parsed:
    """For metadata, which takes nothing but RFC 3986."""
    require(
        _STRICT_URI.fullmatch(uri), "the address is not a valid URI: it has a character to percent-encode"
    )
    return parse(uri)


def object_at(address: str) -> Place:
    parsed = parse(address)
    require(not parsed.is_folder, "the address is a folder's, not an object's")
    return parsed.place


def version_in(identity: str) -> tuple[Place, str]:
    place, is_folder, etag = parse(identity)
    require(etag and not is_folder, "the resource identity is malformed")
    return place, etag or ""


def identity_of(address: str, etag: str) -> str:
    return f"{address}?etag={etag}"
