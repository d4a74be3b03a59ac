"""Lanczos and alpha multiplication: in SIMD where cykooz-resizer has a wheel, and by Pillow elsewhere."""

from importlib.util import find_spec

from PIL import Image

from thumbnails.imaging.geometry import Box

HAS_SIMD = find_spec("cykooz_resizer") is not None
if HAS_SIMD:
    import cykooz_resizer as simd


def lanczos(picture: Image.Image, size: tuple[int, int], box: Box) -> Image.Image:
    """For L, RGB, CMYK and premultiplied RGBa."""
    if not HAS_SIMD:
        return picture.resize(size, Image.Resampling.LANCZOS, box)
    if size[0] > box.width and box.top == 0 and box.bottom == picture.height != size[1]:
        # Enlarging is faster with the columns first, and then also clips its overshoot as Pillow does.
        picture = _simd_lanczos(picture, (size[0], picture.height), box)
        box = Box(0, 0, *picture.size)
    return _simd_lanczos(picture, size, box)


def _simd_lanczos(picture: Image.Image, size: tuple[int, int], box: Box) -> Image.Image:
    result = Image.new(picture.mode, size, None)
    options = simd.ResizeOptions(
        simd.ResizeAlg.convolution(simd.FilterType.lanczos3),
        crop_box=simd.CropBox(box.left, box.top, _span(box.left, box.right), _span(box.top, box.bottom)),
    )
    # A resizer keeps its working buffer, so one that was kept would hold memory while we idle.
    simd.Resizer().resize_pil(picture, result, options)
    return result


def _span(start: float, end: float) -> float:
    """The resizer adds this to `start` again, and refuses a sum that rounds past the picture's edge."""
    span = end - start
    return span if start + span <= end else span * (1 - 1e-12)


def premultiply(picture: Image.Image) -> Image.Image:
    """RGBA as RGBa, in which transparent pixels lend no colour to their neighbours.

    It may overwrite `picture`. The result is only for `lanczos`: Pillow's C code still takes it for RGBA.
    """
    if not HAS_SIMD:
        return picture.convert("RGBa")
    # Pillow marks a wrapped buffer read-only, but every buffer here is a decoder's gift to us.
    picture.readonly = 0
    simd.AlphaMulDiv().multiply_alpha_pil_inplace(picture)
    return picture
