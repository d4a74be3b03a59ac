"""PNG and the default picture of an APNG.

kornia-rs reads the common kinds at twice Pillow's speed, and libvips the rest. Pillow would miss some colour keys,
and leave black the rows that a short data stream lacks.
"""

import struct
import zlib
from contextlib import suppress

import kornia_rs
from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging import colour, orientation, png_chunks
from thumbnails.imaging.colour import ColourSpace
from thumbnails.imaging.decoders.samples import as_picture
from thumbnails.imaging.decoders.source import TRUNCATED, Source
from thumbnails.imaging.geometry import area

_GREY_TYPES, _ALPHA_TYPES = (0, 4), (4, 6)
_KORNIA_MODES = {0: "mono", 2: "rgb", 6: "rgba"}
_PALETTE_TYPE = 3
_MOST_PIXELS_HELD = 16_000_000
_MAX_PROFILE_BYTES = 8 << 20
# Where ImageMagick, GIMP and Exiv2 put EXIF before PNG had a chunk for it.
_EXIF_AS_TEXT = (b"Raw profile type exif\0", b"Raw profile type APP1\0")


class Png(Source):
    def __init__(self, content: bytes) -> None:
        self.content = content
        # The span of each kind of chunk that we read. Other text, however much, is never looked at.
        self._chunks: dict[bytes, png_chunks.Chunk] = {}
        exif_text = None
        for chunk in png_chunks.walk(content):
            if chunk.kind == b"IDAT" and b"IDAT" in self._chunks:
                self._chunks[b"IDAT"] = png_chunks.Chunk(b"IDAT", self._chunks[b"IDAT"].start, chunk.end)
            elif chunk.kind in (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"iCCP", b"eXIf"):
                self._chunks.setdefault(chunk.kind, chunk)
            elif content.startswith(_EXIF_AS_TEXT, chunk.start + 8):
                exif_text = chunk
        if len(self._body(b"IHDR")) != 13:
            raise ValueError("its header is missing or truncated")
        width, height, bits, kind, is_interlaced = struct.unpack(">IIBBxx?", self._body(b"IHDR"))
        self.size = Size(width, height)
        self.orientation = orientation.from_exif(self._body(b"eXIf") or _exif_in(exif_text, content))
        self.profile = _inflated(self._body(b"iCCP")) or None
        self.colour_space = ColourSpace.GREY if kind in _GREY_TYPES else ColourSpace.RGB
        self._linear_profile = None
        if bits == 16 and colour.is_linear(self.profile, self.colour_space):
            self._linear_profile, self.profile = self.profile, None
        self.has_alpha = kind in _ALPHA_TYPES or b"tRNS" in self._chunks
        self.bytes_per_sample = 2 if bits == 16 else 1
        # Grey with alpha is widened in two steps, and libvips holds an interlaced picture at its full depth.
        is_widened = self.has_alpha and kind in _GREY_TYPES
        self.working_bytes_per_pixel = (11 if is_widened else 8) + is_interlaced * self.bytes_per_pixel
        self._has_byte_indexes = (bits, kind) == (8, _PALETTE_TYPE) and b"PLTE" in self._chunks
        self._kornia_mode = _KORNIA_MODES.get(kind) if bits == 8 and b"tRNS" not in self._chunks else None

    def reduction_within(self, most: int) -> int:
        """Holding a huge picture costs as much as decoding it, so libvips averages its rows as they come."""
        if self.has_alpha or area(self.size) <= _MOST_PIXELS_HELD:
            return 1
        # Half of what is allowed: PNGs are often line art, on which averaging shows.
        return max(1, min(most // 2, *self.size))

    def decode(self, reduction: int) -> Image.Image:
        if b"IDAT" not in self._chunks or self._chunks[b"IDAT"].end > len(self.content) + 4:
            raise ValueError(TRUNCATED)
        # kornia-rs raises a bare Exception, also for faults that spare the pixels. libvips has the last word.
        with suppress(Exception):
            if self._kornia_mode and reduction == 1:
                return self._by_kornia(self.content, self._kornia_mode)
            if self._has_byte_indexes and reduction == 1:
                return self._through_palette()
        from thumbnails.imaging.decoders import vips

        pixels_only = self._rebuilt(self._body(b"IHDR"), b"PLTE", b"tRNS", b"IDAT")
        image = vips.load("pngload", pixels_only, fail_on="error")
        if reduction > 1:
            image = image.shrink(reduction, reduction, ceil=True)
        return vips.picture_of(vips.in_srgb(image, self._linear_profile) if self._linear_profile else image)

    def _by_kornia(self, content: bytes, mode: str) -> Image.Image:
        return as_picture(
            kornia_rs.io.decode_image_png_u8(content, (self.size.height, self.size.width), mode)
        )

    def _through_palette(self) -> Image.Image:
        """kornia-rs reads no palettes, but indexes of a byte each are stored just as greys are."""
        header = self._body(b"IHDR")
        indexes = self._by_kornia(self._rebuilt(header[:9] + b"\0" + header[10:], b"IDAT"), "mono")
        indexes.putpalette(self._body(b"PLTE"))
        if self.has_alpha:
            indexes.info["transparency"] = self._body(b"tRNS")
        return indexes.convert("RGBA" if self.has_alpha else "RGB")

    def _body(self, kind: bytes) -> bytes:
        return self._chunks[kind].body(self.content) if kind in self._chunks else b""

    def _rebuilt(self, header: bytes, *kinds: bytes) -> bytes:
        chunks = map(self._chunks.get, kinds)
        parts = (memoryview(self.content)[chunk.start : chunk.end] for chunk in chunks if chunk)
        return b"".join((png_chunks.SIGNATURE, png_chunks.pack(b"IHDR", header), *parts, png_chunks.END))


def _inflated(body: bytes) -> bytes:
    """What follows a chunk's keyword and its compression method."""
    try:
        return zlib.decompressobj().decompress(body.partition(b"\0")[2][1:], _MAX_PROFILE_BYTES)
    except zlib.error:
        return b""


def _exif_in(text: png_chunks.Chunk | None, content: bytes) -> bytes | None:
    """The text has an empty line, a name and a length, and then lines of hex."""
    if text:
        body = _inflated(text.body(content)) if text.kind == b"zTXt" else text.body(content)
        with suppress(ValueError):
            return bytes.fromhex(body.split(b"\n", 3)[-1].decode())
    return None
