"""The four outputs. Each holds 8-bit sRGB pixels and no metadata."""

import struct
from io import BytesIO

import numpy as np
from isal import isal_zlib
from PIL import Image, WebPImagePlugin  # noqa: F401  (or saving a WebP would import every plugin)

from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.specification import Encoding, ImageSpecification
from thumbnails.imaging import png_chunks

_PNG_COLOUR_TYPES = {"RGB": 2, "RGBA": 6}
_PNG_UP_FILTER = 2
_PNG_BAND_PIXELS = 1 << 19
_GIF_TRANSPARENT_INDEX = 255


def encode(
    picture: Image.Image, specification: ImageSpecification, options: ConversionOptions
) -> bytes | Failure:
    # Pillow would copy a comment or a profile from here.
    picture.info = {}
    output = BytesIO()
    try:
        match specification.encoding_format:
            case Encoding.PNG:
                _write_png(picture, output)
            case Encoding.JPEG:
                picture.save(output, "JPEG", quality=int(specification.quality))
            case Encoding.GIF:
                _write_gif(picture, output)
            case Encoding.WEBP if options.webp_lossy:
                picture.save(output, "WEBP", quality=specification.quality, method=2)
            case Encoding.WEBP:
                picture.save(output, "WEBP", lossless=True, quality=0, method=0)
    except (OSError, ValueError, OverflowError) as error:
        what = f"{picture.width}x{picture.height} pixels as {specification.encoding_format}"
        return Failure(FailureClass.ENCODE, f"cannot write {what}: {error}")
    return output.getvalue()


def _write_png(picture: Image.Image, output: BytesIO) -> None:
    """One fixed filter and ISA-L's deflate: a thirtieth of Pillow's time, for slightly larger files."""
    width, height = picture.size
    header = struct.pack(">IIBBxxx", width, height, 8, _PNG_COLOUR_TYPES[picture.mode])
    output.write(png_chunks.SIGNATURE + png_chunks.pack(b"IHDR", header))
    deflate = isal_zlib.compressobj(2)
    row_above = np.zeros(width * len(picture.mode), np.uint8)
    band_height = max(1, _PNG_BAND_PIXELS // width)
    for top in range(0, height, band_height):
        bottom = min(height, top + band_height)
        band = picture if band_height >= height else picture.crop((0, top, width, bottom))
        rows = np.frombuffer(band.tobytes(), np.uint8).reshape(band.height, -1)
        filtered = np.empty((band.height, 1 + row_above.size), np.uint8)
        filtered[:, 0] = _PNG_UP_FILTER
        np.subtract(rows[0], row_above, out=filtered[0, 1:])
        np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
        row_above = rows[-1]
        data = deflate.compress(filtered.data) + (deflate.flush() if bottom == height else b"")
        output.write(png_chunks.pack(b"IDAT", data))
    output.write(png_chunks.END)


def _write_gif(picture: Image.Image, output: BytesIO) -> None:
    indexed = picture.convert("RGB").quantize(_GIF_TRANSPARENT_INDEX, Image.Quantize.FASTOCTREE)
    transparency = {}
    if picture.mode == "RGBA":
        palette = indexed.getpalette() or []
        indexed.putpalette(palette + [255] * (3 * 256 - len(palette)))
        indexed.paste(_GIF_TRANSPARENT_INDEX, mask=picture.getchannel("A").point([255] * 128 + [0] * 128))
        transparency = {"transparency": _GIF_TRANSPARENT_INDEX}
    indexed.save(output, "GIF", optimize=False, interlace=False, **transparency)
