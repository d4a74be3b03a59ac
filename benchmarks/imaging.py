"""CPU time for the 256 and 512 thumbnails of one source, beside Pillow and libvips: `python -m benchmarks.imaging`."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from io import BytesIO
from statistics import mean, median

import click

from benchmarks.imaging_peers import PEERS, SIZES, ours, stock_libvips  # isort: skip  (it limits numpy's threads)

import numpy as np
import pyvips
from PIL import Image

from benchmarks import tables
from benchmarks.corpus import class_of, corpus
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Size, Transform
from thumbnails.imaging import alpha, colour
from thumbnails.imaging.geometry import anchor, lay_out

_VARIATIONS = {
    **{
        transform.value: {"transform_type": transform, "crop_strategy": Crop.CENTER}
        for transform in Transform
    },
    "CROP, unscaled": {
        "transform_type": Transform.CROP,
        "crop_strategy": Crop.CENTER,
        "preserve_aspect_ratio": False,
    },
    "SMART": {"transform_type": Transform.SCALE_AND_CROP},
    **{
        f"FIT to {encoding}": {"encoding_format": encoding}
        for encoding in Encoding
        if encoding is not Encoding.PNG
    },
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(["main", "held-out", "variations"]))
@click.option("--repeats", default=5, show_default=True)
def main(names: tuple[str, ...], repeats: int) -> None:
    """Print the named tables, or all three, as Markdown."""
    for table in names or ("main", "held-out", "variations"):
        print(f"\n### Imaging, {table}")
        if table == "variations":
            _variations(repeats)
        else:
            _peers_on(table, repeats)


def _race(contenders: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Median CPU milliseconds of all threads. Turns alternate, so that a busy machine slows all alike."""
    times = defaultdict(list)
    for _ in range(repeats):
        for name, run in contenders.items():
            started = time.process_time()
            run()
            times[name].append(1000 * (time.process_time() - started))
    return {name: median(each) for name, each in times.items()}


def _peers_on(name: str, repeats: int) -> None:
    classes, kilobytes, decibels = defaultdict(list), defaultdict(list), defaultdict(list)
    for path in corpus(name):
        source = path.read_bytes()
        outputs = {peer: run(source, SIZES) for peer, run in PEERS.items()}
        classes[class_of(path)].append(
            _race({peer: partial(run, source, SIZES) for peer, run in PEERS.items()}, repeats)
        )
        for peer, thumbnails in outputs.items():
            kilobytes[peer].append(sum(map(len, thumbnails)) / 1000)
            pairs = zip(thumbnails, outputs["Plain Pillow"], SIZES, strict=True)
            decibels[peer].append(
                min(_psnr(*pair, source, converts_colour=peer == "thumbnails") for pair in pairs)
            )
    rows = dict(sorted(classes.items())) | {
        "**Mean**": [times for each in classes.values() for times in each]
    }
    tables.header(["CPU ms a source", "Files", *PEERS, "Stock / ours", "Tuned / ours"])
    for label, files in rows.items():
        means = {peer: mean(times[peer] for times in files) for peer in PEERS}
        ratios = (means[peer] / means["thumbnails"] for peer in ("Stock libvips", "Tuned libvips"))
        tables.row(
            [
                label,
                len(files),
                *(f"{ms:.1f}" for ms in means.values()),
                *(f"{ratio:.2f}x" for ratio in ratios),
            ]
        )
    tables.row(["Output, mean KB", "", *(f"{mean(each):.0f}" for each in kilobytes.values()), "", ""])
    tables.row(
        [
            "PSNR dB, median / least",
            "",
            *(f"{median(each):.1f} / {min(each):.1f}" for each in decibels.values()),
            "",
            "",
        ]
    )


def _psnr(
    thumbnail: bytes,
    reference: bytes,
    specification: ImageSpecification,
    source: bytes,
    converts_colour: bool,
) -> float:
    """Over the picture's area, seen on white. The reference gets the profile if the contender applies it."""
    original = Image.open(BytesIO(source))
    size = lay_out(Size(*original.size), specification).size
    x, y = anchor(specification.size, size, Crop.CENTER)
    made, wanted = (
        Image.open(BytesIO(each)).crop((x, y, x + size.width, y + size.height))
        for each in (thumbnail, reference)
    )
    if converts_colour:
        wanted = colour.to_srgb(wanted, original.info.get("icc_profile"), colour.ColourSpace.RGB)
    difference = np.asarray(alpha.flatten(made), float) - np.asarray(alpha.flatten(wanted), float)
    error = float(np.mean(difference**2))
    return float(10 * np.log10(255**2 / error)) if error else float("inf")


def _variations(repeats: int) -> None:
    sources = _unusual_sources()
    tables.header(["Stock libvips / ours", *sources])
    for label, changes in _VARIATIONS.items():
        specifications = [replace(each, **changes) for each in SIZES]  # type: ignore[arg-type]
        ratios = []
        for name, source in sources.items():
            options = {"output_profile": "srgb"} if "P3" in name else {}
            contenders = {
                "ours": partial(ours, source, specifications),
                "stock": partial(stock_libvips, source, specifications, **options),
            }
            times = _race(contenders, min(3, repeats) if "64 MP" in name else repeats)
            ratios.append(f"{times['stock'] / times['ours']:.1f}x")
        tables.row([label, *ratios])


def _unusual_sources() -> dict[str, bytes]:
    files = {path.name: path for path in corpus()}
    photo = pyvips.Image.new_from_file(files["Path-2560x1600.jpg"]).copy_memory()
    turned = photo.copy()
    turned.set_type(pyvips.GValue.gint_type, "orientation", 6)
    huge = photo.thumbnail_image(8000, height=8000, size="force").copy_memory()
    return {
        "32 px PNG": photo.thumbnail_image(32).write_to_buffer(".png", keep="none"),
        "Rotated JPEG": turned.write_to_buffer(".jpg", Q=90),
        "P3 JPEG": photo.icc_transform("p3", input_profile="srgb").write_to_buffer(".jpg", Q=90),
        "RGBA PNG": files["mate-Gulp.png"].read_bytes(),
        "Palette PNG": photo.write_to_buffer(".png", palette=True, effort=1, keep="none"),
        "16-bit PNG": photo.colourspace("rgb16").write_to_buffer(".png", compression=1, keep="none"),
        "64 MP JPEG": huge.write_to_buffer(".jpg", keep="none"),
        "64 MP PNG": huge.write_to_buffer(".png", compression=4, filter="up", keep="none"),
    }


if __name__ == "__main__":
    main()
