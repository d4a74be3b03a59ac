"""One thumbnail in one call, for scripts and notebooks."""

from os import PathLike
from pathlib import Path

from thumbnails.domain.bounds import DESKTOP_BOUNDS, Bounds
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure
from thumbnails.domain.formats import installed_formats
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Transform
from thumbnails.imaging.pipeline import render


def thumbnail(
    source: bytes | bytearray | memoryview | str | PathLike[str],
    size: int | tuple[int, int] = 256,
    *,
    format: str = "png",
    transform: str = "fit",
    crop: str = "smart",
    quality: float = 85,
    preserve_aspect_ratio: bool = True,
    options: ConversionOptions | None = None,
) -> bytes:
    """The encoded thumbnail of an image, which is given as its content or its path.

    `size` is (width, height), or one number for both. `format`, `transform` and `crop` take the API's names in
    any case. Without `options`, the desktop bounds apply and every installed format is read.

    Raises ValueError for a bad argument, and Failure for a source that gives no thumbnail.
    """
    width, height = (size, size) if isinstance(size, int) else size
    choices = Encoding(format.upper()), Transform(transform.upper()), Crop(crop.upper())
    specification = ImageSpecification(width, height, *choices, quality, preserve_aspect_ratio)
    specification.check_ranges()
    options = options or ConversionOptions(DESKTOP_BOUNDS, installed_formats())
    content = (
        read_source(Path(source), options.bounds) if isinstance(source, str | PathLike) else bytes(source)
    )
    (result,) = render(content, [specification], options)
    if isinstance(result, Failure):
        raise result
    return result


def read_source(path: Path, bounds: Bounds) -> bytes:
    bounds.admit_source(path.stat().st_size)
    return path.read_bytes()
