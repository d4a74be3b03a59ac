"""The framing of a PNG file."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from isal import isal_zlib

SIGNATURE = b"\x89PNG\r\n\x1a\n"


class Chunk(NamedTuple):
    kind: bytes
    start: int
    end: int

    def body(self, content: bytes) -> bytes:
        return content[self.start + 8 : self.end - 4]


def pack(kind: bytes, body: bytes) -> bytes:
    checksum = isal_zlib.crc32(body, isal_zlib.crc32(kind))
    return b"".join((struct.pack(">I4s", len(body), kind), body, struct.pack(">I", checksum)))


def walk(content: bytes) -> Iterator[Chunk]:
    start = len(SIGNATURE)
    while start + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, start)
        if kind == b"IEND" or not kind.isalpha():
            return
        yield Chunk(kind, start, start + length + 12)
        start += length + 12


END = pack(b"IEND", b"")
