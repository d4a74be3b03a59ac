"""The first surface of a DirectDraw texture. Pillow reads the compressed kinds; it lacks or is slow at the rest."""

import struct

import numpy as np
from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging import alpha
from thumbnails.imaging.decoders import tones
from thumbnails.imaging.decoders.pillow import PillowSource
from thumbnails.imaging.decoders.samples import as_picture
from thumbnails.imaging.decoders.source import TRUNCATED, Source
from thumbnails.imaging.geometry import area

_HEADER_BYTES, _DX10_HEADER_BYTES = 128, 148
_HAS_ALPHA, _HAS_MASKS = 0x01, 0x40
_BGRA = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)
# By DXGI number: the bits of a pixel, and each channel's mask.
_PACKED = {
    24: (32, (0x3FF, 0x3FF << 10, 0x3FF << 20, 3 << 30)),
    49: (16, (0xFF, 0xFF00, 0)),
    56: (16, (0xFFFF,)),
    61: (8, (0xFF,)),
    85: (16, (0xF800, 0x7E0, 0x1F)),
    **dict.fromkeys((87, 90, 91), (32, _BGRA)),
    **dict.fromkeys((88, 92, 93), (32, _BGRA[:3])),
}
# Four channels of one type: by DXGI number, and by the number that older files have for a four-letter code.
_WIDE = {2: "<f4", 10: "<f2", 11: "<u2"}
_OLDER_WIDE = {116: "<f4", 113: "<f2", 36: "<u2"}
# BC1 to BC3 marked as sRGB. Each is stored as the number before it.
_SRGB_BLOCKS = (72, 75, 78)


def open_texture(content: bytes) -> Source:
    flags, code, bits, *masks = struct.unpack_from("<I4sI4I", content, 80)
    if flags & _HAS_MASKS:
        return _Packed(content, _HEADER_BYTES, bits, tuple(masks[: 3 + (flags & _HAS_ALPHA)]))
    if sample_type := _OLDER_WIDE.get(int.from_bytes(code, "little")):
        return _Wide(content, _HEADER_BYTES, sample_type)
    if code == b"DX10":
        (number,) = struct.unpack_from("<I", content, _HEADER_BYTES)
        if number in _PACKED:
            return _Packed(content, _DX10_HEADER_BYTES, *_PACKED[number])
        if number in _WIDE:
            return _Wide(content, _DX10_HEADER_BYTES, _WIDE[number])
        if number in _SRGB_BLOCKS:
            content = content[:_HEADER_BYTES] + bytes([number - 1]) + content[_HEADER_BYTES + 1 :]
    return _Compressed(content)


class _Compressed(PillowSource):
    reader = "DdsImagePlugin:DdsImageFile"
    ignores_empty_alpha = True
    working_bytes_per_pixel = 12


class _Uncompressed(Source):
    working_bytes_per_pixel = 24

    def __init__(self, content: bytes, start: int, pixel_bytes: int) -> None:
        height, width = struct.unpack_from("<II", content, 12)
        self.content, self.size = content, Size(width, height)
        self._start, self._pixel_bytes = start, pixel_bytes

    def pixels(self) -> np.ndarray:
        length = area(self.size) * self._pixel_bytes
        if len(self.content) < self._start + length:
            raise ValueError(TRUNCATED)
        return np.frombuffer(self.content, np.uint8, length, self._start).reshape(*self.size[::-1], -1)


class _Packed(_Uncompressed):
    def __init__(self, content: bytes, start: int, bits: int, masks: tuple[int, ...]) -> None:
        super().__init__(content, start, bits // 8)
        self._masks, self.has_alpha = masks, len(masks) == 4

    def decode(self, reduction: int) -> Image.Image:
        pixels = self.pixels()
        words = np.zeros((*pixels.shape[:2], 4), np.uint8)
        words[..., : self._pixel_bytes] = pixels
        shown = np.zeros((*pixels.shape[:2], len(self._masks)), np.uint8)
        for channel, mask in enumerate(self._masks):
            levels = (words.view("<u4")[..., 0] & mask).astype(np.float32)
            levels *= 255 / max(mask, 1)
            shown[..., channel] = np.rint(levels, out=levels)
        return alpha.without_empty_alpha(as_picture(shown))


class _Wide(_Uncompressed):
    has_alpha = True

    def __init__(self, content: bytes, start: int, sample_type: str) -> None:
        self._sample_type = np.dtype(sample_type)
        super().__init__(content, start, 4 * self._sample_type.itemsize)

    def decode(self, reduction: int) -> Image.Image:
        samples = self.pixels().view(self._sample_type)
        if self._sample_type.kind != "f":
            return alpha.without_empty_alpha(as_picture((samples >> 8).astype(np.uint8)))
        # Unlike EXR's, this colour is not premultiplied.
        picture = as_picture(tones.for_screen(samples[..., :3].astype(np.float16), 3))
        picture.putalpha(as_picture(np.rint(samples[..., 3:].clip(0, 1) * 255).astype(np.uint8)))
        return alpha.without_empty_alpha(picture)
