"""From bytes to a Source, and from a Source to pixels. Whatever a decoder raises becomes a Failure here."""

import pkgutil
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from thumbnails.domain import formats
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.imaging.decoders.source import Source
from thumbnails.imaging.geometry import area

# By name, so that a library is loaded only when a file needs it.
_OPENERS = {
    "JPEG": "jpeg:Jpeg",
    "PNG": "png:Png",
    "GIF": "pillow:Gif",
    "BMP": "pillow:Bmp",
    "TIFF": "tiff:open_tiff",
    "WEBP": "vips:WebP",
    "ICO": "ico:open_icon",
    "AVIF": "avif:Avif",
    "HEIC": "heic:Heic",
    "JXL": "jxl:JpegXl",
    "EXR": "radiance:Exr",
    "HDR": "radiance:Hdr",
    "DDS": "dds:open_texture",
    "PSD": "psd:Psd",
    "TGA": "pillow:Tga",
}


def open_source(content: bytes, options: ConversionOptions) -> Source:
    """Reads the header only."""
    if not content:
        raise Failure(FailureClass.DECODE, "the source is empty")
    options.bounds.admit_source(len(content))
    found = formats.sniff(content)
    if found is None:
        reason = f"the source is not an image in a known format: it begins {content[:12]!r}"
        raise Failure(FailureClass.UNSUPPORTED_FORMAT, reason)
    if found not in options.formats:
        raise Failure(FailureClass.UNSUPPORTED_FORMAT, formats.how_to_enable(found))
    opener = pkgutil.resolve_name(f"{__name__}.{_OPENERS[found.name]}")
    with _decoding(content, options.bounds):
        source: Source = opener(content)
        if min(source.size) < 1:
            raise ValueError(f"its header gives a size of {source.size}")
    options.bounds.admit_pixels(area(source.size))
    return source


def decode(source: Source, reduction: int, bounds: Bounds) -> Image.Image:
    with _decoding(source.content, bounds):
        return source.decode(reduction)


@contextmanager
def _decoding(content: bytes, bounds: Bounds) -> Iterator[None]:
    # Some of Pillow's readers allocate while they open a file, guarded only by this global.
    previous_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, bounds.max_decoded_pixels
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (MemoryError, ImportError, Failure):
        raise
    except Exception as error:
        if isinstance(error, Image.DecompressionBombError) and (pixels := re.search(r"\d+", str(error))):
            bounds.admit_pixels(int(pixels[0]))
        found = formats.sniff(content)
        cause = " ".join(str(error).split()) or type(error).__name__
        raise Failure(FailureClass.DECODE, f"the {found and found.name} does not decode: {cause}") from None
    finally:
        Image.MAX_IMAGE_PIXELS = previous_limit
