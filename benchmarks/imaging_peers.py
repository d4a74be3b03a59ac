"""The alternatives, each as a function from a source's bytes and specifications to thumbnails."""

from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any

from thumbnails.imaging import render  # isort: skip  (first, so that libvips too gets one thread)

import pyvips
from PIL import Image, ImageOps

from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Size, Transform
from thumbnails.imaging.geometry import lay_out

Peer = Callable[[bytes, Sequence[ImageSpecification]], list[bytes]]

SIZES = (ImageSpecification(256, 256), ImageSpecification(512, 512))
# With it, a repeated source would not be decoded again.
pyvips.cache_set_max(0)
_NO_LIMIT = 10_000_000


def ours(source: bytes, specifications: Sequence[ImageSpecification]) -> list[bytes]:
    results = render(source, specifications, ConversionOptions())
    for result in results:
        if isinstance(result, Failure):
            raise result
    return [result for result in results if isinstance(result, bytes)]


def plain_pillow(source: bytes, specifications: Sequence[ImageSpecification]) -> list[bytes]:
    """FIT to PNG as NVIDIA's worker does it: a full decode and one Lanczos pass for each size."""
    results = []
    for specification in specifications:
        picture = ImageOps.exif_transpose(Image.open(BytesIO(source)))
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
        picture = picture.resize(lay_out(Size(*picture.size), specification).size, Image.Resampling.LANCZOS)
        canvas = Image.new("RGBA", specification.size, (255, 255, 255, 0))
        canvas.paste(picture, ((canvas.width - picture.width) // 2, (canvas.height - picture.height) // 2))
        canvas.save(output := BytesIO(), "PNG")
        results.append(output.getvalue())
    return results


def stock_libvips(source: bytes, specifications: Sequence[ImageSpecification], **options: Any) -> list[bytes]:
    """`thumbnail_buffer` for each size, and the default encoders."""
    return [_save(_transform(source, each, **options), each) for each in specifications]


def tuned_libvips(source: bytes, specifications: Sequence[ImageSpecification]) -> list[bytes]:
    """FIT to PNG from one decode, with each size made from the next larger, and a fast PNG setting."""
    results, picture = {}, None
    for each in sorted(specifications, key=lambda each: each.size, reverse=True):
        if picture is None:
            picture = _transform(source, each).copy_memory()
        else:
            picture = picture.thumbnail_image(each.width, height=each.height)
        results[each] = _save(picture, each, compression=1, filter="up")
    return [results[each] for each in specifications]


def _transform(source: bytes, specification: ImageSpecification, **options: Any) -> Any:
    width, height = specification.size
    match specification.transform_type:
        case Transform.SQUARE:
            width = height = min(width, height)
            options["crop"] = "centre"
        case Transform.SCALE_BY_WIDTH:
            height = _NO_LIMIT
        case Transform.SCALE_BY_HEIGHT:
            width = _NO_LIMIT
        case Transform.CROP if not specification.preserve_aspect_ratio:
            picture = pyvips.Image.new_from_buffer(source, "").autorot()
            return picture.gravity("centre", min(width, picture.width), min(height, picture.height))
        case Transform.CROP | Transform.SCALE_AND_CROP:
            options["crop"] = "attention" if specification.crop_strategy is Crop.SMART else "centre"
        case Transform.THUMBNAIL:
            options["size"] = "down"
        case Transform.RESIZE:
            options["size"] = "force"
    return pyvips.Image.thumbnail_buffer(source, width, height=height, **options)


def _save(picture: Any, specification: ImageSpecification, **options: Any) -> bytes:
    encoding = specification.encoding_format
    if picture.interpretation != "srgb":
        picture = picture.colourspace("srgb")
    if encoding is Encoding.JPEG:
        picture = picture.flatten(background=255) if picture.hasalpha() else picture
        options["Q"] = int(specification.quality)
    elif encoding is Encoding.WEBP:
        options["lossless"] = True
    if specification.transform_type is Transform.FIT:
        if encoding is not Encoding.JPEG and not picture.hasalpha():
            picture = picture.addalpha()
        picture = picture.gravity(
            "centre", *specification.size, background=[255, 255, 255, 0][: picture.bands]
        )
    content: bytes = picture.write_to_buffer(f".{encoding.extension}", keep="none", **options)
    return content


PEERS: dict[str, Peer] = {
    "thumbnails": ours,
    "Plain Pillow": plain_pillow,
    "Stock libvips": stock_libvips,
    "Tuned libvips": tuned_libvips,
}
