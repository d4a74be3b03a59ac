"""Pictures drawn by code, and ways to compare them."""

import struct
import zlib
from io import BytesIO

import numpy as np
import pyvips
import tifffile
from PIL import Image, ImageCms

from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure
from thumbnails.domain.formats import installed_formats
from thumbnails.domain.specification import ImageSpecification
from thumbnails.imaging import render, thumbnail

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
EVERY_FORMAT = ConversionOptions(formats=installed_formats())
# What a camera does to an upright scene before it stores it under each orientation.
AS_STORED = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: np.rot90,
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


def scene(width=96, height=64, mode="RGB"):
    """Smooth, colourful and without symmetry."""
    x, y = np.linspace(0, 1, width, dtype="f")[None], np.linspace(0, 1, height, dtype="f")[:, None]
    bands = [x + 0 * y, y * y + 0 * x, 0.5 + np.sin(9 * x + 5 * y) / 2, 0.55 + np.cos(4 * x - 3 * y) * 0.45]
    return Image.fromarray((20 + 215 * np.dstack(bands)).astype(np.uint8)).convert(mode)


def noise(width, height, channels=3):
    return Image.fromarray(np.random.default_rng(1).integers(0, 256, (height, width, channels), np.uint8))


def saved(picture, file_format, **options):
    picture.save(output := BytesIO(), file_format, **options)
    return output.getvalue()


def saved_turned(picture, orientation, file_format, **options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = Image.fromarray(AS_STORED[orientation](np.asarray(picture)))
    return saved(stored, file_format, exif=exif, **options)


def png(width, height, bits, colour_type, rows, **chunks):
    """Any PNG, however unusual or wrong."""
    header = struct.pack(">IIBBxxx", width, height, bits, colour_type)
    data = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows), 1)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body))
        + kind.encode()
        + body
        + struct.pack(">I", zlib.crc32(kind.encode() + body))
        for kind, body in {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}.items()
    )


def made(source, size=256, **arguments):
    return Image.open(BytesIO(thumbnail(source, size, **arguments)))


def unscaled(source):
    return made(source, 8192, transform="thumbnail")


def refusal(source, specification=None, options=EVERY_FORMAT):
    (result,) = render(source, [specification or ImageSpecification()], options)
    assert isinstance(result, Failure)
    assert not result.retryable
    return result


def on_white(picture):
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert(
        "RGB"
    )


def psnr(first, second):
    assert first.size == second.size
    error = np.mean((np.asarray(on_white(first), float) - np.asarray(on_white(second), float)) ** 2)
    return 10 * np.log10(255**2 / max(error, 1e-9))


def mean_colour(picture):
    return tuple(np.asarray(picture.convert("RGB")).mean(axis=(0, 1)))


def tiff(samples, **options):
    tifffile.imwrite(output := BytesIO(), samples, **options)
    return output.getvalue()


def through_profile(picture, name):
    """The picture as libvips converts it to one of its built-in profiles, which it then carries."""
    return pyvips.Image.new_from_array(np.asarray(picture), interpretation="srgb").icc_transform(
        name, input_profile="srgb"
    )


def linear_grey_profile():
    table = struct.pack(">I4sII", 1, b"kTRC", 144, 16) + b"curv" + struct.pack(">IIHH", 0, 1, 256, 0)
    return struct.pack(">I", 160) + SRGB[4:16] + b"GRAY" + SRGB[20:128] + table


def linear_rgb_profile():
    """sRGB, whose one curve is given the type that has only an exponent, and 1 for it."""
    start = SRGB.index(b"para") + 8
    return SRGB[:start] + struct.pack(">HHI", 0, 0, 1 << 16) + SRGB[start + 8 :]
