"""The scans of a JPEG. Each adds some bits to a band of some components' 64 coefficients."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_HEADER = re.compile(rb"\xff\xda\0[\x08\x0a\x0c\x0e]([\x01-\x04])", re.DOTALL)
# Within a scan's data, 0xFF is followed by a zero or by a restart number.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_HUFFMAN_TABLE, _RESTART_INTERVAL = b"\xff\xc4", b"\xff\xdd"
_COUNTED_AT_ONCE = 1 << 18


class _Scan(NamedTuple):
    components: bytes
    band: range
    is_refinement: bool
    lowest_bit: int
    data_start: int


def are_complete(content: bytes, start: int, components: int) -> bool:
    """Do they bring every coefficient to its last bit?"""
    missing = 64 * components
    for scan in _scans(content, start):
        if scan.lowest_bit == 0 and (missing := missing - len(scan.components) * len(scan.band)) <= 0:
            return True
    return False


def restart_interval(content: bytes, first_scan: int) -> int:
    """0 if there is none. Segments are stepped over, since a preview inside one has its own."""
    interval, position = 0, 2
    while marker := _MARKER.search(content, position, first_scan):
        length, number = (int.from_bytes(content[at : at + 2]) for at in (marker.end(), marker.end() + 2))
        interval = number if marker[0] == _RESTART_INTERVAL else interval
        position = marker.end() + length
    return interval


def restarts(content: bytes, start: int) -> int:
    """How many restart markers follow `start`."""
    data, count = np.frombuffer(content, np.uint8), 0
    for offset in range(start, len(data), _COUNTED_AT_ONCE):
        part = data[offset : offset + _COUNTED_AT_ONCE + 1]
        count += int(np.count_nonzero((part[:-1] == 0xFF) & (part[1:] & 0xF8 == 0xD0)))
    return count


def without_finest_detail(content: bytes, start: int, component: int) -> bytes:
    """Empties the scans that add only the last bit to a component's detail, and take a third of the time.

    Their headers stay, or libjpeg would spend that time guessing what is missing.
    """
    # An arithmetic decoder would read noise out of an empty scan.
    if content.find(_HUFFMAN_TABLE, start) < 0:
        return content
    view, kept, resume = memoryview(content), [], 0
    for scan in _scans(content, start):
        is_last_bit = scan.is_refinement and scan.lowest_bit == 0 and scan.band.start > 0
        if is_last_bit and component in scan.components and (end := _MARKER.search(content, scan.data_start)):
            kept.append(view[resume : scan.data_start])
            resume = end.start()
    return b"".join((*kept, view[resume:]))


def _scans(content: bytes, start: int) -> Iterator[_Scan]:
    for header in _HEADER.finditer(content, start):
        band = header.end() + 2 * header[1][0]
        first, last, bits = content[band : band + 3].ljust(3, b"\x01")
        yield _Scan(content[header.end() : band : 2], range(first, last + 1), bits > 15, bits & 15, band + 3)
