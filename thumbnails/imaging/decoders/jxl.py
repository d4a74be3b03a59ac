"""JPEG XL. OpenImageIO decodes as it opens, so the size is read from the header here."""

import struct

import numpy as np
from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging import orientation
from thumbnails.imaging.colour import ColourSpace
from thumbnails.imaging.decoders import oiio
from thumbnails.imaging.decoders.samples import as_picture
from thumbnails.imaging.decoders.source import Source

_CODESTREAM = b"\xff\x0a"
_ASPECT_RATIOS = {1: (1, 1), 2: (12, 10), 3: (4, 3), 4: (3, 2), 5: (16, 9), 6: (5, 4), 7: (2, 1)}


class JpegXl(Source):
    # Both are known only after decoding, so the bounds assume the worst.
    has_alpha = True
    working_bytes_per_pixel = 44

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.size = _upright_size(_Bits(_codestream_start(content)))

    def decode(self, reduction: int) -> Image.Image:
        with oiio.opened(self.content, "jxl") as reader:
            header = reader.spec()
            profile = header.getattribute("ICCProfile")
            self.profile = None if profile is None else np.asarray(profile, np.uint8).tobytes()
            self.colour_space = ColourSpace.GREY if header.nchannels < 3 else ColourSpace.RGB
            return as_picture(oiio.read(reader, min(4, header.nchannels), "uint8"))


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._bits = int.from_bytes(data, "little")

    def take(self, count: int) -> int:
        self._bits, value = divmod(self._bits, 1 << count)
        return value


def _codestream_start(content: bytes) -> bytes:
    start = 0
    while not content.startswith(_CODESTREAM, start):
        length, kind = struct.unpack_from(">I4s", content, start)
        header_length = 8
        if length == 1:
            length, header_length = int.from_bytes(content[start + 8 : start + 16]), 16
        # A partial codestream's box begins with its index.
        start += {b"jxlc": header_length, b"jxlp": header_length + 4}.get(kind, max(length, 8))
    return content[start + 2 : start + 18]


def _upright_size(bits: _Bits) -> Size:
    """ISO 18181-1: SizeHeader, then the start of ImageMetadata."""
    is_small = bits.take(1)

    def side() -> int:
        return 8 * (bits.take(5) + 1) if is_small else bits.take((9, 13, 18, 30)[bits.take(2)]) + 1

    height = side()
    ratio = _ASPECT_RATIOS.get(bits.take(3))
    width = height * ratio[0] // ratio[1] if ratio else side()
    has_orientation = not bits.take(1) and bits.take(1)
    return orientation.turned(
        Size(width, height), bits.take(3) + 1 if has_orientation else orientation.UPRIGHT
    )
